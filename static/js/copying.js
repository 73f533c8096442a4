// Copy buttons.

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy], [data-copy-side]");
  if (!button) return;
  const source = button.dataset.copy ? document.querySelector(button.dataset.copy) : button;
  const { copy, copyFrom } = button.dataset;
  const text = copyFrom ? await fetched(copyFrom) : copy ? (source.value ?? source.textContent) : await sideOf(button);
  if (text === null) return;
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // That clipboard is only open to pages on HTTPS or localhost. If this fails too, the text stays selected.
    if (!copyBySelecting(source, text)) return;
    button.focus();
  }
  const label = (button.label ??= [...button.childNodes]);
  button.textContent = button.dataset.copied;
  setTimeout(() => button.replaceChildren(...label), 1500);
});

async function fetched(url) {
  const reply = await fetch(url);
  return reply.ok ? reply.text() : null;
}

// One side of Both formats. If only a part of it is drawn, the server has the whole.
async function sideOf(button) {
  const { copySide } = button.dataset;
  const twin = button.closest(".twin");
  const [wire, after] = ["wire", "after"].map((id) => document.getElementById(id));
  if (twin.querySelector(".gap") && wire?.dataset.url) {
    return fetched(`${wire.dataset.url}?${wire.querySelector("[data-query]").dataset.query}&after=${after?.value ?? ""}&side=${copySide}&raw`);
  }
  const lines = twin.querySelectorAll(`pre.${copySide} > [class^=in]`);
  return [...lines].map((line) => "  ".repeat(line.className.match(/\d+/)[0]) + line.textContent).join("\n");
}

function copyBySelecting(source, text) {
  if (source.select) source.select();
  else getSelection().selectAllChildren(source);
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return copied;
}
