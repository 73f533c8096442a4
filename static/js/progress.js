// Shows how far the server is with a link, form or button that has data-heavy (apps/heavy).

const ASK_MS = 400;
// The end of a download cannot be seen from here, so the server's silence stands for it.
const MOST_SILENCES = 8;

const box = document.getElementById("progress");
const [label, bar] = [box.querySelector("span"), box.querySelector("progress")];
let current = null;

function show(progress) {
  box.hidden = !progress;
  if (!progress) return;
  if (label.textContent !== progress.what) label.textContent = progress.what;
  if (progress.total) bar.value = progress.done / progress.total;
  else bar.removeAttribute("value");
}

async function ask(path) {
  const response = await fetch(`${box.dataset.url}?${new URLSearchParams({ of: path })}`);
  return response.status === 200 ? response.json() : null;
}

// `atFirst` is shown until the server has news.
async function follow(url, request = null, atFirst = null) {
  const job = (current = { request });
  const path = new URL(url, location).pathname;
  show(null);
  for (let silences = 0; request || silences < MOST_SILENCES; ) {
    await new Promise((resolve) => setTimeout(resolve, ASK_MS));
    if (current !== job) return;
    const progress = await ask(path).catch(() => null);
    if (current !== job) return;
    silences = progress ? 0 : silences + 1;
    if (progress) atFirst = null;
    show(progress ?? atFirst);
  }
}

document.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
  if (ctx.sourceElement.matches("[data-heavy]")) ctx.request.timeout = 0;
});

document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
  if (!ctx.sourceElement.matches("[data-heavy]")) return;
  const isUpload = ctx.sourceElement.querySelector("[type=file]");
  follow(ctx.request.action, ctx, isUpload && { what: box.dataset.sending });
});

document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  if (current?.request === ctx) show((current = null));
});

addEventListener("click", ({ target, defaultPrevented }) => {
  const link = target.closest("a[data-heavy]");
  if (link && !defaultPrevented) follow(link.href);
});

addEventListener("submit", ({ target: form, defaultPrevented }) => {
  if (form.matches("[data-heavy]") && !defaultPrevented) follow(form.action);
});
