// What the workbench and a shared page have in common: the wire pane, and a transcript that follows the stream.

import { byId } from "./page.js";
import { reveal } from "./panes.js";

const [transcript, wire] = ["transcript", "wire"].map(byId);
const named = new URLSearchParams(location.search);
// The workbench shows what was sent last, until something else is asked for or the next request is being prepared.
let wireQuery = byId("after")?.value && !named.has("round") && !named.has("view") ? "round=last" : location.search;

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
  // With neither a round nor a view, the server would choose the last round.
  if (byId("after")) values.view ??= "twin";
  if (byId("after")) values.after = byId("after").value;
  else values.run = transcript.querySelector(".turn:last-child")?.id.replace("turn-", "") ?? "";
  if (refresh) values.refresh = 1;
  const began = performance.now();
  await htmx.ajax("GET", wire.dataset.url, { source: wire, swap: refresh ? "innerMorph" : "innerHTML", values });
  if (refresh) wire.querySelector("stream-inspector")?.readOn();
  showCurrentRound();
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

export const showLastSent = () => showWire(`round=last&view=${asked("view") ?? "twin"}`, true);

export function showNextInstead() {
  if (asked("round") === "last" && !isRunning()) showWire(`view=${asked("view") ?? "twin"}`);
  else refreshWire();
}

// With hundreds of rounds, their links scroll.
function showCurrentRound() {
  const link = wire.querySelector(".wire-nav [aria-current]:not([data-view])");
  if (link) link.parentElement.scrollLeft = link.offsetLeft - link.parentElement.clientWidth / 2;
}
showCurrentRound();

// The next request can change at any time. The rounds of a run that has ended change only if it is retried.
export function refreshWire() {
  const { run, runStatus } = drawn();
  const status = byId(`ending-${run}`)?.querySelector(".status");
  const hasEnded = runStatus && !["running", "waiting"].includes(runStatus) && (!status || status.matches(`.${runStatus}`));
  const isBehind = asked("round") === "last" && run !== byId("after").value;
  if (!asked("round") || !hasEnded || isBehind) showWire(wireQuery, true);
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
// Notes above the message box, and a pane that is resized, change how much fits.
new ResizeObserver(() => following && toEnd()).observe(transcript);

let sought = location.hash.startsWith("#turn-") && !byId(location.hash.slice(1)) ? location.hash.slice(1) : "";
document.addEventListener("htmx:ws:after:message:incoming", ({ detail: { message: frame } }) => {
  if (following) requestAnimationFrame(() => following && toEnd());
  // In a long conversation, a search's hit arrives only with the socket's first frame.
  if (sought && byId(sought)) {
    byId(sought).scrollIntoView();
    sought = "";
  }
  if (asked("round") === "last" && frame.data.includes('class="round ')) refreshIn(READ_ON_MS);
  if (!frame.data.includes('hx-target="#controls"')) return;
  // A run has begun or ended. On a shared page, the wire pane brings that run's setup with it.
  if (!byId("after")) refreshIn(isRunning() ? READ_ON_MS : 0);
  else if (!isRunning()) document.dispatchEvent(new Event("settled"));
  else if (asked("round")) refreshWire();
});

document.addEventListener("htmx:ws:close", () => (byId("offline").hidden = false));
document.addEventListener("htmx:ws:after:connection", () => (byId("offline").hidden = true));

// How long a request has been under way. The server says how old it was when it was drawn, so no two clocks are compared.
customElements.define(
  "elapsed-time",
  class extends HTMLElement {
    connectedCallback() {
      const began = (this.began ??= performance.now() - Number(this.dataset.ms));
      this.timer = setInterval(() => {
        const seconds = Math.floor((performance.now() - began) / 1000);
        if (seconds > 0) this.textContent = seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
      }, 500);
    }

    disconnectedCallback() {
      clearInterval(this.timer);
    }
  },
);
