// Asks before leaving a page on which something is typed and not yet added.

addEventListener("beforeunload", (event) => {
  const boxes = document.querySelectorAll("[data-unsaved] :is(textarea, input:not([type]), input[type=text])");
  if ([...boxes].some((box) => box.value !== box.defaultValue)) event.preventDefault();
});
