// The table of tools: searching it, and changing all the rows that are shown at once.

import { byId } from "./page.js";
import { edited } from "./saving.js";

const shown = (column) => [...document.querySelectorAll(`#tool-table tr:not([hidden]) [id^=${column}-]`)];
const folded = (text) => text.normalize("NFKC").toLowerCase();

function show() {
  const words = folded(byId("tool-search")?.value ?? "").split(/\s+/).filter(Boolean);
  for (const row of document.querySelectorAll("#tool-table tbody tr")) {
    const text = folded(row.querySelector("th").textContent);
    row.hidden = !words.every((word) => text.includes(word));
  }
  const found = byId("tools-found");
  if (found) found.textContent = words.length ? found.dataset.says.replace("#", shown("enabled").length) : "";
  for (const all of document.querySelectorAll("input[data-all]")) {
    const ticks = shown(all.dataset.all).map((box) => box.checked);
    all.checked = ticks.length > 0 && ticks.every(Boolean);
    all.indeterminate = !all.checked && ticks.some(Boolean);
  }
}

function setAll(all) {
  for (const field of shown(all.dataset.all)) {
    if (all.type === "checkbox") field.checked = all.checked;
    else field.value = all.value;
  }
  edited(true);
}

byId("setup").addEventListener("input", ({ target }) => {
  if (target.matches("input[data-all]")) setAll(target);
  if (target.matches("#tool-search, #tool-table input")) show();
});
byId("setup").addEventListener("click", ({ target }) => {
  const control = target.closest("button");
  if (control?.id === "widen-tools") layout.widen("tools");
  else if (control?.dataset.all) setAll(control);
});
// Drawing the pane again shows every row.
document.addEventListener("htmx:after:swap", ({ detail: { ctx } }) => ctx.text?.includes('id="tool-table"') && show());
document.addEventListener("saved", show);
show();
