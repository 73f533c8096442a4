// What the workbench and a shared page have in common: the wire pane, and a transcript that follows the stream.

import { reveal } from "./panes.js";

const byId = (id) => document.getElementById(id);
const [transcript, wire] = ["transcript", "wire"].map(byId);
let wireQuery = wire.dataset.later ?? (byId("after") ? wire.querySelector("[data-query]").dataset.query : location.search);

const GROWING_VIEWS = ["stream", "reply"];
const READ_ON_MS = 500;
let readOnTimer;

const asked = (name) => new URLSearchParams(wireQuery).get(name);
const isRunning = () => Boolean(transcript.querySelector(".status.running"));
const drawn = () => wire.querySelector("[data-query]")?.dataset ?? {};

async function showWire(query, refresh) {
  wireQuery = query;
  clearTimeout(readOnTimer);
  const values = Object.fromEntries(new URLSearchParams(query));
  if (byId("after")) values.after = byId("after").value;
  else values.run = transcript.querySelector(".turn:last-child")?.id.replace("turn-", "") ?? "";
  if (refresh) values.refresh = 1;
  const began = performance.now();
  await htmx.ajax("GET", wire.dataset.url, { source: wire, swap: refresh ? "innerMorph" : "innerHTML", values });
  if (refresh) wire.querySelector("stream-inspector")?.readOn();
  readOnLater(performance.now() - began);
}

function refreshIn(ms) {
  clearTimeout(readOnTimer);
  readOnTimer = setTimeout(() => (document.hidden ? refreshIn(READ_ON_MS) : showWire(wireQuery, true)), ms);
}

// A long reply takes longer to draw, and is then asked for less often.
function readOnLater(took = 0) {
  const { runStatus } = drawn();
  const grows = runStatus === "running" && GROWING_VIEWS.includes(asked("view"));
  // A round is on the screen a moment before it is stored.
  const isToCome = !runStatus && isRunning() && (asked("round") || !byId("after"));
  if (grows || isToCome) refreshIn(READ_ON_MS + 4 * took);
}
readOnLater();

// The next request can change at any time. The rounds of a run that has ended change only if it is retried.
export function refreshWire() {
  const { run, runStatus } = drawn();
  const status = byId(`ending-${run}`)?.querySelector(".status");
  const hasEnded = runStatus && !["running", "waiting"].includes(runStatus) && (!status || status.matches(`.${runStatus}`));
  if (!asked("round") || !hasEnded) showWire(wireQuery, true);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-wire]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  reveal("wire");
  // A viewer who follows the latest round goes on following it in another view.
  showWire(link.dataset.view && !asked("round") ? `view=${link.dataset.view}` : link.search);
});

// The transcript follows the stream for as long as the reader stays at its end.
let following = !location.hash.startsWith("#turn-") && Boolean(transcript.getAttribute("hx-ws:connect"));
let lastTop = 0;
transcript.addEventListener("scroll", () => {
  const atEnd = transcript.scrollHeight - transcript.scrollTop - transcript.clientHeight < 40;
  following = atEnd || (following && transcript.scrollTop >= lastTop);
  lastTop = transcript.scrollTop;
});

export function toEnd() {
  following = true;
  transcript.scrollTop = transcript.scrollHeight;
}
if (following) toEnd();

let sought = location.hash.startsWith("#turn-") && !byId(location.hash.slice(1)) ? location.hash.slice(1) : "";
document.addEventListener("htmx:ws:after:message:incoming", ({ detail: { message: frame } }) => {
  if (following) requestAnimationFrame(() => following && toEnd());
  // In a long conversation, a search's hit arrives only with the socket's first frame.
  if (sought && byId(sought)) {
    byId(sought).scrollIntoView();
    sought = "";
  }
  if (!frame.data.includes('hx-target="#controls"')) return;
  // A run has begun or ended. On a shared page, the wire pane brings that run's setup with it.
  if (!byId("after")) refreshIn(isRunning() ? READ_ON_MS : 0);
  else if (!isRunning()) document.dispatchEvent(new Event("settled"));
  else if (asked("round")) refreshWire();
});

document.addEventListener("htmx:ws:close", () => (byId("offline").hidden = false));
document.addEventListener("htmx:ws:after:connection", () => (byId("offline").hidden = true));
