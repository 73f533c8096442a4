// The doctor's editor, in which the findings are marked.

import { CodeView } from "./code.js";
import { byId } from "./page.js";

const findings = byId("findings");
const view = new CodeView(byId("text-box"));
// A click on the label leads to the editor, as the field that it names is hidden.
byId("text-label").addEventListener("click", () => view.focus());

const placesOf = ({ dataset }) => JSON.parse(dataset.places).map(([from, to]) => ({ from, to, severity: dataset.severity, message: dataset.message }));

function showVerdict() {
  view.showField();
  // Marks move with the text as it is typed, so the old ones are better than those for another text.
  if (JSON.parse(byId("checked").dataset.fields ?? "{}").text !== byId("text").value) return;
  view.mark([...findings.querySelectorAll("[data-places]")].flatMap(placesOf));
}

document.addEventListener("htmx:after:swap", showVerdict);
document.addEventListener("submit", () => view.showField(), true);
showVerdict();

findings.addEventListener("click", ({ target }) => {
  const isOnText = !target.closest("button, a, details") && getSelection().isCollapsed;
  const link = target.closest("[data-places]") ?? (isOnText && target.closest(".note")?.querySelector("[data-places]"));
  if (link) view.select(placesOf(link)[0]);
});
