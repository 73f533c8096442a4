// The stream inspector, and the link between a call's card and its rows in the twin view.
// The server has already read the stream: each event comes with what it added to the reply.

const ROW_HEIGHT = 24;
// Laying out more than this on each step would make the scrubber stutter.
const SHOWN_CHARACTERS = 3000;

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

class StreamInspector extends HTMLElement {
  connectedCallback() {
    if (this.events) return;
    const find = (selector) => this.querySelector(selector);
    [this.range, this.list, this.play, this.search] = ["[type=range]", ".events", "[data-play]", "[type=search]"].map(find);

    this.range.addEventListener("input", () => this.pauseAt(this.range.valueAsNumber));
    this.play.addEventListener("click", () => (this.timer ? this.pauseAt(this.count) : this.replay()));
    this.list.addEventListener("scroll", () => this.drawList());
    this.list.addEventListener("click", ({ target }) => {
      const index = target.closest("[data-index]")?.dataset.index;
      if (index) this.pauseAt(Number(index) + 1);
    });
    this.list.addEventListener("keydown", (event) => {
      const next = { ArrowDown: this.listed.find((index) => index >= this.count), ArrowUp: this.listed.findLast((index) => index < this.count - 1) };
      if (!(event.key in next)) return;
      event.preventDefault();
      if (next[event.key] !== undefined) this.pauseAt(next[event.key] + 1);
    });
    this.search.addEventListener("input", () => {
      this.filter();
      this.list.scrollTop = 0;
      this.drawList();
    });
    this.readOn();
  }

  // Called again while a reply is arriving. A reader who has stepped back stays where they are.
  readOn() {
    const known = this.events?.length;
    Object.assign(this, JSON.parse(this.previousElementSibling.textContent), { searched: null });
    this.range.max = this.events.length;
    this.filter();
    this.drawList();
    if (this.count < known) this.show(this.count, false);
    else this.show(this.events.length, known < this.events.length);
  }

  filter() {
    const wanted = this.search.value.toLowerCase();
    if (wanted) this.searched ??= this.events.map(([, name, raw]) => `${name} ${raw}`.toLowerCase());
    this.listed = [...this.events.keys()].filter((index) => !wanted || this.searched[index].includes(wanted));
  }

  disconnectedCallback() {
    clearTimeout(this.timer);
  }

  pauseAt(count) {
    clearTimeout(this.timer);
    this.timer = null;
    this.play.textContent = this.play.dataset.label;
    this.show(count);
  }

  // Slow enough to follow, and never longer than about twenty seconds.
  replay() {
    const step = Math.ceil(this.events.length / 400);
    const pause = Math.max(50, Math.min(300, 8000 / this.events.length));
    const advance = (count) => {
      if (count >= this.events.length) return this.pauseAt(this.events.length);
      this.show(count);
      this.timer = setTimeout(advance, pause, count + step);
    };
    this.play.textContent = this.play.dataset.pause;
    advance(this.count >= this.events.length ? 0 : this.count);
  }

  show(count, follow = true) {
    this.range.value = this.count = count;
    const [ms, , raw = "", changes = []] = this.events[count - 1] ?? [];
    this.querySelector("output").textContent = `${count} / ${this.events.length}${ms == null ? "" : ` · ${Math.round(ms)} ms`}`;
    this.querySelector(".event-text").textContent = raw;
    this.drawAssembly(new Map(changes.map(([part, , text]) => [part, text.length])));
    const top = this.listed.findLastIndex((index) => index < count) * ROW_HEIGHT;
    const { scrollTop, clientHeight } = this.list;
    if (follow && (top < scrollTop || top > scrollTop + clientHeight - ROW_HEIGHT)) this.list.scrollTop = top - clientHeight / 2;
    this.drawList();
  }

  drawAssembly(added) {
    const texts = [];
    for (let index = 0; index < this.count; index++) {
      for (const [part, afresh, text] of this.events[index][3]) texts[part] = afresh ? text : texts[part] + text;
    }
    const boxes = texts.map((text, index) => {
      const cut = text.length - (added.get(index) ?? 0);
      const body = element("pre", cut > SHOWN_CHARACTERS ? `…${text.slice(cut - SHOWN_CHARACTERS, cut)}` : text.slice(0, cut));
      body.append(element("mark", text.slice(cut, cut + SHOWN_CHARACTERS)));
      const box = element("div", "", added.has(index) ? "growing" : "");
      box.append(element("strong", this.parts[index].title), element("code", this.parts[index].place, "muted"), body);
      return box;
    });
    const assembly = this.querySelector(".assembly");
    assembly.replaceChildren(...boxes);
    const growing = assembly.querySelector(".growing mark");
    if (growing) assembly.scrollTop = growing.offsetTop - assembly.clientHeight / 2;
  }

  // Only the rows in view exist.
  drawList() {
    const sheet = this.list.firstElementChild;
    const first = Math.floor(this.list.scrollTop / ROW_HEIGHT);
    sheet.style.height = `${this.listed.length * ROW_HEIGHT}px`;
    sheet.style.paddingTop = `${first * ROW_HEIGHT}px`;
    const rows = this.listed.slice(first, first + 24).map((index) => {
      const [ms, name, raw, changes] = this.events[index];
      const row = element("div", "", index === this.count - 1 ? "current" : "");
      row.dataset.index = index;
      const added = changes.map(([, , text]) => text).join("");
      row.append(element("span", ms == null ? index + 1 : `${Math.round(ms)} ms`), element("span", name.replace(/^response\./, "")), element("span", (added || raw).slice(0, 200), added ? "added" : ""));
      return row;
    });
    sheet.replaceChildren(...rows);
  }
}

customElements.define("stream-inspector", StreamInspector);

let lit;
const lightRows = () =>
  [...document.querySelectorAll(".twin-row")].filter((row) =>
    row.classList.toggle("lit", Boolean(lit?.dataset.call) && row.dataset.calls.split("\n").includes(lit.dataset.call)),
  );
function light({ target }) {
  const card = target.closest?.("[data-call]");
  if (card === lit) return;
  lit = card;
  const rows = lightRows();
  rows.at(-1)?.scrollIntoView({ block: "nearest" });
  rows[0]?.scrollIntoView({ block: "nearest" });
}
document.addEventListener("mouseover", light);
document.addEventListener("focusin", light);
// The pane may be drawn again while the pointer rests on a card.
document.addEventListener("htmx:after:swap", () => lit && lightRows());

// A long line of the twin view is folded until it is asked for.
document.addEventListener("click", ({ target: button }) => {
  if (!button.matches(".twin-row .long + button")) return;
  button.ariaExpanded = String(button.ariaExpanded !== "true");
  [button.textContent, button.dataset.other] = [button.dataset.other, button.textContent];
  if (button.ariaExpanded === "false") button.scrollIntoView({ block: "nearest" });
});
