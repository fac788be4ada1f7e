// What every form of the console must withstand: double clicks, old pages, a server that is away, and a phone.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { button, enter, field, open, press, said, slowDown } from "./pages.js";
import { ADMIN, DEMO, graphql, launch, serve, signIn } from "./support.js";

/** As a hand does it: twice in one place, whatever is there by then. */
async function doubleClick(page, name, pause) {
  const target = button(page, name);
  await target.click({ trial: true });
  const { x, y, width, height } = await target.boundingBox();
  const session = await page.context().newCDPSession(page);
  for (const clickCount of [1, 2]) {
    for (const type of ["mousePressed", "mouseReleased"]) {
      session.send("Input.dispatchMouseEvent", { type, x: x + width / 2, y: y + height / 2, button: "left", clickCount }).catch(() => {});
    }
    await sleep(pause);
  }
  await page.locator(".notice.good").waitFor();
  await page.waitForLoadState("networkidle");
}

for (const [latency, javaScriptEnabled] of [[400, true], [400, false], [0, true], [0, false]]) {
  test(`a double click acts once, with ${latency} ms of latency and JavaScript ${javaScriptEnabled ? "on" : "off"}`, async (t) => {
    const address = await serve(t);
    const [page, token] = [await open(await launch(t), address, DEMO, { javaScriptEnabled }), await signIn(address)];
    for (const reason of ["One", "Two", "Three"]) {
      await graphql(address, `mutation { updateShortLink(code: "summer", input: {destination: "https://example.com/${reason}"}) { id } reportShortLink(code: "summer", reason: "${reason}") }`, token);
    }
    await graphql(address, "mutation { pinArticle(articleId: 3) { created } }", token);
    await slowDown(page, latency);
    const twice = async (path, name, typed = {}) => {
      await page.goto(`/admin/${path}`);
      for (const [label, value] of Object.entries(typed)) await field(page, label).fill(value);
      await doubleClick(page, name, 250);
      return said(page);
    };
    await twice("articles/new", "Save draft", { Title: "Once", Text: "Only." });
    assert.equal(await twice("articles/2/en", "Update the live article", { Text: "Newer." }), "Saved, and live.");
    await twice("links", "Shorten", { "Paste a destination": "https://example.com/once" });
    // After a first action each list stands where it will stand after the next.
    await page.goto("/admin/moderation");
    await press(page, "Resolve");
    await doubleClick(page, "Resolve", 250);
    await page.goto("/admin/pins");
    await press(page, "Unpin");
    await doubleClick(page, "Unpin", 250);
    const counts = await Promise.all(
      ["articles(filter: {status: [DRAFT]}) { totalCount }", "shortLinks { totalCount }", "abuseReports { nodes { reason } }", "pins { count }"].map((query) => graphql(address, `{ ${query} }`, token)),
    );
    assert.deepEqual(counts, [{ totalCount: 2 }, { totalCount: 5 }, { nodes: [{ reason: "One" }] }, { count: 1 }]);
    const passwords = { "Current password": DEMO.password, "New password": "another long passphrase" };
    assert.equal(await twice("account", "Change password", passwords), "Your password was changed.");
  });
}

test("a reload makes no second key or report, and does not say it again", async (t) => {
  const address = await serve(t);
  const [page, token] = [await open(await launch(t), address), await signIn(address)];
  await page.goto("/admin/account");
  await field(page, "What it is for").fill("Build");
  await press(page, "Make a key");
  await page.reload();
  assert.equal(await page.locator("main .notice").count(), 0);
  await page.goto("/summer+");
  await page.getByText("Report this link").click();
  await field(page, "What is wrong with it?").fill("Spam");
  await press(page, "Send report");
  await page.reload();
  assert.equal((await graphql(address, "{ viewer { apiKeys { id } } }", token)).apiKeys.length, 1);
  assert.equal((await graphql(address, "{ abuseReports { nodes { id } } }", token)).nodes.length, 1);
});

for (const javaScriptEnabled of [true, false]) {
  test(`Back and Save overwrite nobody, and Enter publishes nothing, with JavaScript ${javaScriptEnabled ? "on" : "off"}`, async (t) => {
    const [address, browser] = [await serve(t), await launch(t)];
    const [first, second] = [await open(browser, address, DEMO, { javaScriptEnabled }), await open(browser, address, ADMIN)];
    for (const [page, words] of [[first, "First."], [second, "Second."]]) {
      await page.goto("/admin/articles/2/en");
      await field(page, "Text").fill(words);
      await press(page, "Update the live article");
    }
    await first.goBack();
    await field(first, "Title").fill("Embargoed");
    await first.keyboard.press("Enter");
    await field(first, "Title").fill("Brewing better coffee");
    await press(first, "Update the live article");
    const { body, translations } = await graphql(address, "{ article(id: 2) { body translations { version } } }");
    assert.deepEqual([body, translations[0].version], ["Second.", 3]);
  });
}

test("a text that met a stopped server is offered on return, and collides with what was saved since", async (t) => {
  const address = await serve(t);
  const page = await open(await launch(t), address);
  await page.goto("/admin/articles/2/en");
  await page.context().setOffline(true);
  await field(page, "Text").fill("An hour's work.");
  await page.getByText("The preview failed").waitFor();
  await press(page, "Update the live article");
  await page.context().setOffline(false);
  await graphql(address, 'mutation { updateArticle(id: 2, input: {summary: "Theirs."}) { id } }', await signIn(address));

  await page.goto("/admin/articles/2/en");
  await button(page, "Bring them back").click();
  await press(page, "Update the live article");
  assert.match(await said(page), /Someone else saved/);
  await press(page, "Update the live article");
  assert.deepEqual(await graphql(address, "{ article(id: 2) { summary body } }"), { summary: "Theirs.", body: "An hour's work." });
  assert.deepEqual(await page.evaluate(() => Object.keys(localStorage)), []);
});

test("leaving with unsaved text warns, and a text that is too long is not sent", async (t) => {
  const page = await open(await launch(t), await serve(t));
  await page.goto("/admin/articles/2/en");
  await field(page, "Text").click();
  await field(page, "Text").fill("あ".repeat(50_001));
  assert.equal(await page.locator("#body").evaluate((area) => area.validationMessage), "Use at most 50000 characters.");
  const warned = page.waitForEvent("dialog");
  await press(page, "Pages");
  assert.equal((await warned).type(), "beforeunload");
});

test("a date is shown in its zone, and one that the clocks skip is refused", async (t) => {
  const address = await serve(t);
  const token = await signIn(address);
  await graphql(address, 'mutation { updateShortLink(code: "summer", input: {expiresAt: "2030-11-03T06:30:20Z"}) { code } }', token);
  const page = await open(await launch(t), address, DEMO, { timezoneId: "America/New_York" });
  await page.goto("/admin/links/summer");
  const expiry = field(page, "Expires at (America/New York)");
  assert.equal(await expiry.inputValue(), "2030-11-03T01:30");
  await press(page, "Save");
  assert.equal(await said(page), "There was nothing to change.");
  await expiry.fill("2031-03-09T02:30");
  assert.match(await expiry.evaluate((input) => input.validationMessage), /clocks skip/);
});

test("pins follow a finger, Esc puts them back, and an order that was not saved is not shown", async (t) => {
  const address = await serve(t);
  const page = await open(await launch(t), address, DEMO, { hasTouch: true, isMobile: true, viewport: { width: 375, height: 700 } });
  await page.goto("/admin/pins");
  const shown = () => page.locator("#pins li").evaluateAll((items) => items.map((item) => item.dataset.id).join());
  const session = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => session.send("Input.dispatchTouchEvent", { type, touchPoints });
  const dragFirstDown = async (expected) => {
    const { x, y } = await page.locator(".grip").first().boundingBox();
    await touch("touchStart", { x: x + 20, y: y + 20 });
    for (const down of [60, 150, 250]) await touch("touchMove", { x: x + 20, y: y + down });
    await page.locator(`#pins li:first-child[data-id='${expected}']`).waitFor();
  };
  await dragFirstDown(2);
  await page.keyboard.press("Escape");
  await touch("touchEnd");
  assert.equal(await shown(), "1,2");
  await dragFirstDown(2);
  await touch("touchEnd");
  await page.locator("#announce", { hasText: "2 / 2" }).waitFor();

  await page.context().clearCookies();
  const up = page.getByRole("button", { name: "Move up: Welcome to Perene" });
  assert.ok((await up.boundingBox()).height >= 44);
  await up.click();
  await page.getByText("The new order was not saved").waitFor();
  assert.equal(await shown(), "2,1");
});

test("behind nginx with TLS, the cookie is Secure and forms go through", async (t) => {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const outside = `127.0.0.1:${probe.address().port}`;
  await once(probe.close(), "close");
  const inside = await serve(t, { PERENE_PUBLIC_URL: `https://${outside}`, PERENE_TRUSTED_PROXIES: "127.0.0.1" });
  const cwd = mkdtempSync(join(tmpdir(), "nginx-"));
  execFileSync("openssl", "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key -out certificate".split(" "), { cwd, stdio: "ignore" });
  const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path .;`).join(" ");
  const proxy = `listen ${outside} ssl; ssl_certificate certificate; ssl_certificate_key key; location / { proxy_pass ${inside}; proxy_set_header Host $http_host; }`;
  writeFileSync(join(cwd, "config"), `daemon off; master_process off; pid pid; events {} http { access_log off; ${folders} server { ${proxy} } }`);
  const nginx = spawn("nginx", ["-p", cwd, "-c", "config", "-e", "stderr"], { env: { PATH: `${process.env.PATH}:/usr/sbin` }, stdio: "inherit" });
  t.after(() => (nginx.kill(), rmSync(cwd, { recursive: true })));

  const page = await (await launch(t)).newPage({ baseURL: `https://${outside}`, ignoreHTTPSErrors: true, locale: "en" });
  await page.goto("/admin");
  await enter(page, DEMO);
  await page.goto("/admin/articles/4/en");
  await press(page, "Publish now");
  assert.equal(await said(page), "The article is published.");
  const cookies = (await page.context().cookies()).map(({ name, secure, httpOnly }) => ({ name, secure, httpOnly }));
  assert.deepEqual(cookies.sort((a, b) => a.name.localeCompare(b.name)), ["perene_known_2", "perene_session"].map((name) => ({ name, secure: true, httpOnly: true })));
});
