import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { button, field, menu, open, press, source } from "./pages.js";
import { ADMIN, DEMO, graphql, launch, serve, signIn } from "./support.js";

const visit = (address) => fetch(address, { redirect: "manual" });

test("an editor writes, translates, publishes, renames, stages, restores and deletes", async (t) => {
  const address = await serve(t);
  const page = await open(await launch(t), address);
  const bySlug = (slug) => visit(`${address}/articles/by-slug/${slug}`);
  await press(page, "New article");
  await field(page, "Title").fill("Tea time");
  await field(page, "Text").fill("Use **hot** water.");
  assert.equal(await page.locator("#preview strong").textContent(), "hot");
  await press(page, "Save draft");
  const editor = page.url();

  await field(page, "Language to add").fill("AR");
  await press(page, "Add language");
  await page.locator(".source").getByText("Use **hot** water.").waitFor();
  assert.equal(await field(page, "Text").getAttribute("dir"), "rtl");
  await field(page, "Title").fill("وقت الشاي");
  await field(page, "Text").fill("استخدم الماء الساخن.");
  await press(page, "Save draft");
  assert.equal((await bySlug("tea-time")).status, 404);
  await press(page, "Publish now");
  assert.equal((await (await bySlug("وقت-الشاي")).json()).locale, "ar");

  await page.goto(editor);
  await field(page, "Title").fill("Time for tea");
  await press(page, "Update the live article");
  assert.equal((await bySlug("tea-time")).headers.get("location"), "/articles/by-slug/time-for-tea");
  await page.getByRole("link", { name: /العربية ?, out of date/ }).waitFor();
  await press(page, "Mark as gone");
  assert.equal((await bySlug("tea-time")).status, 301);
  await press(page, "Mark as gone");
  assert.equal((await bySlug("tea-time")).status, 410);

  await field(page, "Text").fill("Use boiling water.");
  await press(page, "Save draft");
  assert.equal((await (await bySlug("time-for-tea")).json()).body, "Use **hot** water.");
  await press(page, "Update the live article");
  await press(page, "Versions (3)");
  assert.deepEqual(await page.locator(".diff :is(del, ins)").allTextContents(), ["**hot**", "boiling"]);
  await press(page, "Version 1");
  await press(page, "Restore this version");
  assert.equal((await bySlug("tea-time")).status, 200);

  await page.getByText("Delete, and more").click();
  await field(page, "Send its readers to").pressSequentially("coffee brew");
  await button(page, "Brewing better coffee Published").click();
  await press(page, "Delete article");
  await press(page, "Delete article");
  assert.equal((await bySlug("tea-time")).headers.get("location"), "/articles/by-slug/brewing-better-coffee");
  await page.goto("/admin/articles?status=deleted");
  await press(page, "Restore");
  assert.equal(await field(page, "End of the address").inputValue(), "tea-time-2");
});

test("a date is taken in the writer's own time zone", async (t) => {
  const address = await serve(t);
  const page = await open(await launch(t), address, DEMO, { timezoneId: "America/Sao_Paulo" });
  await page.goto("/admin/articles/4/en");
  await page.getByText("Later", { exact: true }).click();
  await field(page, "Goes live at (America/Sao Paulo)").fill("2999-01-02T09:30");
  await press(page, "Schedule");
  const article = await graphql(address, "{ article(id: 4) { status publishedAt } }", await signIn(address));
  assert.deepEqual(article, { status: "SCHEDULED", publishedAt: "2999-01-02T12:30:00.000Z" });
});

test("when two editors collide, or a field is wrong, what was typed stays", async (t) => {
  const [address, browser] = [await serve(t), await launch(t)];
  const [quick, slow] = [await open(browser, address), await open(browser, address, ADMIN)];
  for (const [page, words] of [[quick, "Quick words."], [slow, "\nSlow words."]]) {
    await page.goto("/admin/articles/2/en");
    await field(page, "Text").fill(words);
  }
  await press(quick, "Update the live article");
  await press(slow, "Update the live article");
  assert.match(await slow.getByRole("alert").first().textContent(), /Someone else saved/);
  assert.match(await slow.locator(".diff del").first().textContent(), /Quick/);
  await field(slow, "End of the address").fill("hello-world");
  await press(slow, "Update the live article");
  assert.match(await slow.locator("#slug-note").textContent(), /Another article has this address/);
  assert.equal(await source(slow), "\nSlow words.");
  await field(slow, "End of the address").fill("coffee");
  await press(slow, "Update the live article");
  assert.deepEqual(await graphql(address, "{ article(id: 2) { slug body } }"), { slug: "coffee", body: "\nSlow words." });
});

test("a button that would lose what was typed elsewhere on the page asks first", async (t) => {
  const page = await open(await launch(t), await serve(t));
  await page.goto("/admin/articles/4/en");
  const asked = [];
  page.removeAllListeners("dialog");
  page.on("dialog", (dialog) => asked.push(dialog.message()) && dialog.dismiss());
  await field(page, "Text").fill("Newer words.");
  await page.getByRole("button", { name: "Make a preview link" }).click();
  await press(page, "Save draft");
  assert.equal(asked.length, 1);
  assert.match(asked[0], /does not save what you typed/);
  assert.deepEqual([await page.locator(".line .status").textContent(), await source(page)], ["Draft", "Newer words."]);
});

test("a text whose session ended is sent on signing in", async (t) => {
  const address = await serve(t);
  const page = await open(await launch(t), address);
  await page.goto("/admin/articles/2/en");
  await field(page, "Text").fill("\nLate words.");
  await page.context().clearCookies();
  await press(page, "Update the live article");
  assert.equal(await page.getByRole("alert").textContent(), "Your session has ended.");
  await field(page, "E-mail address").fill(DEMO.email);
  await field(page, "Password").fill(DEMO.password);
  await press(page, "Sign in and send it");
  assert.deepEqual(await graphql(address, "{ article(id: 2) { slug body } }"), { slug: "brewing-better-coffee", body: "\nLate words." });
});

test("a link is made, copied, followed, reported and switched off", async (t) => {
  const address = await serve(t);
  const page = await open(await launch(t), address);
  await menu(page, "Short links");
  await field(page, "Paste a destination").fill("https://example.com/offer");
  await press(page, "Shorten");
  await page.getByRole("button", { name: "Copy" }).click();
  const short = await page.evaluate(() => navigator.clipboard.readText());
  assert.equal((await visit(short)).headers.get("location"), "https://example.com/offer");
  assert.ok(await page.locator(".qr").evaluate((image) => image.complete && image.naturalWidth > 0));

  await page.goto(`${short}+`);
  await page.getByText("Report this link").click();
  await field(page, "What is wrong with it?").fill("Not our offer");
  await press(page, "Send report");
  await page.goto("/admin/moderation");
  await page.getByText("Not our offer").waitFor();
  await press(page, "Switch off");
  assert.equal((await visit(short)).status, 404);
});

test("pins are reordered by keyboard and by dragging", async (t) => {
  const address = await serve(t);
  const [page, token] = [await open(await launch(t), address), await signIn(address)];
  const order = async () => (await graphql(address, "{ pins { pins { articleId } } }", token)).pins.map((pin) => pin.articleId).join();
  await menu(page, "My pins");
  await field(page, "Pick an article").fill("summer-sale");
  await press(page, "Pin");
  await page.getByRole("button", { name: "Move up: Summer sale" }).focus();
  for (const place of [2, 1]) {
    await page.keyboard.press("Enter");
    await page.locator("#announce", { hasText: `Summer sale: ${place} / 3` }).waitFor();
  }
  assert.equal(await order(), "3,1,2");
  await page.locator("[data-id='2'] .grip").dragTo(page.locator("h1"));
  await page.locator("#announce", { hasText: "coffee: 1 / 3" }).waitFor();
  assert.equal(await order(), "2,3,1");
});

test("an admin makes an account, a key and a webhook", async (t) => {
  const address = await serve(t, { PERENE_WEBHOOK_ALLOW_PRIVATE: "true" });
  const page = await open(await launch(t), address, ADMIN);
  await menu(page, "Accounts");
  const account = { email: "new@example.com", password: "yet another long passphrase" };
  await field(page, "Name").fill("New author");
  await field(page, "E-mail address").fill(account.email);
  await field(page, "Password").fill(account.password);
  await press(page, "Save");
  await signIn(address, account);
  
  await field(page, "Disabled").check();
  await press(page, "Save");
  await assert.rejects(signIn(address, account));

  await page.goto("/admin/account");
  await field(page, "What it is for").fill("Site build");
  await press(page, "Make a key");
  assert.deepEqual(await graphql(address, "{ viewer { name } }", await page.locator("code").first().textContent()), { name: "Admin" });
  await menu(page, "Webhooks");
  await field(page, "Endpoint").fill(`${address}/healthz`);
  await press(page, "Add");
  assert.match(await page.locator("code").textContent(), /^whsec_/);
});

for (const [name, options] of [
  ["light, in English, on a desktop", { colorScheme: "light" }],
  ["dark, in Portuguese, on a phone", { colorScheme: "dark", locale: "pt-BR", viewport: { width: 375, height: 700 } }],
]) {
  test(`no page has a serious axe finding or scrolls sideways: ${name}`, async (t) => {
    const page = await open(await launch(t), await serve(t), ADMIN, options);
    const sections = ["articles", "articles/new", "articles/1/en", "articles/1/ar", "articles/3/en", "articles/1/en/revisions", "articles/1/en/revisions?revision=1", "links"];
    const rest = ["activity", "tasks", "redirects?try=/blog/hello-world", "broken-links", "tags", "tags?tag=Coffee", "bios?account=2", "articles/2/ja", "links/summer", "moderation", "pins", "account", "accounts", "accounts?edit=2", "webhooks", "sign-in", "nothing"];
    const findings = [];
    for (const path of [...[...sections, ...rest].map((section) => `/admin/${section}`), "/summer+", "/unknown"]) {
      await page.goto(path);
      await page.evaluate(() => document.querySelectorAll("details").forEach((details) => (details.open = !details.name)));
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate("axe.run()");
      findings.push(...violations.filter(({ impact }) => ["serious", "critical"].includes(impact)).map(({ id, nodes }) => `${path}: ${id} ${nodes[0].html}`));
      if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth)) findings.push(`${path}: scrolls sideways`);
      assert.equal(await page.locator("html").getAttribute("lang"), options.locale ? "pt" : "en");
    }
    assert.deepEqual(findings, []);
  });
}
