// Keeps the keyboard's place when the focused control is replaced, disabled or hidden.

let held;
let ancestors = [];
let byKeyboard = false;

const takesFocus = (element) => element.isConnected && element.matches(":is(a[href], button, input, select, textarea, summary, [tabindex]):not(:disabled)") && element.checkVisibility();

function redrawn(within) {
  if (held.id) return document.getElementById(held.id);
  if (!held.matches("a, button")) return null;
  const alike = [...within.querySelectorAll(held.tagName)].filter((other) => other.textContent === held.textContent && other.ariaLabel === held.ariaLabel);
  return alike.length === 1 ? alike[0] : null;
}

function keepPlace() {
  if (!held || takesFocus(held) || ![held, document.body].includes(document.activeElement)) return;
  const within = ancestors.find((ancestor) => ancestor.checkVisibility());
  if (!within) return;
  // After a tap, focusing a text box would bring up the on-screen keyboard.
  const named = byKeyboard && document.getElementById(within.dataset.focusFallsTo);
  const heir = [redrawn(within), named].find((element) => element && takesFocus(element)) ?? within;
  if (!takesFocus(heir)) heir.tabIndex = -1;
  heir.focus({ preventScroll: true });
}

document.addEventListener("focusin", ({ target }) => {
  held = target;
  byKeyboard = target.matches(":focus-visible");
  ancestors = [];
  for (let element = target.parentElement; element && element !== document.body; element = element.parentElement) ancestors.push(element);
});

// A control that is being removed is still in the page when it loses the focus.
document.addEventListener("focusout", ({ target }) =>
  queueMicrotask(() => {
    if (held === target && document.activeElement !== target && takesFocus(target)) held = null;
  }),
);

new MutationObserver(keepPlace).observe(document.body, { subtree: true, childList: true, attributeFilter: ["disabled", "hidden", "tabindex"] });
