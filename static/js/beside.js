// Opens a tool's editor, or the instructions, wide in the setup's place, beside the conversation.
//
// The editor is taken from the tool's own page. To the server it is another tab: the workbench hears of its
// edits over the socket, and neither can overwrite the other unasked. While it is open, the fields that
// the setup's form has for the same tool are not posted.

import { byId } from "./page.js";
import { reveal } from "./panes.js";
import { afterSaving, toolSaver } from "./saving.js";

const [holder, setup, switcher] = ["tool-holder", "setup", "tool-switcher"].map(byId);
const toolsUrl = holder.dataset.url;
let openKey = null;
let latest = 0;
// The tools of which the setup's form may show an old state.
const leftOut = new Set();

export const reloadSetup = () =>
  htmx.ajax("GET", setup.dataset.url, { source: setup, values: { after: byId("after").value, column: byId("column").value } });

const keyIn = (path) => (path.startsWith(toolsUrl) ? path.slice(toolsUrl.length).match(/^([\w-]+)\/$/)?.[1] : undefined);

function showInAddress() {
  const url = new URL(location);
  if (url.searchParams.get("tool") === openKey) return;
  if (openKey) url.searchParams.set("tool", openKey);
  else url.searchParams.delete("tool");
  history.replaceState(history.state, "", url);
}

async function pageOf(key) {
  const reply = await fetch(`${toolsUrl}${encodeURIComponent(key)}/`).catch(() => null);
  const page = reply?.ok && new DOMParser().parseFromString(await reply.text(), "text/html");
  return page && page.getElementById("tool-editor") ? page : null;
}

// `isWanted` is asked again once the page has come, as the person may have typed or moved on meanwhile.
async function load(key, isWanted = () => true) {
  const turn = (latest += 1);
  const [page, { startEditor }] = await Promise.all([pageOf(key), import("./editor.js")]);
  if (!page) return false;
  afterSaving(() => {
    if (turn !== latest || !isWanted(page)) return;
    const isAnother = key !== openKey;
    if (!openKey) layout.widen("tool");
    openKey = key;
    leftOut.add(key);
    holder.replaceChildren(page.getElementById("tool-editor"));
    const options = [...page.querySelectorAll(".tool-list li a")].map((link) => {
      const other = keyIn(link.getAttribute("href"));
      return Object.assign(new Option(link.textContent.trim(), other, false, other === key), { id: link.id });
    });
    switcher.replaceChildren(...options);
    byId("tool-page").href = `${toolsUrl}${key}/`;
    htmx.process(holder);
    startEditor();
    showInAddress();
    if (!isAnother) return;
    reveal("setup");
    holder.scrollTop = 0;
    if (document.activeElement !== switcher) holder.focus();
  });
  return true;
}

function openTool(key) {
  // What is not a tool's editor, or cannot be had, is left to the browser.
  afterSaving(async () => (await load(key)) || location.assign(`${toolsUrl}${key}/`));
}

function close(then = () => {}) {
  const turn = (latest += 1);
  afterSaving(async () => {
    const key = openKey;
    if (key) {
      openKey = null;
      holder.replaceChildren();
      showInAddress();
      await reloadSetup();
      if (turn !== latest) return;
    }
    layout.widen(null);
    if (!document.activeElement.closest("#pane-conversation")) (key ? setup.querySelector(`a[href="${toolsUrl}${key}/"]`) : byId("widen-instructions"))?.focus();
    then();
  });
}

// Shows the setup's own form, whatever is in its place.
export function showSetup(then) {
  reveal("setup");
  close(then);
}

// A repair, or another tab, has changed the setup, and perhaps this tool.
export async function followTool(editedBy) {
  if (!openKey || !toolSaver.isSaved || editedBy === byId("tool-tab").value) return;
  const edits = toolSaver.edits;
  await load(openKey, (page) => edits === toolSaver.edits && page.getElementById("tool-base").value !== byId("tool-base").value);
}

addEventListener(
  "click",
  (event) => {
    const control = event.target.closest("a[href], button");
    if (!control || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const key = control.id !== "tool-page" && control.origin === location.origin && keyIn(control.pathname);
    if (key) openTool(key);
    else if (control.id === "back") {
      reveal("conversation");
      // After a tap, focusing the message would bring up the on-screen keyboard.
      byId(event.pointerType === "touch" ? "pane-conversation" : "message").focus();
      close();
    } else if (control.id === "to-setup") close();
    else if (control.id === "widen-instructions") {
      layout.widen("instructions");
      byId("instructions").focus();
    } else return;
    event.preventDefault();
  },
  true,
);

byId("pane-setup").addEventListener("keydown", ({ key, target, isComposing }) => {
  if (key === "Escape" && !isComposing && target.id === "instructions" && document.documentElement.dataset.wide) close();
});
switcher.addEventListener("change", () => openTool(switcher.value));

// Duplicating a tool leads to the copy, and deleting one back to the session.
document.addEventListener("htmx:after:request", (event) => {
  const { savesTool, hx } = event.detail.ctx;
  if (!savesTool || !hx.redirect) return;
  event.preventDefault();
  const key = keyIn(hx.redirect);
  if (key) openTool(key);
  else close();
});

document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
  ctx.isAfterTools = !openKey;
  if (!ctx.saves || ctx.savesTool) return;
  for (const name of [...ctx.request.body.keys()]) if (name.includes(".") && leftOut.has(name.split(".")[0])) ctx.request.body.delete(name);
});
document.addEventListener("saved", ({ detail: ctx }) => ctx.isAfterTools && !openKey && ctx.text.includes('hx-target="#setup"') && leftOut.clear());

// A run and the wire pane write the address anew.
document.addEventListener("htmx:finally:request", () => openKey && showInAddress());

const asked = new URLSearchParams(location.search).get("tool");
if (asked !== null) {
  load(asked).then((found) => {
    if (found) return;
    layout.widen(null);
    showInAddress();
  });
}
