// What stands beside the editor: the original, a preview that follows the typing, or the real site.

const beside = /** @type {HTMLElement} */ (document.querySelector(".beside"));
const form = /** @type {HTMLFormElement} */ (beside.closest("form"));
const buttons = [...beside.querySelectorAll("button")].filter(({ dataset }) => dataset.shows);
const pane = (/** @type {string | undefined} */ id) => /** @type {HTMLElement} */ (document.getElementById(id ?? ""));
const valueOf = (/** @type {string} */ name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name)).value;
const [failure, prose] = /** @type {NodeListOf<HTMLElement>} */ (pane("preview").querySelectorAll(".error, .prose"));
/** A preview's token lasts a day, and each new one is an event in the log. */
const TOKEN_KEPT_MS = 60 * 60 * 1000;

/** @type {(path: string, body?: URLSearchParams) => Promise<string | undefined>} */
const post = (path, body) =>
  fetch(path, { method: "POST", body })
    .then((reply) => (reply.ok && !reply.redirected ? reply.text() : undefined))
    .catch(() => undefined);

let [shown, isRendering] = ["", false];
/** One request at a time, so that an older answer never covers a newer one. */
async function render() {
  const [title, body] = [valueOf("title"), valueOf("body")];
  if (isRendering || pane("preview").hidden || shown === `${title}\n${body}`) return;
  isRendering = true;
  const html = await post("/admin/preview", new URLSearchParams({ body }));
  failure.hidden = html !== undefined;
  if (html !== undefined) {
    // The server has sanitised it. Its ids would collide with the form's.
    prose.innerHTML = html;
    prose.querySelectorAll("[id]").forEach((own) => own.removeAttribute("id"));
    if (title) prose.prepend(Object.assign(document.createElement("p"), { className: "headline", textContent: title }));
    shown = `${title}\n${body}`;
  }
  setTimeout(() => ((isRendering = false), html !== undefined && render()), 400);
}

async function frameSite() {
  const [[frame], path] = [pane("site").querySelectorAll("iframe"), pane("site").dataset.address ?? ""];
  const key = `perene-preview ${document.body.dataset.account} ${path}`;
  let [address, at] = JSON.parse(sessionStorage.getItem(key) ?? "[]");
  if (!address || at < Date.now() - TOKEN_KEPT_MS) [address, at] = [await post(path), Date.now()];
  if (!address) return;
  sessionStorage.setItem(key, JSON.stringify([address, at]));
  frame.src = address;
}

/** @param {HTMLButtonElement} chosen */
function show(chosen) {
  for (const button of buttons) [button.ariaPressed, pane(button.dataset.shows).hidden] = [String(button === chosen), button !== chosen];
  sessionStorage.setItem(`perene-beside ${location.pathname}`, chosen.dataset.shows ?? "");
  if (chosen.dataset.shows === "site") frameSite();
  render();
}

buttons.forEach((button) => button.addEventListener("click", () => show(button)));
buttons[0].parentElement?.removeAttribute("hidden");
show(buttons.find(({ dataset }) => dataset.shows === sessionStorage.getItem(`perene-beside ${location.pathname}`)) ?? buttons[0]);
form.addEventListener("input", render);
prose.addEventListener("click", (event) => /** @type {Element} */ (event.target).closest("a") && event.preventDefault());
