// Resizes and folds the panes. layout.js remembers them.

const root = document.documentElement;
const STEP = 32;
const LEAST = 240;

const paneOf = (divider) => document.getElementById(divider.getAttribute("aria-controls"));
const widthOf = (element) => element.getBoundingClientRect().width;
const nameOf = ({ dataset: { pane } }) => (pane === "setup" && root.dataset.wide ? "wide" : pane);
// The wire pane grows leftwards.
const directionOf = (divider) => (divider.dataset.pane === "wire" ? -1 : 1);

function resize(divider, width) {
  const conversation = document.getElementById("pane-conversation");
  const spare = widthOf(conversation) - parseFloat(getComputedStyle(conversation).minWidth);
  layout.keep({ [nameOf(divider)]: Math.round(Math.max(LEAST, Math.min(width, widthOf(paneOf(divider)) + spare))) });
}

function fold(name, folded) {
  layout.keep({ [`fold-${name}`]: folded });
  document.querySelector(`[data-${folded ? "unfold" : "fold"}-pane=${name}]`).focus();
}

// Brings a pane into view, whether it is folded or, in a narrow window, behind another tab.
export function reveal(name) {
  const pane = document.getElementById(`pane-${name}`);
  if (!pane.checkVisibility()) location.hash = pane.id;
  else if (root.classList.contains(`fold-${name}`)) layout.keep({ [`fold-${name}`]: false });
}

for (const divider of document.querySelectorAll(".divider")) {
  const pane = paneOf(divider);
  new ResizeObserver(() => (divider.ariaValueNow = Math.round((100 * widthOf(pane)) / innerWidth))).observe(pane);
  divider.addEventListener("pointerdown", ({ clientX: from, pointerId }) => {
    const width = widthOf(pane);
    divider.setPointerCapture(pointerId);
    divider.onpointermove = ({ clientX }) => resize(divider, width + (clientX - from) * directionOf(divider));
  });
  divider.addEventListener("lostpointercapture", () => (divider.onpointermove = null));
  divider.addEventListener("dblclick", () => layout.keep({ [nameOf(divider)]: null }));
  divider.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -STEP, ArrowRight: STEP }[event.key];
    if (step) resize(divider, widthOf(pane) + step * directionOf(divider));
    else if (event.key === "Home") layout.keep({ [nameOf(divider)]: null });
    else if (event.key === "Enter") fold(divider.dataset.pane, true);
    else return;
    event.preventDefault();
  });
}

document.addEventListener("click", ({ target }) => {
  const { foldPane, unfoldPane } = target.closest("button")?.dataset ?? {};
  if (foldPane || unfoldPane) fold(foldPane ?? unfoldPane, Boolean(foldPane));
});
