// Saves whatever is inside [data-saved] as it is typed.
//
// Requests that save share one queue, and read the fields when their turn comes. A reply is never
// allowed to undo typing: if there was any since it was asked for, it is dropped and another follows.
//
// The tool editor has a saver of its own, since it may be open beside the workbench, which saves something else.
//
// A field marked data-secret is saved only once it is left, since the reply puts something else in its place.

import { byId } from "./page.js";

const [state, conflict] = ["save-state", "conflict"].map(byId);
let whenSaved = [];

function hasChanged(field) {
  if (field.type === "checkbox") return field.checked !== field.defaultChecked;
  if (field.tagName === "SELECT") return !field.selectedOptions[0]?.defaultSelected;
  return field.value !== field.defaultValue;
}

class Saver {
  edits = 0;
  savedEdits = 0;
  stuck = false;
  overwrite = false;

  constructor(id) {
    this.id = id;
  }

  get element() {
    return byId(this.id);
  }

  get url() {
    return this.element.getAttribute("hx-post");
  }

  get isSaved() {
    return this.edits === this.savedEdits;
  }

  fields(selector) {
    return [...document.querySelectorAll(`[data-saved] [name]${selector}`)].filter((field) => saverOf(field) === this);
  }

  get holdsSecret() {
    return this.fields("[data-secret]").some(hasChanged);
  }

  edited(now = false) {
    this.edits += 1;
    show();
    htmx.trigger(this.element, now ? "save-now" : "edited");
  }

  flush() {
    if (!this.isSaved) htmx.trigger(this.element, "save-now");
  }

  values(leaving = false) {
    const body = new URLSearchParams();
    for (const field of this.fields(":not(button, :disabled)")) {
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
    if (this.overwrite) body.set("overwrite", "1");
    return body;
  }

  // Morphing changes what a field says it should hold, but not what a field that was touched shows.
  showServerValues(alsoFocused) {
    for (const field of this.fields(":not([data-own])")) {
      if (field.type === "radio" || field.type === "checkbox") field.checked = field.defaultChecked;
      else if (field.tagName === "SELECT") for (const option of field.options) option.selected = option.defaultSelected;
      else if ((alsoFocused || field !== document.activeElement) && field.type !== "file" && hasChanged(field)) field.value = field.defaultValue;
    }
  }
}

const pageSaver = new Saver("saver");
export const toolSaver = new Saver("tool-saver");
const savers = [toolSaver, pageSaver];
const saverOf = (element) => (element.closest("#tool-editor") ? toolSaver : pageSaver);
const isStuck = () => savers.some((saver) => saver.stuck);

export const isSaved = () => savers.every((saver) => saver.isSaved);
export const edited = (now) => pageSaver.edited(now);
export const tab = pageSaver.element.querySelector("[name=tab]")?.value;

export function afterSaving(action) {
  if (isSaved()) return action();
  whenSaved.push(action);
  for (const saver of savers) saver.flush();
}

// Saves, and asks the server to do something more. The reply is always shown.
export function saveWith(values) {
  return htmx.ajax("POST", pageSaver.url, { source: state, values });
}

function show() {
  const holdsSecret = isSaved() && savers.some((saver) => saver.holdsSecret);
  state.textContent = state.dataset[isStuck() || holdsSecret ? "unsaved" : isSaved() ? "clean" : "saving"];
}

document.addEventListener("input", ({ target }) => {
  if (target.matches("[data-secret]")) show();
  else if (target.name && target.closest("[data-saved]")) saverOf(target).edited(target.matches("select, [type=checkbox], [type=radio]"));
});

document.addEventListener("focusout", ({ target }) => {
  // By the next task the focus has moved on, unless it was the window that lost it.
  if (target.matches("[data-secret]") && hasChanged(target)) {
    const saver = saverOf(target);
    saver.edited();
    setTimeout(() => saver.flush());
  }
});

document.addEventListener("submit", (event) => event.target.matches("[data-saved]") && event.preventDefault());

document.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
  ctx.saver = saverOf(ctx.sourceElement);
  ctx.saves = Boolean(ctx.sourceElement.matches("[hx-sync^='#saver']") || ctx.sourceElement.closest("#editor"));
  ctx.savesTool = ctx.saves && ctx.saver === toolSaver;
  // Run uses what is on the screen, so the tool's save goes into the queue ahead of it.
  if (ctx.saves && !ctx.savesTool) {
    if (ctx.sourceElement !== pageSaver.element && document.activeElement.matches("[data-secret]")) document.activeElement.blur();
    toolSaver.flush();
  }
  const own = ctx.sourceElement.matches("form[data-adds]") ? Object.fromEntries(ctx.request.body) : {};
  ctx.vals = { ...own, ...ctx.vals, ...ctx.values };
});

document.addEventListener("htmx:before:request", (event) => {
  const { ctx } = event.detail;
  const { saver } = ctx;
  ctx.edits = saver.edits;
  if (!ctx.saves) return;
  if (ctx.sourceElement === saver.element ? saver.isSaved : saver === pageSaver && toolSaver.stuck) return event.preventDefault();
  ctx.request.body = saver.values();
  for (const [name, value] of Object.entries(ctx.vals)) ctx.request.body.set(name, value);
});

document.addEventListener("htmx:before:swap", (event) => {
  const { ctx } = event.detail;
  const onlyShows = ctx.sourceElement === ctx.saver?.element || ctx.sourceElement.id === "setup";
  if (onlyShows && ctx.response?.status === 200 && ctx.edits !== ctx.saver.edits) event.preventDefault();
});

document.addEventListener("htmx:after:swap", ({ detail: { ctx } }) => {
  if (ctx.response?.status !== 200 || !(ctx.saves || ctx.sourceElement.id === "setup")) return;
  if (ctx.edits === ctx.saver.edits && ctx.text.includes("innerMorph")) ctx.saver.showServerValues(!ctx.saves);
  document.dispatchEvent(new CustomEvent(ctx.savesTool ? "tool-saved" : "saved", { detail: ctx }));
});

// A redirect leaves the page before the request has ended. A parting save would then undo what the server did.
document.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
  if (ctx.saves && ctx.hx.redirect && !ctx.response.headers.has("X-Once")) ctx.saver.savedEdits = Math.max(ctx.saver.savedEdits, ctx.edits);
});

document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  if (!ctx.saves || (ctx.status === "issuing" && !ctx.response)) return;
  const { saver } = ctx;
  const status = ctx.response?.status;
  // The server did not read a repeat, so what was typed before it is still to be saved.
  if (ctx.response?.headers.has("X-Once")) saver.flush();
  else if (status < 300) {
    saver.savedEdits = Math.max(saver.savedEdits, ctx.edits);
    saver.stuck = saver.overwrite = false;
    if (!isStuck()) conflict.replaceChildren();
  } else if (ctx.sourceElement === saver.element || status === 409) {
    saver.stuck = true;
    whenSaved = [];
    // Run from a stale tab is a conflict too, although nothing was typed.
    if (saver.isSaved) saver.edits += 1;
    if (!status || status >= 500) setTimeout(() => saver.flush(), 2000);
  }
  show();
  if (isSaved()) for (const action of whenSaved.splice(0)) action();
});

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-overwrite]")) {
    for (const saver of savers.filter(({ stuck }) => stuck)) {
      saver.overwrite = true;
      saver.edited(true);
    }
    return;
  }
  if (event.target.closest("[data-discard]")) {
    for (const saver of savers) if (saver.stuck) saver.savedEdits = saver.edits;
    return location.reload();
  }
  const link = event.target.closest("a[href]:not([href^='#'], [target], [data-wire], [download])");
  if (!link || event.defaultPrevented || isSaved() || isStuck() || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  afterSaving(() => location.assign(link.href));
});

const PARTING = "parting-saves";

addEventListener("beforeunload", (event) => {
  const saves = [];
  for (const saver of savers.filter(({ isSaved, holdsSecret }) => !isSaved || holdsSecret)) {
    const body = saver.values(true);
    if (saver.stuck || !navigator.sendBeacon(saver.url, body)) return event.preventDefault();
    // A secret may be refused, and cannot be noted down to be sent again.
    if (saver.holdsSecret) event.preventDefault();
    for (const { name } of saver.fields("[data-secret]")) body.delete(name);
    saves.push({ url: saver.url, body: String(body) });
  }
  if (saves.length) sessionStorage.setItem(PARTING, JSON.stringify({ saves, at: Date.now() }));
});

// A reload races the save that was sent on leaving, and may have been drawn without it.
const parting = JSON.parse(sessionStorage.getItem(PARTING));
sessionStorage.removeItem(PARTING);
if (parting && Date.now() - parting.at < 5000) {
  document.body.inert = true;
  const repeated = parting.saves.map(({ url, body }) => fetch(url, { method: "POST", body: new URLSearchParams(body) }));
  Promise.allSettled(repeated).then(() => location.reload());
}
