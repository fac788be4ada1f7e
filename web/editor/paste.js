// A paste from a word processor or a web page becomes Markdown with the same structure.

import { EditorView } from "@codemirror/view";
import Turndown from "turndown";
import { around, isInCode } from "./commands.js";

const STRUCTURE = "p, h1, h2, h3, h4, h5, h6, li, a[href], b, strong, i, em, img, table, blockquote, pre";

/** The page's policy keeps a browser from parsing pasted styles, so they are read as text. */
const styleOf = (/** @type {Element} */ element) => element.getAttribute("style") ?? "";

const turndown = new Turndown({ headingStyle: "atx", bulletListMarker: "-", codeBlockStyle: "fenced", emDelimiter: "*" });
const escape = turndown.escape.bind(turndown);
turndown.escape = (/** @type {string} */ text) => escape(text).replace(/<|~|&(?=#?\w+;)/g, "\\$&");
turndown.remove(["style", "script", "title"]);
turndown.keep(["sub", "sup"]);
turndown.addRule("emphasisBesideWord", {
  // Markdown's marks do not count between punctuation and a word.
  filter: (own) => own.matches("b, strong, i, em") && [[own.previousSibling, own], [own, own.nextSibling]].some((both, at) => {
    const edge = `${both[0]?.textContent?.at(-1) ?? " "}${both[1]?.textContent?.[0] ?? " "}`;
    return (at ? /^[\p{P}\p{S}][\p{L}\d]/u : /^[\p{L}\d][\p{P}\p{S}]/u).test(edge);
  }),
  replacement: (words, own) => (own.matches("i, em") ? `<em>${words}</em>` : `<strong>${words}</strong>`),
});
turndown.addRule("struck", { filter: ["del", "s"], replacement: (words) => `~~${words}~~` });
turndown.addRule("item", {
  filter: "li",
  replacement(words, item) {
    const list = /** @type {Element} */ (item.parentElement);
    const mark = list.matches("ol") ? `${[...list.children].indexOf(item) + Number(list.getAttribute("start") ?? 1)}. ` : "- ";
    return `${mark}${words.trim().replace(/\n\n(?=- |\d+\. )/g, "\n").replace(/\n(?=.)/g, `\n${" ".repeat(mark.length)}`)}\n`;
  },
});
turndown.addRule("table", {
  filter: "table",
  replacement(_, table) {
    const cell = (/** @type {HTMLElement} */ own) => turndown.turndown(own).replace(/\s*\n\s*/g, " ").replaceAll("|", "\\|");
    const { rows: given, caption } = /** @type {HTMLTableElement} */ (table);
    const rows = [...given].map(() => /** @type {string[]} */ ([]));
    // A cell that spans others is repeated in each, so that every value stays under its heading.
    for (const [top, row] of [...given].entries()) {
      for (const own of row.cells) {
        let left = 0;
        while (left in rows[top]) left++;
        for (const covered of rows.slice(top, top + own.rowSpan || undefined)) for (let at = 0; at < own.colSpan; at++) covered[left + at] = cell(own);
      }
    }
    rows.splice(1, 0, Array(Math.max(0, ...rows.map((row) => row.length))).fill("---"));
    return `\n\n${caption ? cell(caption) : ""}\n\n${rows.map((row) => `| ${rows[1].map((_, at) => row[at] ?? "").join(" | ")} |`).join("\n")}\n\n`;
  },
});

/**
 * Word gives a list as paragraphs, each with its level and its bullet or number.
 * @param {Document} page
 */
function gatherWordLists(page) {
  /** @type {Element[]} */
  let open = [];
  for (const paragraph of page.querySelectorAll("p[style*='mso-list']")) {
    const [level, sign] = [Number(/level(\d+)/.exec(styleOf(paragraph))?.[1]), paragraph.querySelector("[style*='Ignore']")];
    if (!level) continue;
    const kind = /^\s*\w+[.)]/.test(sign?.textContent ?? "") ? "ol" : "ul";
    open = paragraph.previousElementSibling === open[0] && (level > 1 || open[0].matches(kind)) ? open.slice(0, level) : [];
    if (open.length < level) {
      const list = page.createElement(kind);
      list.setAttribute("start", `${parseInt(sign?.textContent ?? "") || 1}`);
      if (open.length > 0) open.at(-1)?.lastElementChild?.append(list);
      else paragraph.before(list);
      open.push(list);
    }
    sign?.remove();
    open.at(-1)?.appendChild(page.createElement("li")).append(...paragraph.childNodes);
    paragraph.remove();
  }
}

/**
 * Google Docs says with styles what others say with tags, and puts a list beside the item that it is under.
 * @param {Document} page
 */
function untangleGoogleDocs(page) {
  for (const wrapper of page.querySelectorAll("b[id^='docs-internal']")) wrapper.replaceWith(...wrapper.childNodes);
  for (const span of page.querySelectorAll("span[style]")) {
    for (const [tag, style] of Object.entries({ strong: /font-weight: ?(bold|[6-9]00)/, em: /font-style: ?italic/, del: /line-through/ })) {
      if (!style.test(styleOf(span)) || span.closest(`${tag}, h1, h2, h3, h4, h5, h6`)) continue;
      const element = page.createElement(tag);
      element.append(...span.childNodes);
      span.append(element);
    }
  }
  for (const list of page.querySelectorAll("li + ul, li + ol")) list.previousElementSibling?.append(list);
  for (const link of page.querySelectorAll("a[href^='https://www.google.com/url?']")) {
    link.setAttribute("href", new URL(link.getAttribute("href") ?? "").searchParams.get("q") ?? "");
  }
}

/**
 * Rewrites what HTML can say and Markdown cannot.
 * @param {Document} page
 */
function simplify(page) {
  for (const span of page.querySelectorAll("span")) {
    const tag = /vertical-align: ?(sub|sup)/.exec(styleOf(span))?.[1];
    const holder = tag ? page.createElement(tag) : page.createDocumentFragment();
    holder.append(...span.childNodes);
    span.replaceWith(holder);
  }
  for (const own of page.querySelectorAll("b, strong, i, em, del, s")) {
    const before = own.previousSibling;
    if (before instanceof Element && before.tagName === own.tagName) (before.append(...own.childNodes), own.remove());
  }
  for (const link of page.querySelectorAll("a:has(h1, h2, h3, h4, h5, h6, p, div)")) {
    const first = link.querySelector("h1, h2, h3, h4, h5, h6") ?? link.querySelector("p, div:not(:has(p, div))");
    const inner = /** @type {Element} */ (link.cloneNode());
    inner.append(...(first?.childNodes ?? []));
    first?.append(inner);
    link.replaceWith(...link.childNodes);
  }
  for (const block of page.querySelectorAll("pre:not(:has(> code))")) block.replaceChildren(Object.assign(page.createElement("code"), { textContent: block.textContent }));
}

/**
 * @param {string} html
 * @param {EditorView} view
 */
function toMarkdown(html, view) {
  const page = new DOMParser().parseFromString(html, "text/html");
  // A code editor's copy has only colours.
  if (!page.querySelector(STRUCTURE)) return undefined;
  gatherWordLists(page);
  untangleGoogleDocs(page);
  simplify(page);
  // A picture on the writer's own disk has no address that readers could use.
  for (const picture of [...page.images].filter((own) => !/^https?:/.test(own.getAttribute("src") ?? ""))) {
    picture.replaceWith(picture.alt);
    const warning = Object.assign(document.createElement("span"), { className: "error", role: "status", textContent: document.getElementById("toolbar")?.dataset.picturesLeft });
    document.getElementById(view.contentDOM.getAttribute("aria-describedby") ?? "")?.replaceChildren(warning);
  }
  return turndown.turndown(page.body).replace(/^[ \u00a0]+$/gm, "").replace(/\n{3,}/g, "\n\n").trim();
}

export const paste = EditorView.domEventHandlers({
  paste({ clipboardData }, view) {
    if (isInCode(view)) return false;
    const [{ state }, plain] = [view, clipboardData?.getData("text/plain") ?? ""];
    const { from, to } = state.selection.main;
    const isLinking = from < to && /^https?:\/\/[^\s()]+$/.test(plain) && !around(view, "Link") && !/\n|:\/\//.test(state.sliceDoc(from, to));
    let text = isLinking ? `[${state.sliceDoc(from, to)}](${plain})` : toMarkdown(clipboardData?.getData("text/html") ?? "", view);
    if (!text) return false;
    if (/\n|^(#+|-|>|\d+\.) /.test(text)) {
      // Blocks need an empty line on each side.
      const [before, after] = [state.sliceDoc(Math.max(from - 2, 0), from), state.sliceDoc(to, to + 2)];
      text = (before && "\n\n".slice(/\n*$/.exec(before)?.[0].length)) + text + (after && "\n\n".slice(/^\n*/.exec(after)?.[0].length));
    }
    view.dispatch(state.replaceSelection(text), { userEvent: "input.paste", scrollIntoView: true });
    return true;
  },
});
