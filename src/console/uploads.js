// In the editor, a file that is dropped, pasted or chosen is uploaded while its user describes it, and becomes Markdown.

/** @typedef {{id: string, url: string, isImage: boolean, error?: undefined} | {error: string}} Outcome */

const dialog = /** @type {HTMLDialogElement} */ (document.querySelector("#upload"));
const [heading, failure] = /** @type {NodeListOf<HTMLElement>} */ (dialog.querySelectorAll("h2, .error"));
const [progress] = dialog.querySelectorAll("progress");
const [description] = dialog.querySelectorAll("input");
const [insert, cancel] = dialog.querySelectorAll("button");

/**
 * Unlike fetch, this reports progress.
 * @param {File} file
 * @param {XMLHttpRequest} request
 * @returns {Promise<Outcome>}
 */
const upload = (file, request) =>
  new Promise((resolve) => {
    if (file.size > Number(dialog.dataset.max)) return resolve({ error: dialog.dataset.tooLarge ?? "" });
    const form = new FormData();
    form.set("file", file);
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => (progress.value = loaded / total);
    request.onloadend = () => resolve(request.response ?? { error: dialog.dataset.failed });
    request.open("POST", "/admin/media/upload?json=1");
    request.send(form);
  });

/** @typedef {{id: string, url: string, isImage: boolean}} Stored */

/**
 * Writes a file into a text. A picture gets a paragraph of its own.
 * @param {HTMLTextAreaElement} area
 * @param {[number, number]} selection
 * @param {File} file
 * @param {Stored} stored
 */
function write(area, [start, end], file, { url, isImage }) {
  const alt = description.value.trim();
  const words = (isImage ? alt : alt || file.name).replace(/[\\[\]<]/g, "\\$&");
  const before = start === 0 ? "" : "\n\n".slice(/\n*$/.exec(area.value.slice(Math.max(start - 2, 0), start))?.[0].length);
  const after = "\n\n".slice(/^\n*/.exec(area.value.slice(end, end + 2))?.[0].length);
  area.setRangeText(isImage ? `${before}![${words}](${url})${after}` : `[${words}](${url})`, start, end, "end");
  area.dispatchEvent(new Event("input", { bubbles: true }));
}

/**
 * Gives the library the description too, unless it has one in this language: the page then asks a question, which
 * nobody answers.
 * @param {Stored} stored
 */
function describe({ id }) {
  const [alt, locale] = [description.value.trim(), /** @type {HTMLInputElement | null} */ (document.querySelector("#defaultLocale"))?.value ?? description.lang];
  if (alt) fetch(`/admin/media/${id}`, { method: "POST", body: new URLSearchParams({ locale, alt }), redirect: "manual", keepalive: true }).catch(() => {});
}

/**
 * @param {File} file
 * @param {(stored: Stored) => void} place
 */
async function add(file, place) {
  [heading.textContent, failure.textContent, description.value, progress.value] = [file.name, "", "", 0];
  [insert.hidden, progress.hidden] = [false, false];
  const request = new XMLHttpRequest();
  const outcome = upload(file, request);
  outcome.then(({ error }) => {
    if (error !== undefined && dialog.open) [failure.textContent, insert.hidden, progress.hidden] = [error, true, true];
  });
  insert.onclick = async () => {
    const stored = await outcome;
    if (stored.error !== undefined || !dialog.open) return;
    dialog.close();
    describe(stored);
    place(stored);
  };
  dialog.showModal();
  await new Promise((resolve) => (dialog.onclose = resolve));
  request.abort();
  await outcome;
}

/**
 * @param {HTMLTextAreaElement} area
 * @param {FileList} files
 */
async function addAll(area, files) {
  for (const file of [...files]) {
    // The browser forgets the selection while the dialog is open.
    const selection = /** @type {[number, number]} */ ([area.selectionStart, area.selectionEnd]);
    await add(file, (stored) => write(area, selection, file, stored));
  }
}

/**
 * @param {boolean} multiple
 * @param {(files: FileList) => void} use
 */
function choose(multiple, use) {
  const chooser = Object.assign(document.createElement("input"), { type: "file", multiple });
  chooser.addEventListener("change", () => chooser.files?.length && use(chooser.files));
  chooser.click();
}

cancel.addEventListener("click", () => dialog.close());
description.addEventListener("input", (event) => event.stopPropagation());
description.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  insert.click();
});

for (const area of document.querySelectorAll("textarea")) {
  // The field holds the box, and the editor where that stands in for it.
  const field = area.matches(".markdown") && area.parentElement;
  if (!field) continue;
  field.querySelector("[data-add-file]")?.removeAttribute("hidden");
  field.addEventListener("click", ({ target }) => /** @type {Element} */ (target).closest("[data-add-file]") && choose(true, (files) => addAll(area, files)));
  field.addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
  field.addEventListener("drop", (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    addAll(area, event.dataTransfer.files);
  });
  field.addEventListener("paste", (event) => {
    // Office programs put a picture of the copied text beside the text.
    if (!event.clipboardData?.files.length || event.clipboardData.types.includes("text/rtf")) return;
    event.preventDefault();
    addAll(area, event.clipboardData.files);
  });
}

for (const button of document.querySelectorAll("button")) {
  const field = /** @type {HTMLInputElement | null} */ (document.getElementById(button.dataset.upload ?? ""));
  if (!field) continue;
  button.hidden = false;
  button.addEventListener("click", () =>
    choose(false, async (files) => {
      await add(files[0], ({ id }) => (field.value = `${files[0].name} #${id}`));
      field.dispatchEvent(new Event("input", { bubbles: true }));
      field.focus();
    }),
  );
}
