// Puts the panes as they were left. This is a blocking script, so the page is never drawn in any other way.

window.layout = {
  KEY: "panes",
  read() {
    try {
      return JSON.parse(localStorage.getItem(this.KEY)) ?? {};
    } catch {
      return {};
    }
  },
  // `changes` has a width in pixels (null for the usual one) for a pane's name, and a flag for "fold-" and its name.
  apply(changes) {
    const root = document.documentElement;
    for (const [name, value] of Object.entries(changes)) {
      if (name.startsWith("fold-")) root.classList.toggle(name, value);
      else root.style.setProperty(`--${name}-width`, value ? `${value}px` : "");
    }
  },
  keep(changes) {
    this.apply(changes);
    localStorage.setItem(this.KEY, JSON.stringify({ ...this.read(), ...changes }));
  },
  // A tool or the instructions take the setup's place, and in all but the widest windows the wire pane's room.
  widen(subject) {
    const root = document.documentElement;
    const kept = this.read();
    if (subject) root.dataset.wide = subject;
    else delete root.dataset.wide;
    this.apply({ "fold-setup": !subject && Boolean(kept["fold-setup"]), "fold-wire": Boolean(kept["fold-wire"] || (subject && innerWidth < 1900)) });
  },
};

layout.apply(layout.read());
if (new URLSearchParams(location.search).has("tool")) layout.widen("tool");
