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

for (const time of all("time")) {
  const format = /** @type {const} */ ({ year: "numeric", month: "short", day: "numeric", hour: "numeric", minute: "2-digit", timeZoneName: "short" });
  time.textContent = new Date(time.dateTime).toLocaleString(document.documentElement.lang, format);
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

/**
 * A part of a page from the server, which has escaped or sanitised it. Undefined where it could not be had.
 * @param {string} path
 * @param {RequestInit} [options]
 */
const fetchPart = (path, options) => fetch(path, options).then((reply) => (reply.ok && !reply.redirected ? reply.text() : undefined)).catch(() => undefined);

// A menu closes like any other: with a click elsewhere, or with Esc.
for (const menu of all("details", "[name=menu]")) {
  addEventListener("click", ({ target }) => (menu.open &&= menu.contains(/** @type {Node} */ (target))));
  addEventListener("keydown", ({ key }) => (menu.open &&= key !== "Escape"));
}

for (const input of all("input", "[data-picker]")) {
  const [list] = all("ul", `[id="${input.id}-suggestions"]`);
  let timer = 0;
  const suggest = async () => {
    const typed = input.value;
    const html = await fetchPart(`/admin/suggestions?for=${input.dataset.picker}&${new URLSearchParams({ q: typed, locale: input.lang })}`);
    if (input.value === typed && document.activeElement === input) list.innerHTML = html ?? "";
  };
  // An empty field of the model shows the newest that it could hold.
  input.addEventListener("focus", () => input.dataset.picker && !input.value && suggest());
  input.addEventListener("input", ({ isTrusted }) => {
    clearTimeout(timer);
    list.replaceChildren();
    input.parentElement?.querySelector(".file > img")?.remove();
    if (isTrusted && (input.value.trim() || input.dataset.picker)) timer = setTimeout(suggest, 200);
  });
  list.addEventListener("click", ({ target }) => {
    const chosen = /** @type {Element} */ (target).closest("button");
    if (!chosen) return;
    input.value = chosen.value;
    input.dispatchEvent(new CustomEvent("input", { bubbles: true, detail: chosen.querySelector("bdi")?.textContent }));
    if (input.matches(".file > *")) input.before(...chosen.querySelectorAll("img"));
    input.focus();
  });
}

for (const line of all("small", "#whole-address")) {
  const [form, [output], [warning]] = [/** @type {HTMLFormElement} */ (line.closest("form")), all("output"), line.querySelectorAll("span")];
  const { public: present, ...whose } = all("span", "#text-of")[0]?.dataset ?? {};
  const names = ["title", "slug", "shown_slug", "folder", "kind", "parentId", "defaultLocale"];
  let [timer, asked] = [0, ""];
  const update = () => {
    const fields = [...new FormData(form), ...Object.entries(whose)].filter(([name]) => names.includes(name) || name in whose);
    const query = String(new URLSearchParams(fields.map(([name, value]) => [name, String(value)])));
    if (query === asked) return;
    asked = query;
    clearTimeout(timer);
    timer = setTimeout(async () => {
      const address = await fetchPart(`/admin/address?${query}`);
      if (query !== asked) return;
      [output.textContent, line.hidden] = [address ?? "", !address];
      warning.hidden = !present || !address || !URL.canParse(address) || new URL(address).href === present;
    }, 150);
  };
  form.addEventListener("input", update);
  if (present !== undefined || new FormData(form).get("title")) update();
}
