// What every form gets from a script: its times in the reader's zone, and a copy of what is typed until it is saved.

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Field */
/** @typedef {{values: Record<string, string>, controls?: [string, string][], typed: string[], once: string, at: number}} Draft */

const words = document.body.dataset;
const PREFIX = "perene-draft ";
const KEPT_MS = 30 * 24 * 60 * 60 * 1000;

/** @param {Date} time */
const localMinute = (time) => new Date(time.getTime() - time.getTimezoneOffset() * 60000).toISOString().slice(0, 16);

for (const input of document.querySelectorAll("input")) {
  if (input.type !== "datetime-local") continue;
  const zone = input.labels?.[0].querySelector(".zone");
  if (zone) zone.textContent = Intl.DateTimeFormat().resolvedOptions().timeZone.replaceAll("_", " ");
  const shown = input.defaultValue && localMinute(new Date(`${input.defaultValue}Z`));
  if (input.value === input.defaultValue) input.value = shown;
  input.addEventListener("input", () => {
    const isSkipped = input.value.length === 16 && localMinute(new Date(input.value)) !== input.value;
    input.setCustomValidity(isSkipped ? (words.skippedTime ?? "") : "");
  });
  input.form?.addEventListener("formdata", ({ formData }) => {
    // An hour that the clocks repeat has two readings, so a time that was not touched goes back as it came.
    if (input.value === shown) formData.set(input.name, input.defaultValue);
    else if (input.value.length === 16) formData.set(input.name, new Date(input.value).toISOString().slice(0, 16));
  });
}

for (const area of document.querySelectorAll("textarea")) {
  // `maxlength` would cut a pasted text without a word, and counts an emoji twice.
  const isTooLong = () => [...area.value].length > Number(area.dataset.max);
  if (area.dataset.max) area.addEventListener("input", () => area.setCustomValidity(isTooLong() ? (area.dataset.tooLong ?? "") : ""));
}

/**
 * A browser may refuse storage, or have none left. The warning before leaving still works then.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

/** @type {Map<string, Draft>} */
const drafts = new Map();
withStorage((storage) => {
  for (const key of Object.keys(storage).filter((key) => key.startsWith(PREFIX))) {
    const draft = JSON.parse(storage[key]);
    if (draft.once === words.saved || draft.at < Date.now() - KEPT_MS) storage.removeItem(key);
    else drafts.set(key, draft);
  }
});

/** @param {Field} field */
const isCheckbox = (field) => field instanceof HTMLInputElement && field.type === "checkbox";
/** @param {Field} field */
const valueOf = (field) => (isCheckbox(field) ? String(/** @type {HTMLInputElement} */ (field).checked) : field.value);
/** @param {HTMLFormElement} form */
const tokenOf = (form) => /** @type {HTMLInputElement | null} */ (form.querySelector("[name=once]"));

/**
 * The controls of a type's fields, as the form would send them.
 * @param {HTMLFormElement} form
 */
const controlsOf = (form) => [...new FormData(form)].filter(([name]) => name.startsWith("v."));

/**
 * Has the server draw the form with these controls, whose lists have other entries than those on the page.
 * @param {HTMLFormElement} form
 * @param {[string, string][]} controls
 */
function drawAgain(form, controls) {
  form.addEventListener("formdata", ({ formData }) => {
    [...formData.keys()].filter((name) => name.startsWith("v.")).forEach((name) => formData.delete(name));
    [...controls, ["edit", "none"]].forEach(([name, value]) => formData.set(name, value));
  });
  form.noValidate = true;
  form.requestSubmit();
}

/** @type {Set<HTMLFormElement>} */
const unsaved = new Set();

/** @param {HTMLFormElement} form */
function guard(form) {
  // Each page that is drawn has a copy of its own, so typing never touches one that is still on offer.
  const family = `${PREFIX}${words.account} ${location.pathname}${location.search} ${form.dataset.name} `;
  const key = family + tokenOf(form)?.value;
  navigator.locks?.request(key, () => new Promise(() => {}));
  const fields = /** @type {Field[]} */ ([...form.querySelectorAll("input, textarea, select")]).filter(({ name, type }) => name && name !== "once" && type !== "password");
  const read = () => Object.fromEntries(fields.map((field) => [field.name, valueOf(field)]));
  const [shown, wasRefused] = [read(), "unsaved" in form.dataset];
  const visible = fields.filter(({ type }) => type !== "hidden").map(({ name }) => name);

  const keep = () => {
    const values = read();
    const typed = visible.filter((name) => wasRefused || values[name] !== shown[name]);
    unsaved[typed.length > 0 ? "add" : "delete"](form);
    const draft = JSON.stringify({ values, controls: controlsOf(form), typed, once: tokenOf(form)?.value, at: Date.now() });
    withStorage((storage) => (typed.length > 0 ? storage.setItem(key, draft) : storage.removeItem(key)));
  };
  form.addEventListener("input", keep);
  form.addEventListener("submit", () => unsaved.has(form) && keep());
  /** @type {(other: string, draft: Draft) => void} */
  const offer = (other, draft) => {
    const hasOtherLists = draft.controls && String(draft.controls.map(([name]) => name)) !== String(controlsOf(form).map(([name]) => name));
    const differing = draft.typed.find((name) => name in shown && draft.values[name] !== shown[name]);
    if (!(hasOtherLists || differing) || !withStorage((storage) => storage.getItem(other))) return;
    const notice = /** @type {HTMLElement} */ (/** @type {HTMLTemplateElement} */ (document.querySelector("#offer")).content.firstElementChild?.cloneNode(true));
    const [[restore, discard], [sample]] = [notice.querySelectorAll("button"), notice.querySelectorAll("bdi")];
    const forget = () => (withStorage((storage) => storage.removeItem(other)), notice.remove());
    sample.textContent = `${new Date(draft.at).toLocaleString(document.documentElement.lang)} · ${draft.values[differing ?? ""]?.slice(0, 40) ?? ""}`;
    // The hidden fields come back too, so that saving collides with whatever others have saved since.
    restore.addEventListener("click", () => {
      for (const field of fields.filter(({ name }) => name in draft.values)) {
        if (isCheckbox(field)) /** @type {HTMLInputElement} */ (field).checked = draft.values[field.name] === "true";
        else field.value = draft.values[field.name];
      }
      fields.forEach((field) => field.dispatchEvent(new Event("input", { bubbles: true })));
      forget();
      if (hasOtherLists) drawAgain(form, draft.controls ?? []);
    });
    discard.addEventListener("click", forget);
    form.prepend(notice);
    form.closest("details")?.setAttribute("open", "");
  };
  if (wasRefused) keep();
  for (const [other, draft] of [...drafts].filter(([other]) => other.startsWith(family))) {
    if (draft.once === form.dataset.unsaved) withStorage((storage) => storage.removeItem(other));
    // A copy that another open tab is writing is offered only once that tab is closed.
    else if (navigator.locks) navigator.locks.request(other, () => offer(other, JSON.parse(withStorage((storage) => storage.getItem(other)) ?? "null") ?? draft));
    else offer(other, draft);
  }
}

for (const form of document.forms) {
  if (form.dataset.name) guard(form);
  else if ("unsaved" in form.dataset) unsaved.add(form);
}

// A page has several forms, and sending one leaves what was typed in the others.
let isSending = false;
addEventListener("submit", (event) => {
  if ([...unsaved].some((form) => form !== event.target) && !confirm(words.unsaved)) event.preventDefault();
  else isSending = true;
});
addEventListener("input", () => (isSending = false));
addEventListener("beforeunload", (event) => unsaved.size > 0 && !isSending && event.preventDefault());

// A page that the Back button brings out of memory has tokens that were used.
addEventListener("pageshow", ({ persisted }) => {
  isSending = false;
  for (const token of persisted ? [...document.forms].map(tokenOf) : []) {
    if (token) token.value = crypto.getRandomValues(new Uint32Array(4)).join("");
  }
});
