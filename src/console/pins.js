// Reorders pins in place, by their arrows or by dragging. Without it, each arrow is a form's button.

const list = /** @type {HTMLOListElement} */ (document.getElementById("pins"));
const form = /** @type {HTMLFormElement} */ (list.closest("form"));
const [announcement, failure] = ["announce", "pins-failed"].map((id) => /** @type {HTMLElement} */ (document.getElementById(id)));
const items = () => [...list.querySelectorAll("li")];

let stored = items();
let [saving, unsent] = [Promise.resolve(), 0];

/** @param {HTMLLIElement[]} order */
const send = (order) => fetch(form.action, { method: "POST", body: new URLSearchParams({ order: order.map((item) => item.dataset.id).join() }), keepalive: true }).catch(() => undefined);

/** @param {HTMLLIElement} moved */
function save(moved) {
  const order = items();
  unsent++;
  // One after the other, or an older order could arrive last.
  saving = saving.then(async () => {
    if (--unsent !== 0) return;
    const reply = await send(order);
    failure.hidden = Boolean(reply?.ok && reply.redirected);
    if (!failure.hidden) return list.append(...stored);
    stored = order;
    announcement.textContent = `${moved.querySelector("a")?.textContent}: ${order.indexOf(moved) + 1} / ${order.length}`;
  });
}

// Moves that still wait their turn leave with the reader.
addEventListener("pagehide", () => unsent > 0 && send(items()));

/** @param {HTMLLIElement} item */
function drag(item) {
  const [before, dragging] = [items(), new AbortController()];
  const until = { signal: dragging.signal };
  /** @param {boolean} isDropped */
  const end = (isDropped) => {
    dragging.abort();
    item.classList.remove("dragged");
    if (!isDropped) list.append(...before);
    else if (before.indexOf(item) !== items().indexOf(item)) save(item);
  };
  item.classList.add("dragged");
  addEventListener("pointermove", ({ clientY }) => {
    // The others move around it, since a touch ends with the element that it began on.
    const others = items().filter((other) => other !== item);
    const above = others.filter((other) => other.getBoundingClientRect().top + other.offsetHeight / 2 < clientY);
    item.before(...above);
    item.after(...others.slice(above.length));
  }, until);
  addEventListener("pointerup", () => end(true), until);
  addEventListener("pointercancel", () => end(false), until);
  addEventListener("keydown", ({ key }) => key === "Escape" && end(false), until);
}

for (const item of items()) {
  item.querySelector(".grip")?.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    drag(item);
  });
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
