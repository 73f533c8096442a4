// Another provider has other models, so each keeps the one that was last named for it in this tab.

import { byId } from "./page.js";

const keyOf = (provider) => `model ${location.pathname} ${provider}`;
// The list may have moved on several times since the server last drew it.
let provider = byId("provider").value;
// A model that was named with no real provider chosen, as in a pasted request, is meant for the one to come.
let carried = "";

// On the pane, so that it comes before the save.
byId("setup").addEventListener("input", ({ target: list }) => {
  if (list.id !== "provider") return;
  const model = byId("model");
  const left = [...list.options].find((option) => option.value === provider);
  const hadNone = provider === "simulator" || left?.dataset.model === undefined;
  if (hadNone) carried = model.value === "simulator" ? "" : model.value;
  if (hadNone || model.value !== carried) sessionStorage.setItem(keyOf(provider), model.value);
  provider = list.value;
  model.value = sessionStorage.getItem(keyOf(provider)) || (provider !== "simulator" && carried) || (list.selectedOptions[0].dataset.model ?? "");
});

// Another tab may have chosen one too.
document.addEventListener("saved", () => (provider = byId("provider").value));
