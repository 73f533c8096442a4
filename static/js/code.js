// Puts CodeMirror over a textarea, which stays the field that is saved.

import * as cm from "/static/vendor/codemirror.js";

const fromServer = cm.Annotation.define();
const languages = { json: [cm.jsonLanguage, cm.lintGutter()], python: [cm.pythonLanguage, cm.indentUnit.of("    ")] };

export class CodeView {
  constructor(box) {
    this.textarea = box.querySelector("textarea");
    this.view = new cm.EditorView({
      doc: this.textarea.value,
      parent: box.lastElementChild,
      extensions: [
        languages[box.dataset.language],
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
    if (document.activeElement === this.textarea) this.view.focus();
    this.#showMarks();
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
    if (mine !== theirs) {
      const annotations = [fromServer.of(true), cm.isolateHistory.of("full")];
      this.view.dispatch({ changes: smallestChange(mine, theirs), annotations });
    }
    this.#showMarks();
  }

  #showMarks() {
    const items = document.getElementById(`marks-${this.textarea.name}`)?.children ?? [];
    const marks = [...items].map((item) => ({ ...this.#place(item), severity: item.dataset.severity, message: item.lastElementChild.textContent }));
    this.view.dispatch(cm.setDiagnostics(this.view.state, marks));
  }

  #place({ dataset }) {
    const { length } = this.view.state.doc;
    return { from: Math.min(dataset.from, length), to: Math.min(dataset.to, length) };
  }

  goTo(item) {
    const { from, to } = this.#place(item);
    this.view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
    this.view.focus();
  }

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
