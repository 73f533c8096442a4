// Back finds the doctor's form again. Only what the server last answered is noted, as that holds no key.

const form = document.getElementById("doctor");

function note() {
  const { fields } = document.getElementById("checked").dataset;
  if (fields) history.replaceState({ fields }, "");
}

document.addEventListener("htmx:after:swap", note);
addEventListener("hashchange", note);

addEventListener("load", () => {
  if (!history.state?.fields || form.elements.text.value) return;
  for (const [name, value] of Object.entries(JSON.parse(history.state.fields))) form.elements[name].value = value;
  form.requestSubmit();
});
