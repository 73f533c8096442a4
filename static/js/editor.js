// The tool editor: actions on fields, undo, and the code views.
//
// An action is an edit like typing: it is posted with every save until a reply is shown, and no reply is
// shown if there has been an edit since it was asked for.

import { keepDrafts } from "./drafts.js";
import { byId } from "./page.js";
import { insertCase, insertRow } from "./rows.js";
import { afterSaving, toolSaver } from "./saving.js";

const edited = (now) => toolSaver.edited(now);
const views = new Map();
const restoreSample = keepDrafts("#sample");
let editor;
let actions;
let changes = 0;

// Beside the conversation, one tool's form is replaced by another's. Capturing comes before the save.
const listen = (type, handle) => document.addEventListener(type, (event) => editor?.contains(event.target) && handle(event), true);

async function mountCode() {
  for (const [name, view] of views) if (!view.textarea.isConnected && views.delete(name)) view.destroy();
  if (!editor.querySelector(".code")) return;
  const { CodeView } = await import("./code.js");
  for (const box of editor.querySelectorAll(".code")) {
    const { name } = box.querySelector("textarea");
    if (!views.has(name)) views.set(name, new CodeView(box));
  }
}

function focus(element) {
  element?.focus();
  element?.select?.();
}

function changed() {
  changes += 1;
  byId("tried")?.replaceChildren();
}

function act(action = "") {
  actions.value += ` ${action}`;
  changed();
  edited(true);
}

function actOnRow(button) {
  const { action } = button.dataset;
  const verb = action.split(".")[1];
  if (["up", "down", "delete"].includes(verb)) return act(action);
  const made = insertRow(verb, button.closest("li"));
  act(`${action}=${made.id}`);
  focus(made.querySelector("input, select"));
}

// Morphing leaves the focused field's text alone, and may take the focus from a row that it moves.
function holdFocus(sent) {
  const field = document.activeElement;
  const { value, selectionStart: start, selectionEnd: end } = field;
  const fallback = field.closest("#fields") ? "f-add" : field.closest("#repair") && "show-repair";
  // The server tidies what is typed in a row, which must not happen under the caret.
  const takesReply = field.name && start != null && (value === field.defaultValue || (!fallback && value === sent.get(field.name)));
  return () => {
    if (!field.isConnected) return focus(byId(fallback));
    field.focus();
    if (!takesReply || field.defaultValue === value) return;
    const text = field.defaultValue;
    const moved = (at) => (at < value.length && text.startsWith(value.slice(0, at)) ? at : Math.max(0, at + text.length - value.length));
    field.value = text;
    field.setSelectionRange(moved(start), moved(end));
  };
}

// This part is never morphed, and is worth having from a reply that is otherwise out of date.
function takeAnswer({ vals, text }) {
  if (!vals.try) return;
  const reply = new DOMParser().parseFromString(text, "text/html");
  byId("tried").replaceChildren(...reply.getElementById("tried").childNodes);
}

listen("input", ({ target }) => target.name && changed());
document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => (ctx.changes = changes));

document.addEventListener("htmx:before:swap", (event) => {
  const { ctx } = event.detail;
  if (!ctx.savesTool || ctx.response?.status !== 200) return;
  takeAnswer(ctx);
  if (ctx.changes !== changes) event.preventDefault();
  else ctx.restoreFocus = holdFocus(ctx.request.body);
});

document.addEventListener("tool-saved", ({ detail: ctx }) => {
  actions.value = actions.value.slice(ctx.request.body.get("actions").length);
  for (const [name, view] of views) view.catchUp(ctx.request.body.get(name));
  mountCode();
  ctx.restoreFocus?.();
  if (ctx.vals?.show_repair && document.activeElement.id === "show-repair") focus(byId("apply-repair"));
});

// A row's saved text may differ from what was typed, and would be sent again over a later edit of the JSON.
function settle(field) {
  if (toolSaver.isSaved && field.matches("#fields :is(input, textarea):not([type=checkbox], [data-sticky])")) field.value = field.defaultValue;
}

listen("focusout", ({ target }) => target !== document.activeElement && settle(target));

// An edit to a field joins the JSON view's history when its reply comes, so each step waits for that.
const steps = [];
function travel(direction) {
  steps.push(direction);
  afterSaving(() => {
    settle(document.activeElement);
    for (const step of steps.splice(0)) views.get("parameters")?.[step]();
  });
}

listen("click", ({ target }) => {
  if (target.dataset.action) actOnRow(target);
  else if (target.id === "save-headers") edited(true);
  else if (target.id === "apply-repair") act("make_strict");
  else if (target.id === "add-case") {
    focus(byId(`${insertCase().id}-equals`));
    act();
  } else if ("removeCase" in target.dataset) {
    target.closest(".case").remove();
    focus(byId("add-case"));
    act();
  } else if (target.id === "undo" || target.id === "redo") travel(target.id);
  else if ("go" in target.dataset) views.get(target.closest(".marks").id.replace("marks-", ""))?.goTo(target.parentElement);
});

// Headers that were typed first are bound to the URL once that is finished.
listen("focusout", ({ target }) => target.id === "http_url" && byId("http_headers")?.value && edited());

function goBack() {
  document.activeElement.blur();
  byId("back").click();
}

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  const isElsewhere = !editor?.isConnected || (byId("pane-setup") && !editor.contains(target));
  if (isElsewhere || event.isComposing || event.defaultPrevented) return;
  const row = target.closest(".field-rows > li");
  const command = event.ctrlKey || event.metaKey;
  let action;
  if (row && event.altKey && (key === "ArrowUp" || key === "ArrowDown")) action = () => byId(`${row.id}-${key.slice(5).toLowerCase()}`)?.click();
  else if (command && key.toLowerCase() === "z" && (target.closest("#fields") || target.matches("body, #schema button"))) action = () => travel(event.shiftKey ? "redo" : "undo");
  else if (command && key === "Enter") action = target.id === "sample" ? () => byId("try").click() : !byId("composer") && goBack;
  if (!action) return;
  event.preventDefault();
  action();
});

export function startEditor() {
  [editor, actions] = ["editor", "actions"].map(byId);
  mountCode();
  if (restoreSample()) edited(true);
}

if (byId("editor")) {
  htmx.process(byId("tool-editor"));
  startEditor();
  if (location.search === "?new") {
    focus(byId("name"));
    history.replaceState(null, "", location.pathname);
  }
}
