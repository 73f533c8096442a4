// The workbench page: the message box, one-click repairs, and other tabs' edits.

import { keepAddress } from "./address.js";
import { followTool, reloadSetup, showSetup } from "./beside.js";
import { keepDrafts } from "./drafts.js";
import "./models.js";
import { byId } from "./page.js";
import { isSaved, saveWith, tab } from "./saving.js";
import "./unsaved.js";
import { refreshWire, showLastSent, showNextInstead, toEnd } from "./watching.js";
import "./writing.js";

const message = byId("message");

const typedHere = message.form.elements.message_typed;

function focusWaitingSlot() {
  if (message.value || !document.activeElement.matches("body, #composer *, [tabindex='-1']")) return;
  document.querySelector("#transcript .turn:last-child form textarea")?.focus({ preventScroll: true });
}

document.addEventListener("saved", ({ detail: ctx }) => {
  const sent = ctx.saves ? ctx.request.body.get("message") : null;
  // A draft is saved only while it is being typed, so an idle tab never puts back an old one.
  if (sent === message.value) typedHere.value = "";
  if (!ctx.response.headers.has("HX-Replace-Url")) return ctx.saves ? showNextInstead() : refreshWire();
  toEnd();
  showLastSent();
  if (!ctx.request.body.get("again") && message.value.startsWith(sent)) message.value = message.value.slice(sent.length);
  // A quick run may be waiting before this reply arrives.
  focusWaitingSlot();
});

document.addEventListener("tool-saved", showNextInstead);

// What is typed after Enter belongs to the next message, even if this one waits its turn to be sent.
document.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
  if (ctx.sourceElement.closest("#composer") && ctx.saves) ctx.vals.message = message.value;
});

message.addEventListener("input", () => (typedHere.value = "1"));

// Results, verdicts and played replies outlast a reload, or a look at the tool.
const restoreSlots = keepDrafts("#transcript form[id] :is(textarea, select, input:not([type=hidden], [type=file]))");
byId("transcript").addEventListener("input", ({ target }) => {
  const example = [...(target.list?.options ?? [])].find(({ value }) => value === target.value);
  if (example) target.nextElementSibling.value ||= example.dataset.arguments;
});
restoreSlots();

document.addEventListener("click", ({ target }) => {
  const { fix, addSentence, reveal } = target.dataset;
  if (fix) saveWith({ fix });
  if (addSentence) {
    message.value = `${message.value} ${addSentence}`.trim();
    message.dispatchEvent(new Event("input", { bubbles: true }));
  }
  if (reveal) {
    showSetup(() => {
      byId(reveal)?.closest("details")?.setAttribute("open", "");
      setTimeout(() => byId(reveal)?.focus());
    });
  }
});

document.addEventListener("htmx:ws:after:message:incoming", ({ detail: { message: frame } }) => {
  if (frame.data.includes('hx-target="#controls"')) keepAddress();
  const notice = frame.data.startsWith("{") && JSON.parse(frame.data);
  if (!notice) return;
  followTool(notice.tab);
  if (notice.tab === tab || notice.setup === byId("base").value) return;
  // The socket may tell of the tool editor's save before that save has been answered.
  setupIsStale ||= isSaved() || Boolean(byId("tool-editor"));
  reloadStaleSetup();
});

// The checks and the allowance depend on the runs. A quick run ends before its own request has been answered.
let setupIsStale = false;
function reloadStaleSetup() {
  if (!setupIsStale || !isSaved()) return;
  setupIsStale = false;
  reloadSetup();
}
document.addEventListener("htmx:finally:request", reloadStaleSetup);

document.addEventListener("settled", () => {
  restoreSlots();
  setupIsStale = true;
  reloadStaleSetup();
  if (setupIsStale) refreshWire();
  focusWaitingSlot();
});
