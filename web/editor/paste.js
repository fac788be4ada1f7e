// A paste from a word processor or a web page becomes Markdown with the same structure.

import { EditorView } from "@codemirror/view";
import Turndown from "turndown";
import { around } from "./commands.js";

const STRUCTURE = "p, h1, h2, h3, h4, h5, h6, li, a[href], b, strong, i, em, img, table, blockquote, pre";

/** The page's policy keeps a browser from parsing pasted styles, so they are read as text. */
const styleOf = (/** @type {Element} */ element) => element.getAttribute("style") ?? "";

const turndown = new Turndown({ headingStyle: "atx", bulletListMarker: "-", codeBlockStyle: "fenced", emDelimiter: "*" });
const escape = turndown.escape.bind(turndown);
turndown.escape = (/** @type {string} */ text) => escape(text).replace(/<|~|&(?=#?\w+;)/g, "\\$&");
turndown.remove(["style", "script", "title"]);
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
    const rows = [.../** @type {HTMLTableElement} */ (table).rows].map((row) => [...row.cells].map(cell));
    rows.splice(1, 0, Array(Math.max(0, ...rows.map((row) => row.length))).fill("---"));
    return `\n\n${rows.map((row) => `| ${rows[1].map((_, at) => row[at] ?? "").join(" | ")} |`).join("\n")}\n\n`;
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

/** @param {string} html */
function toMarkdown(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  // A code editor's copy has only colours.
  if (!page.querySelector(STRUCTURE)) return undefined;
  gatherWordLists(page);
  untangleGoogleDocs(page);
  // A picture on the writer's own disk has no address that readers could use.
  for (const picture of page.querySelectorAll("img")) if (!/^https?:/.test(picture.getAttribute("src") ?? "")) picture.replaceWith(picture.alt);
  return turndown.turndown(page.body).replace(/^[ \u00a0]+$/gm, "").replace(/\n{3,}/g, "\n\n").trim();
}

export const paste = EditorView.domEventHandlers({
  paste({ clipboardData }, view) {
    if (["FencedCode", "CodeBlock", "InlineCode"].some((name) => around(view, name))) return false;
    const [{ state }, plain] = [view, clipboardData?.getData("text/plain") ?? ""];
    const { from, to } = state.selection.main;
    const isLinking = from < to && /^https?:\/\/[^\s()]+$/.test(plain) && !around(view, "Link") && !/\n|:\/\//.test(state.sliceDoc(from, to));
    let text = isLinking ? `[${state.sliceDoc(from, to)}](${plain})` : toMarkdown(clipboardData?.getData("text/html") ?? "");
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
