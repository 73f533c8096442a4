// Saves whatever is inside [data-saved] as it is typed.
//
// Requests that save share one queue, and read the fields when their turn comes. A reply is never
// allowed to undo typing: if there was any since it was asked for, it is dropped and another follows.
//
// A field marked data-secret is saved only once it is left, since the reply puts something else in its place.

const saver = document.getElementById("saver");
const state = document.getElementById("save-state");
const conflict = document.getElementById("conflict");
let edits = 0;
let savedEdits = 0;
let stuck = false;
let overwrite = false;
let whenSaved = null;

export const isSaved = () => edits === savedEdits;
export const tab = saver.querySelector("[name=tab]").value;

export function edited(now = false) {
  edits += 1;
  show();
  htmx.trigger(saver, now ? "save-now" : "edited");
}

export function afterSaving(action) {
  if (isSaved()) return action();
  whenSaved = action;
  htmx.trigger(saver, "save-now");
}

// Saves, and asks the server to do something more. The reply is always shown.
export function saveWith(values) {
  return htmx.ajax("POST", saver.getAttribute("hx-post"), { source: state, values });
}

function show() {
  state.textContent = state.dataset[stuck || (isSaved() && holdsSecret()) ? "unsaved" : isSaved() ? "clean" : "saving"];
}

function hasChanged(field) {
  if (field.type === "checkbox") return field.checked !== field.defaultChecked;
  if (field.tagName === "SELECT") return !field.selectedOptions[0]?.defaultSelected;
  return field.value !== field.defaultValue;
}

const holdsSecret = () => [...document.querySelectorAll("[data-secret]")].some(hasChanged);

function values(leaving = false) {
  const body = new URLSearchParams();
  for (const field of document.querySelectorAll("[data-saved] [name]:not(button, :disabled)")) {
    if ("secret" in field.dataset) {
      if (hasChanged(field) && (leaving || field !== document.activeElement)) body.append(field.name, field.value);
      continue;
    }
    // The fields of a schema are edits to its text, so only those that were touched are sent.
    if (field.closest("[data-changes-only]")) {
      const value = field.type === "checkbox" && !field.checked ? "" : field.value;
      if (hasChanged(field) || "sticky" in field.dataset) body.append(field.name, value);
    } else if (field.type !== "file" && (field.checked || !/checkbox|radio/.test(field.type))) {
      body.append(field.name, field.value);
    }
  }
  if (!leaving && document.activeElement.name) body.set("focused", document.activeElement.name);
  if (overwrite) body.set("overwrite", "1");
  return body;
}

// Morphing changes what a field says it should hold, but not what a field that was touched shows.
function showServerValues(alsoFocused) {
  for (const field of document.querySelectorAll("[data-saved] [name]:not([data-own])")) {
    if (field.type === "radio" || field.type === "checkbox") field.checked = field.defaultChecked;
    else if (field.tagName === "SELECT") for (const option of field.options) option.selected = option.defaultSelected;
    else if ((alsoFocused || field !== document.activeElement) && field.type !== "file" && hasChanged(field)) field.value = field.defaultValue;
  }
}

document.addEventListener("input", (event) => {
  if (event.target.matches("[data-secret]")) show();
  else if (event.target.name && event.target.closest("[data-saved]")) {
    edited(event.target.matches("select, [type=checkbox], [type=radio]"));
  }
});

document.addEventListener("focusout", ({ target }) => {
  // By the next task the focus has moved on, unless it was the window that lost it.
  if (target.matches("[data-secret]") && hasChanged(target)) {
    edited();
    setTimeout(() => htmx.trigger(saver, "save-now"));
  }
});

document.addEventListener("submit", (event) => event.target.matches("[data-saved]") && event.preventDefault());

document.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
  ctx.saves = Boolean(ctx.sourceElement.matches("[hx-sync^='#saver']") || ctx.sourceElement.closest("#editor"));
  const own = ctx.sourceElement.matches("form[data-adds]") ? Object.fromEntries(ctx.request.body) : {};
  ctx.vals = { ...own, ...ctx.vals, ...ctx.values };
});

document.addEventListener("htmx:before:request", (event) => {
  const { ctx } = event.detail;
  ctx.edits = edits;
  if (!ctx.saves) return;
  if (ctx.sourceElement === saver && isSaved()) return event.preventDefault();
  ctx.request.body = values();
  for (const [name, value] of Object.entries(ctx.vals)) ctx.request.body.set(name, value);
});

document.addEventListener("htmx:before:swap", (event) => {
  const { ctx } = event.detail;
  const onlyShows = ctx.sourceElement === saver || ctx.sourceElement.id === "setup";
  if (onlyShows && ctx.response?.status === 200 && ctx.edits !== edits) event.preventDefault();
});

document.addEventListener("htmx:after:swap", ({ detail: { ctx } }) => {
  if (ctx.response?.status !== 200 || !(ctx.saves || ctx.sourceElement.id === "setup")) return;
  if (ctx.edits === edits && ctx.text.includes("innerMorph")) showServerValues(!ctx.saves);
  document.dispatchEvent(new CustomEvent("saved", { detail: ctx }));
});

document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  if (!ctx.saves || (ctx.status === "issuing" && !ctx.response)) return;
  const status = ctx.response?.status;
  // The server did not read a repeat, so what was typed before it is still to be saved.
  if (ctx.response?.headers.has("X-Once")) htmx.trigger(saver, "save-now");
  else if (status < 300) {
    savedEdits = Math.max(savedEdits, ctx.edits);
    stuck = overwrite = false;
    conflict.replaceChildren();
  } else if (ctx.sourceElement === saver || status === 409) {
    stuck = true;
    whenSaved = null;
    // Run from a stale tab is a conflict too, although nothing was typed.
    if (isSaved()) edits += 1;
    if (!status || status >= 500) setTimeout(() => htmx.trigger(saver, "save-now"), 2000);
  }
  show();
  if (!isSaved()) return;
  const action = whenSaved;
  whenSaved = null;
  action?.();
});

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-overwrite]")) {
    overwrite = true;
    return edited(true);
  }
  if (event.target.closest("[data-discard]")) {
    savedEdits = edits;
    return location.reload();
  }
  const link = event.target.closest("a[href]:not([href^='#'], [target], [data-wire], [download])");
  if (!link || isSaved() || stuck || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  afterSaving(() => location.assign(link.href));
});

const PARTING = "parting-save";

addEventListener("beforeunload", (event) => {
  if (isSaved() && !holdsSecret()) return;
  const [url, body] = [saver.getAttribute("hx-post"), values(true)];
  if (stuck || !navigator.sendBeacon(url, body)) return event.preventDefault();
  // A secret may be refused, and cannot be noted down to be sent again.
  if (holdsSecret()) event.preventDefault();
  for (const { name } of document.querySelectorAll("[data-secret]")) body.delete(name);
  sessionStorage.setItem(PARTING, JSON.stringify({ url, body: String(body), at: Date.now() }));
});

// A reload races the save that was sent on leaving, and may have been drawn without it.
const parting = JSON.parse(sessionStorage.getItem(PARTING));
sessionStorage.removeItem(PARTING);
if (parting && Date.now() - parting.at < 5000) {
  document.body.inert = true;
  fetch(parting.url, { method: "POST", body: new URLSearchParams(parting.body) }).finally(() => location.reload());
}
