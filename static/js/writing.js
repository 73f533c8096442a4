// Editing the conversation: a block's menu and form, which the server draws when they are opened, and their keys.

import { byId } from "./page.js";

const [transcript, runs, adder] = ["transcript", "runs", "add-block"].map(byId);

const openForm = () => transcript.querySelector("form.editing");
const openMenu = () => transcript.querySelector(".block-menu");
const isChanged = (form) => "changed" in form.dataset || [...form.querySelectorAll("textarea, input[list]")].some((box) => box.value !== box.defaultValue);
let opener;

// One form is open at a time, since any change redraws the blocks around it.
function isFree() {
  const form = openForm();
  if (form && isChanged(form)) {
    form.querySelector("textarea").focus();
    form.animate({ opacity: [1, 0.3, 1] }, 400);
    return false;
  }
  form?.remove();
  return !runs.ariaBusy;
}

function close(element) {
  element.remove();
  opener?.focus();
}

function enterForm() {
  const form = openForm();
  const box = form?.querySelector("[data-first]") ?? form?.querySelector("textarea");
  box?.focus();
  box?.setSelectionRange(box.value.length, box.value.length);
  form?.scrollIntoView({ block: "nearest" });
}

const load = (url, target, swap) => htmx.ajax("GET", url, { source: target, target, swap, values: { after: byId("after").value } });

async function showForm(url, button) {
  if (!isFree()) return;
  const menu = button.closest(".block-menu");
  const block = menu?.closest(".round, .said");
  opener = menu ? menu.previousElementSibling : button;
  menu?.remove();
  if (block) await load(url, block, url.includes("new=above") ? "beforebegin" : "afterend");
  else await load(url, button.closest("[data-editable]"), "beforeend");
  enterForm();
}

async function showMenu(tools) {
  if (!isFree()) return;
  openMenu()?.remove();
  const [, run, kind, number] = tools.id.split("-");
  opener = tools.querySelector("[data-menu]");
  await load(`${adder.dataset.url}?again=${run}&${kind}=${number}`, tools, "beforeend");
  tools.querySelector(".block-menu button")?.focus();
  openMenu()?.scrollIntoView({ block: "nearest" });
}

document.addEventListener("click", ({ target }) => {
  const { edit, open, menu, cancel } = target.dataset;
  const wasOpen = target.parentElement?.contains(openMenu());
  if (!target.closest(".block-menu")) openMenu()?.remove();
  if (edit || open) showForm(open ?? `/runs/${edit}`, target);
  if (menu !== undefined && !wasOpen) showMenu(target.parentElement);
  if (cancel !== undefined) close(target.form);
});

function reveal(tools) {
  tools.closest("details")?.setAttribute("open", "");
  tools.querySelector("[data-menu]").focus({ preventScroll: true });
  tools.scrollIntoView({ block: "nearest" });
}

const step = (list, from, by) => list[list.indexOf(from) + by];
const ARROWS = { ArrowUp: -1, ArrowDown: 1 };
const MENU_KEYS = ["R", "A", "B", "Delete", "Shift+ArrowUp", "Shift+ArrowDown"];

function keysOf({ key, shiftKey }) {
  if (key in ARROWS) return shiftKey ? `Shift+${key}` : key;
  return key === "Backspace" ? "Delete" : key.length === 1 ? key.toUpperCase() : key;
}

async function pressInMenu(tools, keys) {
  if (!tools.contains(openMenu())) await showMenu(tools);
  const button = tools.querySelector(`[aria-keyshortcuts="${keys}"]`);
  if (button) button.click();
  else if (openMenu()) close(openMenu());
}

function onToolsKey(event, tools) {
  const [keys, menu] = [keysOf(event), event.target.closest(".block-menu")];
  if (keys === "Escape" && openMenu()) close(openMenu());
  else if (keys === "E") tools.querySelector("[data-edit]").click();
  else if (MENU_KEYS.includes(keys)) pressInMenu(tools, keys);
  else if (keys in ARROWS && menu) step([...menu.querySelectorAll("button")], event.target, ARROWS[keys])?.focus();
  else if (keys in ARROWS) {
    const next = step([...runs.querySelectorAll(".block-tools")], tools, ARROWS[keys]);
    if (next) reveal(next);
    else if (keys === "ArrowDown") byId("message").focus();
  } else return;
  event.preventDefault();
}

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.isComposing || event.altKey) return;
  const [form, tools, withControl] = [target.closest("form.editing"), target.closest(".block-tools"), event.ctrlKey || event.metaKey];
  if (form && withControl && key === "s") {
    event.preventDefault();
    form.querySelector("[value=save]").click();
  } else if (form && key === "Escape") {
    // What was typed is given up only by pressing Cancel.
    if (isChanged(form)) form.querySelector("[data-cancel]").focus();
    else close(form);
  } else if (tools && !withControl) onToolsKey(event, tools);
  else if (target.id === "message" && key === "ArrowUp" && !target.value) {
    const last = [...runs.querySelectorAll(".block-tools")].at(-1);
    if (last) reveal(last);
  }
});

// After a change, the socket brings the new runs. Until then, the blocks on the screen name runs that are gone.
let wanted = null;
let impatience;
function settle(givesUp = false) {
  const last = byId("after").value;
  if (wanted === null || !(givesUp || runs.querySelector(".turn:last-child")?.id === `turn-${last}`)) return;
  clearTimeout(impatience);
  openForm()?.remove();
  openMenu()?.remove();
  runs.ariaBusy = null;
  if (byId(wanted)) reveal(byId(wanted));
  else adder.querySelector("button").focus();
  wanted = null;
}

// The socket may be quicker than the answer, so the wait begins with the request.
const isWrite = (ctx) => ctx.saves && ctx.request.action.endsWith(adder.dataset.url);
document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => isWrite(ctx) && (runs.ariaBusy = "true"));
document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  if (!isWrite(ctx)) return;
  wanted = ctx.response?.headers.get("X-Focus") ?? null;
  if (wanted === null) return (runs.ariaBusy = null);
  impatience = setTimeout(() => settle(true), 10000);
  settle();
});

// A pane that was being fetched for a draft that has just been replaced is fetched again anyway.
function dropOvertaken(event) {
  const { request, response } = event.detail.ctx;
  const asked = request.method === "GET" && new URL(request.action, location).searchParams.get("after");
  if (response.status !== 404 || !asked || !(runs.ariaBusy || asked !== byId("after").value)) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}
addEventListener("htmx:after:request", dropOvertaken, true);

document.addEventListener("saved", ({ detail: ctx }) => {
  if (ctx.response.headers.has("HX-Replace-Url")) {
    if (ctx.request.body.has("edited")) openForm()?.remove();
    openMenu()?.remove();
  } else if (ctx.request.body?.has?.("add_call") || ctx.request.body?.has?.("remove_call")) enterForm();
  else if (openMenu()?.contains(ctx.sourceElement) && !isWrite(ctx)) close(openMenu());
});
document.addEventListener("htmx:ws:after:message:incoming", () => requestAnimationFrame(() => settle()));
