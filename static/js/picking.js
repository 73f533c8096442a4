// The box that picks all of an MCP server's tools.

document.addEventListener("change", ({ target }) => {
  const all = document.getElementById("pick-all");
  const boxes = [...document.getElementsByName("picked")];
  if (target === all) for (const box of boxes) box.checked = all.checked;
  else if (boxes.includes(target)) all.checked = boxes.every((box) => box.checked);
});
