// What the toolbar's buttons and their keys do.

import { syntaxTree } from "@codemirror/language";

/** @typedef {import("@codemirror/view").EditorView} EditorView */
/** @typedef {import("@codemirror/view").Command} Command */

/** What any kind of line begins with. */
const LINE_MARK = /^(\s*)(#{1,6} |[-*+] |\d+[.)] |> ?)?/;

/**
 * The node of this name that the selection is in.
 * @param {EditorView} view
 * @param {string} name
 */
export function around({ state }, name) {
  const { from, to } = state.selection.main;
  for (const side of /** @type {const} */ ([1, -1])) {
    /** @type {import("@lezer/common").SyntaxNode | null} */
    let node = syntaxTree(state).resolveInner(from, side);
    for (; node; node = node.parent) if (node.name === name && node.to >= to) return node;
  }
}

/** @type {(name: string, mark: string) => Command} */
const span = (name, mark) => (view) => {
  const [{ state }, node] = [view, around(view, name)];
  const { from, to, empty } = state.selection.main;
  if (node?.firstChild && node.lastChild) {
    // At the end of what was just typed, the key steps out, as in a word processor.
    if (empty && from === node.lastChild.from) view.dispatch({ selection: { anchor: node.to } });
    else view.dispatch({ changes: [node.firstChild, node.lastChild].map(({ from, to }) => ({ from, to })) });
  } else if (empty) {
    const isEmptyPair = state.sliceDoc(Math.max(from - mark.length, 0), to + mark.length) === mark + mark;
    if (isEmptyPair) view.dispatch({ changes: { from: from - mark.length, to: to + mark.length } });
    else view.dispatch({ changes: { from, insert: mark + mark }, selection: { anchor: from + mark.length } });
  } else {
    // A mark counts only next to a word, and within one line.
    const changes = [...state.sliceDoc(from, to).matchAll(/\S(?:.*\S)?/g)].flatMap(({ 0: words, index }) => {
      const line = state.doc.lineAt(from + index);
      const start = Math.max(from + index, line.from + (LINE_MARK.exec(line.text)?.[0].length ?? 0));
      return start < from + index + words.length ? [start, from + index + words.length].map((at) => ({ from: at, insert: mark })) : [];
    });
    view.dispatch({ changes });
  }
  return true;
};

/** @type {(isOwn: RegExp, mark: (index: number) => string) => Command} */
const lines = (isOwn, mark) => (view) => {
  const { doc, selection } = view.state;
  const [first, last] = [selection.main.from, selection.main.to].map((at) => doc.lineAt(at).number);
  const all = Array.from({ length: last - first + 1 }, (_, index) => doc.line(first + index)).filter(({ text }) => first === last || text.trim());
  const isSet = all.every(({ text }) => isOwn.test(text.trimStart()));
  const changes = view.state.changes(
    all.map(({ from, text }, index) => {
      const [whole, indent] = LINE_MARK.exec(text) ?? ["", ""];
      return { from: from + indent.length, to: from + whole.length, insert: isSet ? "" : mark(index) };
    }),
  );
  view.dispatch({ changes, selection: selection.map(changes, 1) });
  return true;
};

/** @type {Command} */
function link(view) {
  const dialog = /** @type {HTMLDialogElement} */ (document.querySelector("#link"));
  const [[target], [insert, cancel]] = [dialog.querySelectorAll("input"), dialog.querySelectorAll(".actions button")];
  const [node, { state }] = [around(view, "Link"), view];
  const [marks, url] = [node?.getChildren("LinkMark") ?? [], node?.getChild("URL")];
  const { from, to } = url && node ? node : state.selection.main;
  const words = url ? state.sliceDoc(marks[0].to, marks[1].from) : state.sliceDoc(from, to);
  const listening = new AbortController();
  const until = { signal: listening.signal };
  let title = "";
  const write = () => {
    const typed = target.value.trim();
    const address = (/^[\w-]+(\.[\w-]+)+(\/|$)/.test(typed) ? `https://${typed}` : typed).replace(/[ ()<>]/g, (own) => `%${own.charCodeAt(0).toString(16)}`);
    // Words are a search that is not finished, and no address.
    if (typed && !/^([a-z][\w+.-]*:|[/#.])/i.test(address)) return /** @type {HTMLElement | null} */ (dialog.querySelector(".suggestions button"))?.focus();
    const text = address ? `[${words || (title || typed).replace(/[\\[\]*_`<]/g, "\\$&")}](${address})` : words;
    dialog.close();
    view.dispatch({ changes: url && address ? { from: url.from, to: url.to, insert: address } : { from, to, insert: text }, ...(!url && { selection: { anchor: from + text.length } }) });
  };
  target.value = url ? state.sliceDoc(url.from, url.to) : "";
  target.addEventListener("input", (event) => (title = /** @type {CustomEvent} */ (event).detail || ""), until);
  target.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && (event.preventDefault(), write()), until);
  insert.addEventListener("click", write, until);
  cancel.addEventListener("click", () => dialog.close(), until);
  dialog.addEventListener("close", () => (listening.abort(), view.focus()), until);
  dialog.showModal();
  return true;
}

/** @type {Record<string, Command>} */
export const commands = {
  bold: span("StrongEmphasis", "**"),
  italic: span("Emphasis", "*"),
  code: span("InlineCode", "`"),
  heading: lines(/^## /, () => "## "),
  subheading: lines(/^### /, () => "### "),
  bullets: lines(/^[-*+] /, () => "- "),
  numbers: lines(/^\d+[.)] /, (index) => `${index + 1}. `),
  quote: lines(/^>/, () => "> "),
  link,
};

export const KEYS = {
  bold: "Mod-b",
  italic: "Mod-i",
  code: "Mod-e",
  link: "Mod-k",
  heading: "Mod-Alt-2",
  subheading: "Mod-Alt-3",
  numbers: "Mod-Shift-7",
  bullets: "Mod-Shift-8",
  quote: "Mod-Shift-9",
};
