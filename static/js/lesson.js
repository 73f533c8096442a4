// A lesson's panel: it folds away in a narrow window, keeps the current step in view, and saves the doctor's text.

const byId = (id) => document.getElementById(id);
const [lesson, body, fold, doctor] = ["lesson", "lesson-body", "fold", "doctor"].map(byId);
const FOLDED = `folded ${location.pathname}`;

function showCurrentStep() {
  byId("feedback").scrollIntoView({ block: "nearest" });
  if (!byId("feedback").querySelector(".note")) lesson.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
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
  // The doctor answers after typing and after a repair alike.
  document.addEventListener("htmx:after:swap", ({ detail: { ctx } }) => {
    if (ctx.text?.includes('hx-target="#findings"')) htmx.trigger(byId("draft"), "changed-text");
  });
  addEventListener("load", () => doctor.requestSubmit());
}
