// The tool editor: actions on fields, undo, and the code views.

import { afterSaving, saveWith } from "./saving.js";

const byId = (id) => document.getElementById(id);
const editor = byId("editor");
const views = new Map();

async function mountCode() {
  for (const [name, view] of views) if (!view.textarea.isConnected) views.delete(name);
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

document.addEventListener("saved", ({ detail: ctx }) => {
  for (const [name, view] of views) view.catchUp(ctx.request.body.get(name));
  mountCode();
  if (ctx.vals?.action) focus(byId(byId("fields").dataset.focus));
  if (ctx.vals?.show_repair) focus(byId("apply-repair"));
  if (ctx.vals?.make_strict) focus(byId("show-repair"));
  if (ctx.vals?.add_case) focus([...editor.querySelectorAll("[id$=-equals]")].at(-1));
});

// Rows are about to shift, and an input that has the focus would keep the text of its old row.
function leaveRow() {
  if (document.activeElement.matches("#fields :is(input, textarea)")) document.activeElement.blur();
}

// An edit to a field joins the JSON view's history when its reply comes, so undo waits for that.
function travel(direction) {
  leaveRow();
  afterSaving(() => views.get("parameters")?.[direction]());
}

editor.addEventListener("click", ({ target }) => {
  if (target.dataset.action) {
    leaveRow();
    saveWith({ action: target.dataset.action });
  } else if (target.id === "undo" || target.id === "redo") travel(target.id);
  else if ("go" in target.dataset) views.get("parameters")?.goTo(target.parentElement);
});

// Secret headers are saved whole, never as they are typed: the reply puts "(saved)" in their place.
editor.addEventListener("change", ({ target }) => target.id === "http_headers" && saveWith({ headers: target.value }));
editor.addEventListener("click", ({ target }) => target.id === "save-headers" && saveWith({ headers: byId("http_headers").value }));

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.isComposing || event.defaultPrevented) return;
  const row = target.closest(".field-rows > li");
  const command = event.ctrlKey || event.metaKey;
  let action;
  if (row && event.altKey && (key === "ArrowUp" || key === "ArrowDown")) action = () => byId(`${row.id}-${key.slice(5).toLowerCase()}`)?.click();
  else if (command && key.toLowerCase() === "z" && (target.closest("#fields") || target.matches("body, #schema button"))) action = () => travel(event.shiftKey ? "redo" : "undo");
  else if (command && key === "Enter") action = () => byId(target.id === "sample" ? "try" : "back").click();
  if (!action) return;
  event.preventDefault();
  action();
});

mountCode();
if (location.search === "?new") {
  focus(byId("name"));
  history.replaceState(null, "", location.pathname);
}
