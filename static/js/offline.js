// In an offline file, the views of the wire pane were drawn in advance, and packed by sharing/offline/pack.py.

async function unpack() {
  const packed = atob(document.getElementById("pack").textContent);
  const bytes = new Uint8Array(packed.length).map((_, index) => packed.charCodeAt(index));
  const { names, pieces } = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  const textOf = (number) => (typeof pieces[number] === "string" ? pieces[number] : pieces[number].map(textOf).join(""));
  return (name) => (name in names ? textOf(names[name]) : "");
}

const unpacked = unpack();

function showCurrentRound() {
  const link = document.querySelector(".wire-nav [aria-current]:not([data-view])");
  if (link) link.parentElement.scrollLeft = link.offsetLeft - link.parentElement.clientWidth / 2;
}

unpacked.then((drawn) => {
  const waiting = document.getElementById("unpacking");
  if (waiting) waiting.outerHTML = drawn("panes");
  // The pane that the address names was not there when the browser looked for it.
  if (waiting && location.hash) location.replace(location.hash);
  showCurrentRound();
});

// What is the same for all the rounds of a run was drawn once, for its first round.
function pointAt(wire, round, view) {
  for (const link of wire.querySelectorAll("a[data-wire]")) {
    const query = new URLSearchParams(link.search);
    const isRound = link.matches(".wire-nav a:not([data-view])");
    if (isRound) query.set("view", view);
    else query.set("round", round);
    link.setAttribute("href", `?${query}`);
    if (link.matches(".wire-nav a")) link.ariaCurrent = query.get("round") === round && query.get("view") === view ? "true" : null;
  }
}

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[data-wire]");
  if (!link) return;
  event.preventDefault();
  const { round, view, language, endpoint, stream } = Object.fromEntries(new URLSearchParams(link.search));
  const [run] = round.split(".");
  const drawn = await unpacked;
  const wire = document.getElementById("wire");
  if (!wire.checkVisibility()) location.hash = "pane-wire";
  const ofRun = language ? `${run} code ${language} ${endpoint} ${stream}` : `${run} ${view}`;
  wire.innerHTML = drawn(`${run} nav`) + (drawn(`${round} ${view}`) || drawn(ofRun));
  pointAt(wire, round, view);
  showCurrentRound();
});
