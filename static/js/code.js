// Puts CodeMirror over a textarea, which stays the field that is saved.

import * as cm from "/static/vendor/codemirror.js";

const sheet = Object.assign(document.createElement("link"), { rel: "stylesheet", href: "/static/css/code.css" });
await new Promise((done) => document.head.append(Object.assign(sheet, { onload: done, onerror: done })));

const fromServer = cm.Annotation.define();
const languages = { json: [cm.jsonLanguage, cm.lintGutter()], python: [cm.pythonLanguage, cm.indentUnit.of("    ")] };

// Left to the browser, text that is put in whole takes seconds for each thousand lines, and
// text that replaces a selection is given an inline style, which the page's policy refuses.
const insertsWhole = cm.EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== "insertText" || !data || (data.length === 1 && getSelection().isCollapsed)) return false;
    // The editor hears of a new selection a moment later than the browser.
    const range = getSelection().getRangeAt(0);
    const [from, to] = [view.posAtDOM(range.startContainer, range.startOffset), view.posAtDOM(range.endContainer, range.endOffset)];
    const insert = view.state.toText(data);
    view.dispatch({ changes: { from, to, insert }, selection: { anchor: from + insert.length }, scrollIntoView: true, userEvent: "input.type" });
    return true;
  },
});

export class CodeView {
  constructor(box) {
    this.box = box;
    this.view = new cm.EditorView({
      doc: this.textarea.value,
      parent: box.lastElementChild,
      extensions: [
        languages[box.dataset.language],
        insertsWhole,
        cm.lineNumbers(),
        cm.history(),
        cm.bracketMatching(),
        cm.indentOnInput(),
        cm.syntaxHighlighting(cm.classHighlighter),
        // Tab is left to move the focus. Ctrl+] and Ctrl+[ indent.
        cm.keymap.of([...cm.defaultKeymap, ...cm.historyKeymap]),
        cm.EditorView.lineWrapping,
        cm.EditorView.cspNonce.of(document.querySelector("meta[name=csp-nonce]").content),
        cm.EditorView.contentAttributes.of({ "aria-label": this.textarea.getAttribute("aria-label"), tabindex: "0" }),
        cm.EditorView.updateListener.of((update) => this.#changed(update)),
      ],
    });
    if (document.activeElement === this.textarea || (this.textarea.autofocus && document.activeElement === document.body)) this.view.focus();
    this.#showMarks();
  }

  // The server may replace the field.
  get textarea() {
    return this.box.querySelector("textarea");
  }

  #changed({ docChanged, transactions, state }) {
    if (!docChanged || transactions.every((transaction) => transaction.annotation(fromServer))) return;
    this.textarea.value = state.doc.toString();
    this.textarea.dispatchEvent(new Event("input", { bubbles: true }));
  }

  // Takes the server's text, unless there has been typing since `sent` was sent.
  catchUp(sent) {
    const [mine, theirs] = [this.view.state.doc.toString(), this.textarea.defaultValue];
    if (mine !== sent) {
      this.textarea.value = mine;
      return;
    }
    this.textarea.value = theirs;
    this.showField();
    this.#showMarks();
  }

  // For a field that was changed other than by typing.
  showField() {
    const [mine, theirs] = [this.view.state.doc.toString(), this.textarea.value];
    const annotations = [fromServer.of(true), cm.isolateHistory.of("full")];
    if (mine !== theirs) this.view.dispatch({ changes: smallestChange(mine, theirs), annotations });
  }

  #showMarks() {
    const items = document.getElementById(`marks-${this.textarea.name}`)?.children ?? [];
    this.mark([...items].map((item) => ({ ...item.dataset, message: item.lastElementChild.textContent })));
  }

  mark(marks) {
    const diagnostics = marks.map(({ severity, message, ...place }) => ({ ...this.#within(place), severity, message }));
    this.view.dispatch(cm.setDiagnostics(this.view.state, diagnostics));
  }

  #within({ from, to }) {
    const { length } = this.view.state.doc;
    return { from: Math.min(from, length), to: Math.min(to, length) };
  }

  select(place) {
    const { from, to } = this.#within(place);
    this.view.dispatch({ selection: { anchor: from, head: to }, effects: cm.EditorView.scrollIntoView(from, { yMargin: 80 }) });
    this.view.focus();
  }

  goTo = (item) => this.select(item.dataset);
  focus = () => this.view.focus();
  destroy = () => this.view.destroy();
  undo = () => cm.undo(this.view);
  redo = () => cm.redo(this.view);
}

// Replacing everything would lose the scroll position.
function smallestChange(before, after) {
  const most = Math.min(before.length, after.length);
  let start = 0;
  let end = 0;
  while (start < most && before[start] === after[start]) start += 1;
  while (end < most - start && before.at(-1 - end) === after.at(-1 - end)) end += 1;
  return { from: start, to: before.length - end, insert: after.slice(start, after.length - end) };
}
