// Turns each Markdown box of the console into an editor. The box stays the form's field, and the editor's document is
// its very text, so nothing is rewritten that nobody touched.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { markdownKeymap, markdownLanguage } from "@codemirror/lang-markdown";
import { Compartment } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { commands, KEYS } from "./commands.js";
import { looks } from "./looks.js";
import { paste } from "./paste.js";
import { typing } from "./typing.js";

const SOURCE_KEY = "perene-source";
const nonce = /** @type {HTMLScriptElement} */ (document.querySelector("script[nonce]")).nonce ?? "";
const toolbarTemplate = /** @type {HTMLTemplateElement} */ (document.querySelector("#toolbar"));

/**
 * The smallest single change that turns one text into another.
 * @param {string} before
 * @param {string} after
 */
function change(before, after) {
  let [from, tail] = [0, 0];
  const shorter = Math.min(before.length, after.length);
  while (from < shorter && before[from] === after[from]) from++;
  while (tail < shorter - from && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { from, to: before.length - tail, insert: after.slice(from, after.length - tail) };
}

/** @param {HTMLTextAreaElement} area */
function enhance(area) {
  const [label, note] = [area.labels[0], /** @type {HTMLElement} */ (document.getElementById(`${area.id}-note`))];
  const toolbar = /** @type {HTMLElement} */ (toolbarTemplate.content.firstElementChild?.cloneNode(true));
  const sourceSwitch = /** @type {HTMLButtonElement} */ (toolbar.querySelector("[data-source]"));
  const [mode, rich] = [new Compartment(), [looks, paste, typing]];
  sourceSwitch.ariaPressed = String(Boolean(sessionStorage.getItem(SOURCE_KEY)));
  const chosenMode = () => (sourceSwitch.ariaPressed === "true" ? EditorView.contentAttributes.of({ class: "code" }) : rich);

  /** Files are the page's to upload. It puts them where the box's own selection is. */
  const shareSelection = (from = view.state.selection.main.from, to = view.state.selection.main.to) => area.setSelectionRange(from, to);
  const attributes = { lang: area.lang, dir: area.dir, spellcheck: "true", autocorrect: "on", autocapitalize: "sentences" };
  label.id = `${area.id}-label`;
  const view = new EditorView({
    doc: area.value,
    extensions: [
      markdownLanguage,
      history(),
      keymap.of([...Object.entries(KEYS).map(([name, key]) => ({ key, run: commands[name], preventDefault: true })), ...markdownKeymap, ...defaultKeymap, ...historyKeymap]),
      EditorView.lineWrapping,
      EditorView.cspNonce.of(nonce),
      EditorView.scrollMargins.of(() => ({ top: toolbar.getBoundingClientRect().height + 64 })),
      EditorView.contentAttributes.of({ ...attributes, "aria-labelledby": label.id, "aria-describedby": note.id, "aria-invalid": area.ariaInvalid ?? "false" }),
      EditorView.domEventHandlers({
        drop({ dataTransfer, clientX: x, clientY: y }) {
          const at = view.posAtCoords({ x, y }) ?? undefined;
          shareSelection(at, at);
          return Boolean(dataTransfer?.files.length);
        },
        paste({ clipboardData }) {
          shareSelection();
          return Boolean(clipboardData?.files.length) && !clipboardData?.types.includes("text/rtf");
        },
      }),
      mode.of(chosenMode()),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (!docChanged || area.value === state.doc.toString()) return;
        area.value = state.doc.toString();
        area.dispatchEvent(new Event("input", { bubbles: true }));
      }),
    ],
  });

  // The page writes into the box too: an uploaded picture, or a copy that was brought back.
  area.addEventListener("input", () => {
    if (area.value === view.state.doc.toString()) return;
    view.dispatch({ changes: change(view.state.doc.toString(), area.value), selection: { anchor: area.selectionEnd } });
    view.focus();
  });
  area.addEventListener("invalid", (event) => {
    event.preventDefault();
    note.replaceChildren(Object.assign(document.createElement("span"), { className: "error", role: "alert", textContent: area.validationMessage }));
    view.focus();
  });
  label.removeAttribute("for");
  label.addEventListener("click", () => view.focus());
  toolbar.addEventListener("mousedown", (event) => event.preventDefault());
  toolbar.addEventListener("click", ({ target }) => {
    const button = /** @type {Element} */ (target).closest("button");
    shareSelection();
    if (button === sourceSwitch) {
      button.ariaPressed = String(button.ariaPressed !== "true");
      sessionStorage.setItem(SOURCE_KEY, button.ariaPressed === "true" ? "on" : "");
      view.dispatch({ effects: mode.reconfigure(chosenMode()) });
    } else if (button?.dataset.command) {
      view.focus();
      commands[button.dataset.command](view);
    }
  });
  toolbar.ariaLabel = `${toolbar.ariaLabel}: ${label.textContent}`;
  area.parentElement?.querySelector(".line [data-add-file]")?.remove();
  area.hidden = true;
  area.after(toolbar, view.dom);
}

for (const area of document.querySelectorAll("textarea")) if (area.matches(".markdown")) enhance(area);
