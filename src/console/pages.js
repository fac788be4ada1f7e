// Opens branches in place, and moves a page by dragging or with Alt and an arrow. Without it, links and buttons do the same.

const tree = /** @type {HTMLFormElement} */ (document.querySelector(".tree"));
const [OPEN, FOCUS] = ["perene-open-pages", "perene-moved-page"];
const open = new Set(sessionStorage.getItem(OPEN)?.split(" "));

/** @param {EventTarget | null} target */
const itemOf = (target) => /** @type {HTMLElement | null} */ (target instanceof Element ? target.closest(".tree li[data-id]") : null);

/**
 * @param {HTMLElement} item
 * @param {boolean} isOpen
 */
async function show(item, isOpen) {
  const [id, twist] = [item.dataset.id ?? "", /** @type {HTMLAnchorElement | null} */ (item.querySelector(":scope > .row > a.twist"))];
  if (!twist) return;
  const reply = isOpen ? await fetch(`/admin/pages/branch?parent=${id}`).catch(() => undefined) : undefined;
  if (isOpen && (!reply?.ok || reply.redirected)) return location.assign(twist.href);
  const html = await reply?.text();
  item.querySelector(":scope > ol")?.remove();
  // The server has escaped everything in the branch.
  item.insertAdjacentHTML("beforeend", html ?? "");
  twist.ariaExpanded = String(isOpen);
  open[isOpen ? "add" : "delete"](id);
  sessionStorage.setItem(OPEN, [...open].join(" "));
  await reopen(item);
}

/** @param {HTMLElement} parent */
async function reopen(parent) {
  const items = /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(":scope > ol > li[data-id]")]);
  for (const twist of parent.querySelectorAll(":scope > ol > li > .row > a.twist")) twist.ariaExpanded = "false";
  await Promise.all(items.filter((item) => open.has(item.dataset.id ?? "")).map((item) => show(item, true)));
}

/** @param {string} move */
function send(move) {
  const button = Object.assign(document.createElement("button"), { name: "move", value: move, hidden: true });
  tree.append(button);
  tree.requestSubmit(button);
}

/** @param {HTMLElement} item */
function drag(item) {
  const dragging = new AbortController();
  const until = { signal: dragging.signal };
  /** @type {HTMLElement | null} */
  let over = null;
  /** @param {boolean} isDropped */
  const end = (isDropped) => {
    dragging.abort();
    item.classList.remove("dragged");
    if (over && isDropped) send(`${item.dataset.id} ${over.dataset.drop} ${over.dataset.id}`);
    over?.removeAttribute("data-drop");
  };
  item.classList.add("dragged");
  addEventListener("pointermove", ({ clientX, clientY }) => {
    over?.removeAttribute("data-drop");
    over = itemOf(document.elementFromPoint(clientX, clientY));
    if (!over || item.contains(over)) return void (over = null);
    const { top, height } = over.children[0].getBoundingClientRect();
    const share = (clientY - top) / height;
    over.dataset.drop = share < 0.25 ? "before" : share > 0.75 ? "after" : "into";
  }, until);
  addEventListener("pointerup", () => end(true), until);
  addEventListener("pointercancel", () => end(false), until);
  addEventListener("keydown", ({ key }) => key === "Escape" && end(false), until);
}

tree.addEventListener("click", (event) => {
  const [twist, item] = [/** @type {Element} */ (event.target).closest("a.twist"), itemOf(event.target)];
  if (!twist || !item) return;
  event.preventDefault();
  show(item, twist.ariaExpanded !== "true");
});
tree.addEventListener("pointerdown", (event) => {
  const item = itemOf(event.target);
  if (!item || !(/** @type {Element} */ (event.target).matches(".grip"))) return;
  event.preventDefault();
  drag(item);
});
tree.addEventListener("keydown", (event) => {
  if (!event.altKey || !event.key.startsWith("Arrow")) return;
  event.preventDefault();
  /** @type {HTMLElement | null | undefined} */ (itemOf(event.target)?.querySelector(`:scope > .row [data-key=${event.key}]`))?.click();
});
// The moved page is in sight and has the focus when the tree comes back.
tree.addEventListener("submit", ({ submitter }) => {
  const [id, place, other] = /** @type {HTMLButtonElement} */ (submitter).value.split(" ");
  sessionStorage.setItem(FOCUS, id);
  if (place === "into") sessionStorage.setItem(OPEN, [...open, other].join(" "));
});

await reopen(tree);
/** @type {HTMLElement | null} */ (tree.querySelector(`[data-id="${sessionStorage.getItem(FOCUS)}"] > .row > div > a`))?.focus();
sessionStorage.removeItem(FOCUS);

export {};
