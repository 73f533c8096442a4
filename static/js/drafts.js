// What is typed but is no part of the session, such as a result that is not sent yet, outlasts a reload of its tab.

const keyOf = (field) => `draft ${field.form.dataset.url ?? location.pathname} ${field.form.id} ${field.name}`;

// Returns a function that puts the drafts into the fields that are there now, and says whether it changed any.
export function keepDrafts(selector) {
  document.addEventListener("input", ({ target }) => {
    if (!target.matches(selector)) return;
    // The whole form, as typing in one field may fill in another.
    for (const field of target.form.querySelectorAll(selector)) {
      if (field.type === "radio" && !field.checked) continue;
      const isDraft = field.type === "radio" ? !field.defaultChecked : field.value !== field.defaultValue;
      if (isDraft) sessionStorage.setItem(keyOf(field), field.value);
      else sessionStorage.removeItem(keyOf(field));
    }
  });
  return () => {
    let restored = false;
    for (const field of document.querySelectorAll(selector)) {
      const draft = sessionStorage.getItem(keyOf(field));
      if (draft === null) continue;
      if (field.type === "radio") field.checked = field.value === draft;
      else if (field.value === field.defaultValue) field.value = draft;
      restored = true;
    }
    return restored;
  };
}
