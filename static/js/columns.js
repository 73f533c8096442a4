// Columns that do not fit take the wire pane's room. It is folded only once, and the layout does not remember it.

const transcript = document.getElementById("transcript");
let folded = new URLSearchParams(location.search).has("round");

function makeRoom() {
  const columns = transcript.querySelector(".turn:last-child .columns");
  if (folded || !columns || columns.scrollWidth <= columns.clientWidth) return;
  folded = true;
  layout.apply({ "fold-wire": true });
}

makeRoom();
document.addEventListener("htmx:ws:after:message:incoming", ({ detail: { message: frame } }) => {
  if (frame.data.includes('hx-target="#controls"')) makeRoom();
});
