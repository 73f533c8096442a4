// The doctor checks its form after a pause in typing. A verdict is shown only for the text that it was given on.

import { byId } from "./page.js";

const PAUSE_MS = 200;

const form = byId("doctor");
let timer;
let latest;

function checkSoon() {
  byId("findings").ariaBusy = "true";
  latest = null;
  clearTimeout(timer);
  timer = setTimeout(() => form.requestSubmit(), PAUSE_MS);
}

// Until then htmx has not taken the form over, though the box has the focus and may be pasted into.
document.addEventListener("DOMContentLoaded", () => {
  form.addEventListener("input", checkSoon);
  const typed = [...form.querySelectorAll("textarea")].find((box) => box.value !== box.defaultValue);
  typed?.dispatchEvent(new Event("input", { bubbles: true }));
});

// Convert and the repairs check the text too, so a check that is still due would only undo them.
document.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
  if (ctx.request.action !== form.getAttribute("hx-post")) return;
  clearTimeout(timer);
  latest = ctx;
});

document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  if (ctx !== latest) return;
  const findings = byId("findings");
  if (!ctx.response || (ctx.response.status >= 400 && findings.ariaBusy)) {
    findings.replaceChildren(byId("unchecked").content.cloneNode(true));
    byId("formats").replaceChildren();
  }
  findings.ariaBusy = null;
});
