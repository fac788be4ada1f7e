import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible, button, field, open, press, said } from "./pages.js";
import { graphql, launch, serve } from "./support.js";

test("pages open on demand, move by keyboard and by dragging, and show their address as they are typed", async (t) => {
  const address = await serve(t, { PERENE_ARTICLE_URL: "https://www.example.com/{locale}/{slug}" });
  const page = await open(await launch(t), address);
  const row = (title) => page.locator(".tree .row", { has: page.getByRole("link", { name: title, exact: true }) });
  const below = async (id) => (await graphql(address, `{ article(id: ${id}) { children { slug } } }`)).children.map(({ slug }) => slug);
  await press(page, "Pages");
  await button(page, "Pages below: Manual").click();
  await button(page, "Pages below: Equipment").click();
  await button(page, "Kettles").focus();
  await assertAccessible(page);

  await Promise.all([page.waitForEvent("load"), page.keyboard.press("Alt+ArrowUp")]);
  assert.deepEqual(await below(9), ["manual/equipment/kettles", "manual/equipment/grinders"]);
  await page.locator("a:focus", { hasText: "Kettles" }).waitFor();

  await Promise.all([page.waitForEvent("load"), row("Kettles").locator(".grip").dragTo(row("Cleaning"))]);
  assert.equal(await said(page), "Moving “Kettles” changes public addresses: 2. The old ones will redirect.");
  await press(page, "Move it");
  assert.deepEqual(await below(12), ["manual/cleaning/kettles"]);

  await press(page, "Add below: Cleaning");
  await field(page, "Title").fill("Filter papers");
  await page.getByText("https://www.example.com/en/manual/cleaning/filter-papers").waitFor();
});
