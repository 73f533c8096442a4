// Back finds the doctor's text again. It is noted only after a check, which has dropped any key.

const form = document.getElementById("doctor");
const boxes = () => ["text", "error"].map((id) => document.getElementById(id));

document.addEventListener("htmx:after:swap", () => history.replaceState({ doctor: boxes().map(({ value }) => value) }, ""));

addEventListener("load", () => {
  const noted = history.state?.doctor;
  if (!noted || boxes()[0].value) return;
  boxes().forEach((box, index) => (box.value = noted[index]));
  form.requestSubmit();
});
