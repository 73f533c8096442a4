// What was pasted outlasts a reload. Coming to the page anew, as after adding a tool, starts with an empty box.

import { keepDrafts } from "./drafts.js";

const restore = keepDrafts("#paste");

addEventListener("load", () => {
  const isNew = performance.getEntriesByType("navigation")[0].type === "navigate";
  if (!isNew && restore()) document.getElementById("paste").dispatchEvent(new Event("input", { bubbles: true }));
});
