// How a person uses the console.

import assert from "node:assert/strict";
import axe from "axe-core";
import { DEMO } from "./support.js";

export async function open(browser, address, account = DEMO, options = {}) {
  const page = await browser.newPage({ baseURL: address, permissions: ["clipboard-read", "clipboard-write"], locale: "en", ...options });
  page.on("dialog", (dialog) => dialog.accept());
  await page.goto("/admin");
  await enter(page, account);
  return page;
}

export async function enter(page, { email, password }) {
  await page.locator("#email").fill(email);
  await page.locator("#password").fill(password);
  await page.keyboard.press("Enter");
  await page.waitForURL("**/admin/articles");
}

export const field = (page, label) => page.getByLabel(label, { exact: true });

/** Presses a button or link, and waits for the page that it leads to. */
export async function press(page, name) {
  const loaded = page.waitForEvent("load");
  await button(page, name).click();
  await loaded;
}

export const button = (page, name) => page.getByRole("button", { name, exact: true }).or(page.getByRole("link", { name, exact: true })).first();

/** Opens a page that the menu holds in one of its groups. */
export async function menu(page, name) {
  await page.locator("header details", { has: page.locator(`a:text-is("${name}")`) }).locator("summary").click();
  await press(page, name);
}

/** The Markdown that the form would send. */
export const source = (page) => page.locator("#body").inputValue();

/** What the page says of the last action. */
export const said = async (page) => (await page.locator("main :is(.notice.good, [role=alert]):visible").allInnerTexts()).join(" | ");

export async function slowDown(page, latency) {
  const session = await page.context().newCDPSession(page);
  await session.send("Network.enable");
  await session.send("Network.emulateNetworkConditions", { offline: false, latency, downloadThroughput: -1, uploadThroughput: -1 });
}

export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate("axe.run()");
  assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), [], page.url());
  assert.ok(await page.evaluate("document.documentElement.scrollWidth <= innerWidth"), `${page.url()} scrolls sideways`);
}
