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

/** @param {EditorView} view */
export const isInCode = (view) => ["FencedCode", "CodeBlock", "InlineCode"].some((name) => around(view, name));

/** @type {(name: string, mark: string) => Command} */
const span = (name, mark) => (view) => {
  const [{ state }, node] = [view, around(view, name)];
  const { from, to, empty } = state.selection.main;
  const line = state.doc.lineAt(from);
  const [before, after] = [state.sliceDoc(line.from, from), state.sliceDoc(to, state.doc.lineAt(to).to)];
  const [spaces, ahead] = [before.length - before.trimEnd().length, after.length - after.replace(/^[*`]+/, "").length];
  // Two stars are bold's, and a third is italic's.
  const endsHere = empty && after.startsWith(mark) && (mark !== "*" || ahead % 2 === 1);
  if (endsHere && !node && before.endsWith(after.slice(0, ahead))) {
    view.dispatch({ changes: { from: from - mark.length, to: to + mark.length } });
  } else if (endsHere && (node ? from > node.from : before.split(mark).length % 2 === 0)) {
    // At the end of what was just typed, the key steps out, as in a word processor. A last space goes outside.
    const moved = spaces > 0 ? ahead : 0;
    const changes = [{ from: from - spaces, insert: after.slice(0, moved) }, { from, to: from + moved }];
    view.dispatch({ changes, selection: { anchor: from + (moved || mark.length) } });
  } else if (node?.firstChild && node.lastChild) {
    // What is not selected keeps its marks.
    const [left, right] = empty ? ["", ""] : [state.sliceDoc(node.firstChild.to, Math.max(from, node.firstChild.to)), state.sliceDoc(Math.min(to, node.lastChild.from), node.lastChild.from)];
    const own = state.sliceDoc(node.firstChild.from, node.firstChild.to);
    const closing = /[^\s*]/.test(left) ? { from: node.firstChild.to + left.trimEnd().length, insert: own } : { from: node.firstChild.from, to: node.firstChild.to };
    const opening = /[^\s*]/.test(right) ? { from: node.lastChild.from - right.trimStart().length, insert: own } : { from: node.lastChild.from, to: node.lastChild.to };
    view.dispatch({ changes: [closing, opening] });
  } else if (empty) {
    view.dispatch({ changes: { from, insert: mark + mark }, selection: { anchor: from + mark.length } });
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
  const { from, to: end } = url && node ? node : state.selection.main;
  // A link ends with its paragraph.
  const to = from + state.sliceDoc(from, end).split(/\n\s*\n/)[0].length;
  const words = url ? state.sliceDoc(marks[0].to, marks[1].from) : state.sliceDoc(from, to);
  const listening = new AbortController();
  const until = { signal: listening.signal };
  let title = "";
  const write = () => {
    const typed = target.value.trim();
    const scheme = /^[^\s:/@]+@[^\s/]+\.[^\s/]+$/.test(typed) ? "mailto:" : /^[\p{L}\d-]+(\.[\p{L}\d-]+)+([/?#]|:\d|$)/u.test(typed) ? "https://" : "";
    const address = (scheme + typed).replace(/[ ()<>]/g, (own) => `%${own.charCodeAt(0).toString(16)}`);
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
