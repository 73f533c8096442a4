// What the workbench and a shared page have in common: the wire pane, and a transcript that follows the stream.

const byId = (id) => document.getElementById(id);
const [transcript, wire] = ["transcript", "wire"].map(byId);
let wireQuery = wire.dataset.later ?? (byId("after") ? wire.querySelector("[data-query]").dataset.query : location.search);

function showWire(query, refresh) {
  wireQuery = query;
  const values = { ...Object.fromEntries(new URLSearchParams(query)), after: byId("after")?.value ?? "" };
  if (refresh) values.refresh = 1;
  // Morphing keeps the scroll position, but would leave the inspector with its old events.
  const swap = refresh && values.view !== "stream" ? "innerMorph" : "innerHTML";
  return htmx.ajax("GET", wire.dataset.url, { source: wire, swap, values });
}

export function refreshWire() {
  const pinned = new URLSearchParams(wireQuery).get("round");
  if (!pinned || !wire.querySelector("[data-final]")) showWire(wireQuery, true);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-wire]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (!wire.checkVisibility()) location.hash = "pane-wire";
  showWire(link.search);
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
  if (frame.data.includes('hx-target="#controls"') && !transcript.querySelector(".status.running")) {
    if (byId("after")) document.dispatchEvent(new Event("settled"));
    else refreshWire();
  }
});

document.addEventListener("htmx:ws:close", () => (byId("offline").hidden = false));
document.addEventListener("htmx:ws:after:connection", () => (byId("offline").hidden = true));
