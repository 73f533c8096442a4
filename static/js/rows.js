// A new field or case is put on the page at once, so that typing can go on before the server has heard of it.

import { byId } from "./page.js";

const depthOf = (row) => Number(row.dataset.depth);
let lastNumber = Date.now();

function renamed(element, id) {
  const old = element.id;
  for (const part of [element, ...element.querySelectorAll("*")]) {
    for (const name of ["id", "name", "data-action"]) {
      if (part.hasAttribute(name)) part.setAttribute(name, part.getAttribute(name).replace(old, id));
    }
  }
  return element;
}

const blank = (kind) => byId(`blank-${kind}`).content.firstElementChild.cloneNode(true);

// What the original shows counts as drawn, not as typed, in its copy.
function copyOf(row) {
  const copy = row.cloneNode(true);
  for (const field of copy.querySelectorAll("[name]")) {
    const original = byId(field.id);
    delete field.dataset.sticky;
    if (field.options) for (const option of field.options) option.defaultSelected = option.value === original.value;
    else if (field.type === "checkbox") field.defaultChecked = original.checked;
    else field.defaultValue = original.value;
  }
  return copy;
}

function rowAfterChildren(row) {
  let next = row.nextElementSibling;
  while (next && depthOf(next) > depthOf(row)) next = next.nextElementSibling;
  return next;
}

// `row` is null for the buttons under the list.
export function insertRow(action, row) {
  const list = document.querySelector(".field-rows");
  let made;
  if (action === "duplicate") made = copyOf(row);
  else {
    made = blank(action === "add_definition" ? "definition" : row?.dataset.holds ?? "property");
    made.dataset.depth = row ? depthOf(row) + 1 : 0;
  }
  const next = row ? rowAfterChildren(row) : action === "add" ? list.querySelector(".definition") : null;
  return list.insertBefore(renamed(made, `f-n${(lastNumber += 1)}`), next);
}

export function insertCase() {
  const cases = byId("cases");
  const argument = cases.lastElementChild?.querySelector("input").value ?? cases.dataset.argument;
  const made = cases.appendChild(renamed(blank("case"), `case${(lastNumber += 1)}`));
  byId(`${made.id}-argument`).value = argument;
  byId(`${made.id}-result`).value = byId("mock").value;
  return made;
}
