// Small comforts for the console. Every page works without them.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} [rest]
 * @returns {HTMLElementTagNameMap[Tag][]}
 */
const all = (tag, rest = "") => /** @type {any} */ ([...document.querySelectorAll(tag + rest)]);

/** @param {string} text */
const announce = (text) => (all("p", "#announce")[0].textContent = text);

/**
 * @param {string} path
 * @param {Record<string, string>} fields
 */
const post = (path, fields) => fetch(path, { method: "POST", body: new URLSearchParams(fields) });

for (const time of all("time")) {
  const format = /** @type {const} */ ({ dateStyle: "medium", timeStyle: "short" });
  time.textContent = new Date(time.dateTime).toLocaleString(document.documentElement.lang, format);
}

// The offset is that of the chosen day, which summer time can change.
for (const input of all("input", "[type=datetime-local]")) {
  input.form?.addEventListener("formdata", ({ formData }) => {
    const east = -new Date(input.value).getTimezoneOffset();
    if (input.value) formData.set("zone", (east < 0 ? "-" : "+") + new Date(Math.abs(east) * 60000).toISOString().slice(11, 16));
  });
}

for (const button of all("button", "[data-copy]")) {
  const [label, copied] = [button.textContent, document.body.dataset.copied ?? ""];
  // The clipboard is there only over https and on localhost.
  button.hidden = !navigator.clipboard;
  if ("focus" in button.dataset) button.focus();
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.dataset.copy ?? "");
    button.textContent = announce(copied);
    setTimeout(() => (button.textContent = label), 2000);
  });
}

for (const button of all("button", "[data-confirm]")) {
  button.addEventListener("click", (event) => confirm(button.dataset.confirm) || event.preventDefault());
}

// A page has several forms, and sending one loses what was typed in the others.
const guarded = all("form", "[data-guarded]");
const unsaved = new Set(guarded.filter((form) => "unsaved" in form.dataset));
for (const form of guarded) form.addEventListener("input", () => unsaved.add(form));
addEventListener("submit", (event) => {
  if ([...unsaved].some((form) => form !== event.target) && !confirm(document.body.dataset.unsaved)) event.preventDefault();
  else unsaved.clear();
});
addEventListener("beforeunload", (event) => unsaved.size > 0 && event.preventDefault());

for (const toggle of all("button", "#toggle-preview")) {
  const [[body], [preview]] = [all("textarea", "#body"), all("div", "#preview")];
  toggle.hidden = false;
  toggle.addEventListener("click", async () => {
    if (preview.hidden) {
      const reply = await post("/admin/preview", { body: body.value });
      // The server has sanitised it.
      if (reply.ok && !reply.redirected) preview.innerHTML = await reply.text();
      else preview.textContent = preview.dataset.failed ?? "";
    }
    [body.hidden, preview.hidden] = [preview.hidden, body.hidden];
    toggle.ariaPressed = String(body.hidden);
  });
}

for (const list of all("ol", "#pins")) {
  const items = () => all("li", "[data-id]");
  let saving = Promise.resolve();
  /** @param {HTMLLIElement} moved */
  const save = (moved) => {
    const order = items().map((item) => item.dataset.id).join();
    // One after the other, or an older order could arrive last.
    saving = saving.then(async () => {
      if (!(await post("/admin/pins", { order })).ok) location.reload();
      announce(`${moved.querySelector("a")?.textContent}: ${items().indexOf(moved) + 1} / ${items().length}`);
    }).catch(() => location.reload());
  };
  /** @type {HTMLLIElement | undefined} */
  let dragged;
  list.addEventListener("dragover", (event) => event.preventDefault());
  for (const item of items()) {
    item.addEventListener("dragstart", () => (dragged = item));
    item.addEventListener("dragenter", () => {
      if (dragged && dragged !== item) item[items().indexOf(dragged) < items().indexOf(item) ? "after" : "before"](dragged);
    });
    item.addEventListener("dragend", () => save(item));
    for (const button of item.querySelectorAll("button")) {
      if (!button.dataset.step) continue;
      button.addEventListener("click", (event) => {
        event.preventDefault();
        // The neighbour moves, so that this button keeps the focus.
        if (button.dataset.step === "-1") item.after(item.previousElementSibling ?? "");
        else item.before(item.nextElementSibling ?? "");
        save(item);
      });
    }
  }
}
