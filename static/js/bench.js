// The workbench page: the message box, one-click repairs, editing the past, and other tabs' edits.

import { isSaved, saveWith, tab } from "./saving.js";
import { refreshWire, toEnd } from "./watching.js";

const byId = (id) => document.getElementById(id);
const [message, setup] = ["message", "setup"].map(byId);

const reloadSetup = () => htmx.ajax("GET", setup.dataset.url, { source: setup, values: { after: byId("after").value } });

document.addEventListener("saved", ({ detail: ctx }) => {
  if (!ctx.response.headers.has("HX-Replace-Url")) return refreshWire();
  toEnd();
  if (!ctx.request.body.get("again") && message.value === ctx.request.body.get("message")) message.value = "";
});

message.addEventListener("input", () => (message.form.elements.message_typed.value = "1"));

// Before the save is triggered: another provider has other models.
setup.addEventListener("input", ({ target }) => {
  if (target.id === "provider") byId("model").value = target.selectedOptions[0].dataset.model ?? "";
});

document.addEventListener("click", ({ target }) => {
  const { fix, addSentence, edit, cancel, reveal } = target.dataset;
  if (fix) saveWith({ fix });
  if (addSentence) {
    message.value = `${message.value} ${addSentence}`.trim();
    message.dispatchEvent(new Event("input", { bubbles: true }));
  }
  if (edit) htmx.ajax("GET", `/runs/${edit}`, { source: target, target: target.closest("[data-editable]"), swap: "beforeend" });
  if (cancel !== undefined) {
    const editable = target.closest("[data-editable]");
    target.form.remove();
    editable.querySelector("[data-edit]").focus();
  }
  if (reveal) {
    byId(reveal)?.closest("details")?.setAttribute("open", "");
    setTimeout(() => byId(reveal)?.focus());
  }
});

document.addEventListener("htmx:ws:after:message:incoming", ({ detail: { message: frame } }) => {
  const notice = frame.data.startsWith("{") && JSON.parse(frame.data);
  if (notice && notice.tab !== tab && notice.setup !== byId("base").value && isSaved()) reloadSetup();
});

document.addEventListener("settled", () => {
  // What the checks say depends on the conversation, and a fault chosen for one round is now spent.
  if (isSaved()) reloadSetup();
  else refreshWire();
  if (!message.value && document.activeElement.matches("body, #composer *")) {
    document.querySelector("#transcript form textarea")?.focus({ preventScroll: true });
  }
});
