// The result of Test connection holds only for what was tested.

let editedSinceSending = false;

const forgetResult = (element) => element.closest(".card")?.querySelector("[role=status]")?.replaceChildren();

document.addEventListener("htmx:before:request", ({ target }) => {
  editedSinceSending = false;
  forgetResult(target);
});

document.addEventListener("htmx:finally:request", ({ target }) => editedSinceSending && forgetResult(target));

document.addEventListener("input", ({ target }) => {
  if (!["base_url", "key", "forget_key", "headers"].includes(target.name)) return;
  editedSinceSending = true;
  forgetResult(target);
});
