// What every page needs: notices for failed requests, and Enter to send.

import "./copying.js";
import "./focus.js";

export const byId = (id) => document.getElementById(id);

const notice = byId("notice");
let noticeTimer;
let failedAction;

export function tell(text) {
  notice.textContent = text;
  clearTimeout(noticeTimer);
  if (text) noticeTimer = setTimeout(() => tell(""), 10000);
}

notice.addEventListener("click", () => tell(""));

document.addEventListener("htmx:after:request", (event) => {
  const { request, response, text } = event.detail.ctx;
  if (response.status < 400 || response.status === 409) {
    // A complaint is over once the same thing has worked.
    if (notice.textContent === notice.dataset.offline || request.action === failedAction) tell("");
    return;
  }
  failedAction = request.action;
  const plain = response.headers.get("Content-Type")?.startsWith("text/plain");
  tell(plain ? text : response.status === 404 ? notice.dataset.gone : notice.dataset.failed);
  event.preventDefault();
});

// Choosing the same file again, after fixing it, must count as a change.
document.addEventListener("htmx:finally:request", ({ target }) => target.querySelector?.("[type=file][name]") && target.reset?.());

document.addEventListener("htmx:error", (event) => {
  if (event.detail.ctx && !event.detail.ctx.response) tell(notice.dataset.offline);
});

document.addEventListener("keydown", (event) => {
  // Safari ends a composition before its Enter arrives, and marks that key with code 229.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  // In the tool editor, Ctrl+Enter on the sample tries the tool.
  if (event.target.id === "sample") return;
  const anywhere = event.ctrlKey || event.metaKey;
  let form = event.target.closest("form[data-enter-submits]");
  if (!anywhere && event.target.id !== "message") return;
  form ??= byId("composer");
  if (!form) return;
  event.preventDefault();
  const button = form.querySelector("button.primary");
  if (button.disabled) tell(button.title);
  button.click();
});

// A page that comes back from the browser's memory may show what has since changed.
addEventListener("pageshow", (event) => event.persisted && location.reload());
