// Attach images and files to a field: choose, paste or drop them. Each is uploaded once, and the server draws the list.

import { tell } from "./page.js";

const notice = document.getElementById("notice");
// For each control, the requests that it has under way, in order.
const queues = new Map();

function headers() {
  return JSON.parse(document.body.getAttribute("hx-headers:inherited"));
}

async function exchange(control, values) {
  const body = new FormData();
  for (const [name, value] of Object.entries(values ?? {})) body.set(name, value);
  body.set("tab", control.closest("#tool-editor")?.querySelector("[name=tab]").value ?? "");
  const response = await fetch(control.dataset.attach, values && { method: "POST", headers: headers(), body }).catch(() => null);
  if (response?.ok && !response.redirected) {
    control.querySelector(".attachments").innerHTML = await response.text();
    return true;
  }
  const plain = response?.headers.get("Content-Type")?.startsWith("text/plain");
  tell(plain ? await response.text() : notice.dataset[response ? "failed" : "offline"]);
  return false;
}

function change(control, changes) {
  const status = control.querySelector("[role=status]");
  status.textContent = changes[0]?.file ? status.dataset.busy : "";
  const queue = (queues.get(control) ?? Promise.resolve(true)).then(async (worked) => {
    for (const values of changes) worked = (await exchange(control, values)) && worked;
    if (queues.get(control) === queue) {
      queues.delete(control);
      status.textContent = "";
      if (changes[0] && control.closest("form.editing")) control.closest("form").dataset.changed = "";
      // A save then brings the rest of the page up to date, as it does after typing.
      if (changes[0] && control.closest("[data-saved]")) control.querySelector("[name=attached]").dispatchEvent(new Event("input", { bubbles: true }));
    }
    return worked;
  });
  queues.set(control, queue);
}

const upload = (control, files) => change(control, [...files].map((file) => ({ file })));

// In a form, the control that is nearest to where something was pasted or dropped. Elsewhere, the message box's.
function controlNear(target) {
  for (let around = target; around?.querySelectorAll; around = around.parentElement) {
    const found = around.querySelectorAll("[data-attach]");
    if (found.length) return around.closest("form") ? found[0] : document.querySelector("#composer [data-attach]") ?? found[0];
  }
}

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-attach] [type=file]") || !target.files.length) return;
  upload(target.closest("[data-attach]"), target.files);
  target.value = "";
});

document.addEventListener("paste", (event) => {
  const { files, types } = event.clipboardData;
  // Cells copied from a spreadsheet come with a picture of themselves, and it is the text that is meant.
  if (!files.length || (types.includes("text/plain") && types.includes("text/html"))) return;
  const control = controlNear(event.target);
  if (!control) return;
  event.preventDefault();
  upload(control, files);
});

for (const type of ["dragover", "drop"]) {
  document.addEventListener(type, (event) => {
    const control = event.dataTransfer.types.includes("Files") && controlNear(event.target);
    if (!control) return;
    event.preventDefault();
    if (type === "drop" && event.dataTransfer.files.length) upload(control, event.dataTransfer.files);
  });
}

document.addEventListener("click", ({ target }) => {
  if (!target.dataset.detach) return;
  const control = target.closest("[data-attach]");
  control.querySelector("[type=file]").focus();
  change(control, [{ remove: target.dataset.detach }]);
});

// A form waits for its uploads, and is not sent if one of them was refused.
document.addEventListener("click", async (event) => {
  const button = event.target.closest("form button:is(:not([type=button]), [hx-post]):not(#stop)");
  const waits = [...queues].filter(([control]) => button?.form.contains(control));
  if (!waits.length) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  if ((await Promise.all(waits.map(([, queue]) => queue))).every(Boolean)) button.click();
}, true);

// What was sent is no longer attached.
document.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
  const control = ctx.sourceElement.closest("#composer")?.querySelector("[data-attach]:has(.attachment)");
  if (control && ctx.response.headers.has("HX-Replace-Url")) change(control, [undefined]);
});

customElements.define(
  "attach-control",
  class extends HTMLElement {
    // A form in the conversation is drawn without asking the database what is attached to it.
    connectedCallback() {
      if (!("unloaded" in this.dataset)) return;
      delete this.dataset.unloaded;
      queueMicrotask(() => change(this, [undefined]));
    }
  },
);
