// In an offline file, each view of the wire pane is a template that was drawn in advance.

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-wire]");
  if (!link) return;
  event.preventDefault();
  const wanted = new URLSearchParams(link.search);
  wanted.delete("run");
  if (wanted.has("language")) wanted.set("round", wanted.get("round").replace(/\d+$/, "0"));
  const drawn = [...document.querySelectorAll("template")].find(({ dataset }) => dataset.address === String(wanted));
  const wire = document.getElementById("wire");
  if (!wire.checkVisibility()) location.hash = "pane-wire";
  if (drawn) wire.replaceChildren(document.importNode(drawn.content, true));
});
