// The conversation on the screen is in the page's address, so a reload finds it. The tab also remembers it:
// a tool's page, and every other that leads back here, knows only the session's plain address.

const shown = () => document.getElementById("after").value;
const socket = new URL(document.getElementById("transcript").getAttribute("hx-ws:connect"), location);
const newest = Number(socket.searchParams.get("newest"));
const KEY = `${socket.pathname}conversation`;

function addressOf(run) {
  const url = new URL(location);
  url.searchParams.delete(run ? "new" : "run");
  url.searchParams.set(run ? "run" : "new", run || "1");
  return url;
}

export function keepAddress() {
  // A session without runs has only one conversation.
  if (!shown() && !newest) return;
  sessionStorage.setItem(KEY, shown());
  history.replaceState(history.state, "", addressOf(shown()));
}

function isReturning() {
  const asked = new URLSearchParams(location.search);
  const from = document.referrer && new URL(document.referrer);
  if (asked.has("run") || asked.has("new") || from.origin !== location.origin) return false;
  // The list of sessions describes the latest conversation, so that is what it opens.
  return from.pathname !== "/sessions/";
}

const left = sessionStorage.getItem(KEY) ?? shown();
if (left !== shown() && newest && isReturning()) {
  document.body.hidden = true;
  location.replace(addressOf(left));
} else {
  keepAddress();
}
