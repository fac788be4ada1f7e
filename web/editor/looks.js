// Makes Markdown look like what it means. Its marks show only where the caret is.

import { syntaxTree } from "@codemirror/language";
import { Decoration, ViewPlugin, WidgetType } from "@codemirror/view";

/** @typedef {import("@codemirror/view").EditorView} EditorView */
/** @typedef {import("@lezer/common").SyntaxNode} SyntaxNode */

/** @type {Record<string, string>} */
const SPANS = { Emphasis: "em", StrongEmphasis: "strong", Strikethrough: "s", InlineCode: "code" };
/** @type {Record<string, string>} */
const BLOCKS = { Blockquote: "md-quote", FencedCode: "md-code", CodeBlock: "md-code", Table: "md-code", HTMLBlock: "md-code", HorizontalRule: "md-rule" };

class Bullet extends WidgetType {
  eq = () => true;
  toDOM = () => Object.assign(document.createElement("span"), { className: "md-mark", textContent: "•" });
}

class Picture extends WidgetType {
  /** @param {{src: string, alt: string}} attributes */
  constructor(attributes) {
    super();
    this.attributes = attributes;
  }
  /** @param {Picture} other */
  eq = ({ attributes: { src, alt } }) => src === this.attributes.src && alt === this.attributes.alt;
  /** @param {EditorView} view */
  toDOM = (view) => Object.assign(document.createElement("img"), this.attributes, { className: "md-picture", onload: () => view.requestMeasure() });
  ignoreEvent = () => false;
}

/** @param {EditorView} view */
function decorate({ state, viewport, hasFocus }) {
  /** @type {import("@codemirror/state").Range<Decoration>[]} */
  const all = [];
  /** @param {{from: number, to: number}} range */
  const hasCaret = ({ from, to }) => hasFocus && state.selection.ranges.some((own) => own.from <= to && own.to >= from);
  /** @type {(from: number, to: number, widget?: WidgetType) => void} */
  const hide = (from, to, widget) => {
    // What the view decorates must not change the number of lines.
    if (from < to && to <= state.doc.lineAt(from).to) all.push(Decoration.replace({ widget }).range(from, to));
  };
  /** @type {(from: number, to: number, spec: object) => void} */
  const mark = (from, to, spec) => void (from < to && all.push(Decoration.mark(spec).range(from, to)));
  /** @type {(node: SyntaxNode, attributes: Record<string, string>) => void} */
  const markLines = ({ from, to }, attributes) => {
    for (let at = Math.max(from, viewport.from); at <= Math.min(to, viewport.to); at = state.doc.lineAt(at).to + 1) {
      all.push(Decoration.line({ attributes }).range(state.doc.lineAt(at).from));
    }
  };
  /** @type {(node: SyntaxNode, isShown: boolean, end?: number) => void} */
  const showOrHide = ({ from, to }, isShown, end = to) => (isShown ? mark(from, to, { class: "md-mark" }) : hide(from, end));

  /** @param {SyntaxNode} node */
  function link(node) {
    const [[open, close], url] = [node.getChildren("LinkMark"), node.getChild("URL")];
    if (!close || (!url && !node.getChild("LinkLabel"))) return;
    if (node.name === "Image" && url) {
      const picture = new Picture({ src: state.sliceDoc(url.from, url.to).replace(/^<|>$/g, ""), alt: state.sliceDoc(open.to, close.from) });
      if (hasCaret(node)) all.push(Decoration.widget({ widget: picture, side: 1 }).range(node.to));
      else hide(node.from, node.to, picture);
      return;
    }
    mark(open.to, close.from, { class: "md-link" });
    if (hasCaret(node) || open.to === close.from) return mark(close.from, node.to, { class: "md-mark", attributes: { dir: "ltr" } });
    hide(open.from, open.to);
    hide(close.from, node.to);
  }

  syntaxTree(state).iterate({
    ...viewport,
    enter({ node, name, from, to }) {
      const [level, parent] = [/Heading(\d)$/.exec(name)?.[1], node.parent ?? node];
      const isOnCaretLine = () => hasCaret(state.doc.lineAt(from));
      if (level) markLines(node, { class: `md-heading md-h${level}` });
      else if (name in BLOCKS) markLines(node, { class: BLOCKS[name] });
      else if (name in SPANS) mark(from, to, { tagName: SPANS[name] });
      else if (name === "Link" || name === "Image") link(node);
      else if (name.endsWith("Mark") && parent.name in SPANS) showOrHide(node, hasCaret(parent));
      else if (name === "HeaderMark" || name === "QuoteMark") showOrHide(node, isOnCaretLine(), state.sliceDoc(to, to + 1) === " " ? to + 1 : to);
      else if (name === "ListMark" && parent.parent?.name === "BulletList" && !hasCaret(node)) hide(from, to, new Bullet());
      else if (name === "Escape" && !hasCaret(node)) hide(from, from + 1);
    },
  });
  return Decoration.set(all, true);
}

export const looks = ViewPlugin.define(
  (view) => ({
    decorations: decorate(view),
    /** @param {import("@codemirror/view").ViewUpdate} update */
    update({ changes }) {
      // Redrawing around a word that is being composed, as in Japanese, would end the composition.
      this.decorations = view.composing ? this.decorations.map(changes) : decorate(view);
    },
  }),
  { decorations: ({ decorations }) => decorations },
);
