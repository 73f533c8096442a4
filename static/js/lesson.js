// A lesson's panel: it folds away in a narrow window, keeps the current step in view, and saves the doctor's text.

import { byId } from "./page.js";
import { afterSaving, edited, isSaved } from "./saving.js";

const [lesson, body, fold, doctor] = ["lesson", "lesson-body", "fold", "doctor"].map(byId);
const FOLDED = `folded ${location.pathname}`;

function showCurrentStep() {
  byId("feedback").scrollIntoView({ block: "nearest" });
  if (!byId("feedback").querySelector(".note")) lesson.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  // A step may go on, after its run, to say what to look at.
  lesson.querySelector("[data-just-done]")?.scrollIntoView({ block: "nearest" });
}

function setFolded(folded) {
  lesson.classList.toggle("folded", folded);
  fold.textContent = fold.dataset[folded ? "unfold" : "fold"];
  sessionStorage.setItem(FOLDED, folded ? "1" : "");
  body.scrollTop = 0;
}

setFolded(Boolean(sessionStorage.getItem(FOLDED)));
fold.addEventListener("click", () => setFolded(!lesson.classList.contains("folded")));
if (lesson.querySelector(".done")) showCurrentStep();

document.addEventListener("htmx:after:swap", ({ detail: { ctx } }) => {
  if (lesson.contains(ctx.sourceElement)) {
    showCurrentStep();
    byId("exchange")?.scrollIntoView({ block: "nearest" });
  }
});

if (doctor) {
  doctor.dataset.saved = "";
  // A repair or an undo changes the text without any typing.
  let known = byId("text").value;
  doctor.addEventListener("input", () => (known = byId("text").value));
  document.addEventListener("htmx:after:swap", () => {
    if (known === byId("text").value) return;
    known = byId("text").value;
    edited(true);
  });
  // A save that came after it would bring the text back.
  lesson.addEventListener("click", (event) => {
    if (event.target !== byId("start-over") || isSaved()) return;
    event.stopPropagation();
    afterSaving(() => byId("start-over").click());
  }, { capture: true });
  addEventListener("load", () => doctor.requestSubmit());
}
