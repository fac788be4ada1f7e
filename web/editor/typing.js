// Typing as in a word processor: Enter makes a paragraph, and a typed character shows as typed.

import { Prec } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { around, isInCode } from "./commands.js";

/** @typedef {import("@codemirror/view").Command} Command */

/** @type {(view: EditorView, text: string) => true} */
function type(view, text) {
  view.dispatch(view.state.replaceSelection(text), { userEvent: "input", scrollIntoView: true });
  return true;
}

/** @type {Command} */
function endParagraph(view) {
  const { doc, selection } = view.state;
  const line = doc.lineAt(selection.main.from);
  if (isInCode(view) || around(view, "HTMLBlock") || line.text.startsWith("|")) return false;
  if (/^(>|[-*+]|\d+[.)]) *$/.test(line.text)) {
    // An empty item or quoted line leaves its block.
    const quoted = doc.sliceString(Math.max(line.from - 4, 0), line.from).match(/(?<=\n)> ?\n$/)?.[0] ?? "";
    const from = line.from - quoted.length;
    view.dispatch({ changes: { from, to: line.to, insert: "\n" }, selection: { anchor: from + 1 }, scrollIntoView: true });
    return true;
  }
  if (/^>[^-*+\d]/.test(line.text) && !around(view, "ListItem")) return type(view, "\n>\n> ");
  if (around(view, "ListItem") || around(view, "Blockquote")) return false;
  if (line.text.trim()) return type(view, "\n\n");
  return (line.number > 1 && !doc.line(line.number - 1).text) || type(view, "\n");
}

export const typing = [
  Prec.high(keymap.of([{ key: "Enter", run: endParagraph, shift: (view) => !isInCode(view) && type(view, "  \n") }])),
  EditorView.inputHandler.of((view, _from, _to, text) => text === "<" && !view.composing && !isInCode(view) && !around(view, "HTMLBlock") && type(view, "\\<")),
];
