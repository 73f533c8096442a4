// The workbench page: the message box, the wire pane, and what the socket tells the page.

import { isSaved, saveWith, tab } from "./saving.js";

const byId = (id) => document.getElementById(id);
const [transcript, message, wire, setup] = ["transcript", "message", "wire", "setup"].map(byId);

let wireQuery = wire.querySelector("[data-query]").dataset.query;

function showWire(query, refresh) {
  wireQuery = query;
  const values = { ...Object.fromEntries(new URLSearchParams(query)), after: byId("after").value };
  if (refresh) values.refresh = 1;
  // Morphing keeps the scroll position, but would leave the inspector with its old events.
  const swap = refresh && values.view !== "stream" ? "innerMorph" : "innerHTML";
  return htmx.ajax("GET", wire.dataset.url, { source: wire, swap, values });
}

function refreshWire() {
  if (!wire.querySelector("[data-final]")) showWire(wireQuery, true);
}

document.addEventListener("saved", ({ detail: ctx }) => {
  if (!ctx.response.headers.has("HX-Replace-Url")) return refreshWire();
  transcript.scrollTop = transcript.scrollHeight;
  if (ctx.vals?.again || message.value !== ctx.request.body.get("message")) return;
  message.value = "";
});

message.addEventListener("input", () => (message.form.elements.message_typed.value = "1"));

// Before the save is triggered: another provider has other models.
setup.addEventListener("input", ({ target }) => {
  if (target.id === "provider") byId("model").value = target.selectedOptions[0].dataset.model ?? "";
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-wire]");
  if (link && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    if (!wire.checkVisibility()) location.hash = "pane-wire";
    showWire(link.search);
  }
  const { fix, addSentence } = event.target.dataset;
  if (fix) saveWith({ fix });
  if (addSentence) {
    message.value = `${message.value} ${addSentence}`.trim();
    message.dispatchEvent(new Event("input", { bubbles: true }));
  }
  const field = byId(event.target.closest("[data-reveal]")?.dataset.reveal);
  if (field) {
    field.closest("details")?.setAttribute("open", "");
    setTimeout(() => field.focus());
  }
});

// The transcript follows the stream for as long as the reader stays at its end.
let following = true;
let lastTop = 0;
transcript.addEventListener("scroll", () => {
  const atEnd = transcript.scrollHeight - transcript.scrollTop - transcript.clientHeight < 40;
  following = atEnd || (following && transcript.scrollTop >= lastTop);
  lastTop = transcript.scrollTop;
});
transcript.scrollTop = transcript.scrollHeight;

document.addEventListener("htmx:ws:after:message:incoming", ({ detail: { message: frame } }) => {
  if (frame.data.startsWith("{")) {
    const notice = JSON.parse(frame.data);
    if (notice.tab !== tab && notice.setup !== byId("base").value && isSaved()) {
      htmx.ajax("GET", setup.dataset.url, { source: setup, values: { after: byId("after").value } });
    }
    return;
  }
  if (following) requestAnimationFrame(() => (transcript.scrollTop = transcript.scrollHeight));
  const { dataset } = byId("after");
  if (frame.data.includes('hx-target="#controls"') && dataset.status !== "running") {
    refreshWire();
    if (dataset.status === "waiting" && !message.value && document.activeElement.matches("body, #composer *")) {
      transcript.querySelector("form textarea")?.focus({ preventScroll: true });
    }
  }
});

document.addEventListener("htmx:ws:close", () => (byId("offline").hidden = false));
document.addEventListener("htmx:ws:after:connection", () => (byId("offline").hidden = true));
