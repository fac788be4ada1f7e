// In the editor, a file that is dropped, pasted or chosen is uploaded while its user describes it, and becomes Markdown.

/** @typedef {{id: string, url: string, isImage: boolean, error?: undefined} | {error: string}} Outcome */

const body = /** @type {HTMLTextAreaElement} */ (document.querySelector("#body"));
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

/**
 * @param {File} file
 * @param {{id: string, url: string, isImage: boolean}} stored
 * @param {[number, number]} selection
 */
function write(file, { id, url, isImage }, selection) {
  const alt = description.value.trim();
  const words = (isImage ? alt : alt || file.name).replace(/[\\[\]<]/g, "\\$&");
  body.setRangeText(`${isImage ? "!" : ""}[${words}](${url})${isImage ? "\n" : ""}`, ...selection, "end");
  body.dispatchEvent(new Event("input", { bubbles: true }));
  // The library gets it too, unless it has one in this language: the page then asks a question, which nobody answers.
  const locale = /** @type {HTMLInputElement | null} */ (document.querySelector("#defaultLocale"))?.value ?? body.lang;
  if (alt) fetch(`/admin/media/${id}`, { method: "POST", body: new URLSearchParams({ locale, alt }), redirect: "manual" }).catch(() => {});
}

/**
 * @param {File} file
 * @param {typeof write} place
 */
async function add(file, place = write) {
  [heading.textContent, failure.textContent, description.value, progress.value] = [file.name, "", "", 0];
  [insert.hidden, progress.hidden] = [false, false];
  // The browser forgets it while the dialog is open.
  const selection = /** @type {[number, number]} */ ([body.selectionStart, body.selectionEnd]);
  const request = new XMLHttpRequest();
  const outcome = upload(file, request);
  outcome.then(({ error }) => {
    if (error !== undefined && dialog.open) [failure.textContent, insert.hidden, progress.hidden] = [error, true, true];
  });
  insert.onclick = async () => {
    const stored = await outcome;
    if (stored.error !== undefined || !dialog.open) return;
    dialog.close();
    body.focus();
    place(file, stored, selection);
  };
  dialog.showModal();
  await new Promise((resolve) => (dialog.onclose = resolve));
  request.abort();
  await outcome;
  body.focus();
}

/** @param {FileList | null | undefined} files */
async function addAll(files) {
  for (const file of [...(files ?? [])]) await add(file);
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

for (const button of document.querySelectorAll("button#add-file")) {
  button.removeAttribute("hidden");
  button.addEventListener("click", () => choose(true, addAll));
  body.addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
  body.addEventListener("drop", (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    addAll(event.dataTransfer.files);
  });
  body.addEventListener("paste", (event) => {
    // Office programs put a picture of the copied text beside the text.
    if (!event.clipboardData?.files.length || event.clipboardData.types.includes("text/rtf")) return;
    event.preventDefault();
    addAll(event.clipboardData.files);
  });
}

for (const button of document.querySelectorAll("button")) {
  const field = /** @type {HTMLInputElement | null} */ (document.getElementById(button.dataset.upload ?? ""));
  if (!field) continue;
  button.hidden = false;
  button.addEventListener("click", () =>
    choose(false, async (files) => {
      await add(files[0], (file, { id }) => (field.value = `${file.name} #${id}`));
      field.dispatchEvent(new Event("input", { bubbles: true }));
      field.focus();
    }),
  );
}
