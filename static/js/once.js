// Gives each action a token, by which the server does it once (apps/once).
//
// A control keeps its token until its answer has come or something is typed. After that, using it is a new action.

const DOUBLE_PRESS_MS = 500;
const actions = new WeakMap();
let typing = 0;
let lastEnter = null;

// crypto.randomUUID is missing on plain HTTP.
const newToken = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

function actionOf(control, button) {
  const meaning = `${typing} ${button?.name} ${button?.value} ${button?.getAttribute("formaction")}`;
  const known = actions.get(control);
  if (known?.meaning !== meaning || known.answered) actions.set(control, { meaning, token: newToken() });
  return actions.get(control);
}

addEventListener(
  "input",
  () => {
    typing += 1;
    lastEnter = null;
  },
  true,
);

addEventListener("submit", ({ target: form, submitter, defaultPrevented }) => {
  if (defaultPrevented || form.method !== "post") return;
  const field = form.elements.once ?? form.appendChild(Object.assign(document.createElement("input"), { type: "hidden", name: "once" }));
  field.value = actionOf(form, submitter).token;
});

document.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
  // What is sent as one types can be repeated without harm.
  if (ctx.request.method !== "POST" || !["click", "submit"].includes(ctx.sourceEvent?.type)) return;
  ctx.once = actionOf(ctx.sourceElement, ctx.request.submitter);
  ctx.request.headers["X-Once"] = ctx.once.token;
});

document.addEventListener("htmx:after:request", (event) => {
  const { once, response, hx } = event.detail.ctx;
  // A page that is being left can still be clicked.
  if (!once || hx.redirect || hx.refresh) return;
  if (once.answered && response.headers.has("X-Once")) event.preventDefault();
  once.answered = true;
  if (response.status >= 400) lastEnter = null;
});

// A quick answer puts another control under the pointer, such as the next row's ✕, which no token can tell
// from a wish to use it. So the second half of a double click or a double Enter is not an action at all.
function drop(event) {
  if (event.target.closest("[data-repeats]")) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

addEventListener("click", (event) => event.detail > 1 && event.target.closest("button") && drop(event), true);
addEventListener("pointerdown", () => (lastEnter = null), true);

addEventListener(
  "keydown",
  (event) => {
    const { key, target, timeStamp } = event;
    if (["Control", "Meta"].includes(key)) return;
    const acts = key === "Enter" && !event.shiftKey && !event.isComposing && event.keyCode !== 229 && (event.ctrlKey || event.metaKey || target.matches("button, input, #message"));
    const isSecond = lastEnter && (event.repeat || (lastEnter.target === target && timeStamp - lastEnter.timeStamp < DOUBLE_PRESS_MS));
    if (acts && isSecond) drop(event);
    else lastEnter = acts ? event : null;
  },
  true,
);
