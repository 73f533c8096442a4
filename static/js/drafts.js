// What is typed but is no part of the session, such as a result that is not sent yet, outlasts a reload of its tab.

const keyOf = (field) => `draft ${field.form.dataset.url ?? location.pathname} ${field.form.id} ${field.name}`;

const isTicked = (field) => ["radio", "checkbox"].includes(field.type);

function isChanged(field) {
  if (isTicked(field)) return field.checked !== field.defaultChecked;
  if (!field.options) return field.value !== field.defaultValue;
  return field.selectedIndex !== Math.max(0, [...field.options].findIndex((option) => option.defaultSelected));
}

// Returns a function that puts the drafts into the fields that are there now, and says whether it changed any.
export function keepDrafts(selector) {
  document.addEventListener("input", ({ target }) => {
    if (!target.matches(selector)) return;
    // The whole form, as typing in one field may fill in another.
    for (const field of target.form.querySelectorAll(selector)) {
      if (field.type === "radio" && !field.checked) continue;
      if (isChanged(field)) sessionStorage.setItem(keyOf(field), field.value);
      else sessionStorage.removeItem(keyOf(field));
    }
  });
  return () => {
    let restored = false;
    for (const field of document.querySelectorAll(selector)) {
      const draft = sessionStorage.getItem(keyOf(field));
      if (draft === null) continue;
      if (field.type === "radio") field.checked = field.value === draft;
      else if (field.type === "checkbox") field.checked = !field.defaultChecked;
      else if (!isChanged(field)) field.value = draft;
      restored = true;
    }
    return restored;
  };
}
