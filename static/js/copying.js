// Copy buttons.

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const source = document.querySelector(button.dataset.copy);
  const text = source.value ?? source.textContent;
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // That clipboard is only open to pages on HTTPS or localhost. If this fails too, the text stays selected.
    if (!copyBySelecting(source, text)) return;
    button.focus();
  }
  const label = (button.dataset.label ??= button.textContent);
  button.textContent = button.dataset.copied;
  setTimeout(() => (button.textContent = label), 1500);
});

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
