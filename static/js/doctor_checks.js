// The doctor checks its form after a pause in typing. A verdict is shown only for the text that it was given on.

const PAUSE_MS = 200;

const byId = (id) => document.getElementById(id);
const form = byId("doctor");
let timer;
let latest;

form.addEventListener("input", () => {
  byId("findings").ariaBusy = "true";
  latest = null;
  clearTimeout(timer);
  timer = setTimeout(() => form.requestSubmit(), PAUSE_MS);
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
