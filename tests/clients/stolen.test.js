import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { assertAccessible, enter, field, menu, open, press, said } from "./pages.js";
import { ADMIN, DEMO, graphql, launch, serve, signIn } from "./support.js";

test("the runbook undoes what a thief did with an admin's account", async (t) => {
  const address = await serve(t, {}, []);
  const victim = { email: "vera@example.com", password: DEMO.password };
  const { id } = await graphql(address, `mutation { createAccount(input: {email: "${victim.email}", name: "Vera", role: ADMIN, password: "${victim.password}"}) { id } }`, await signIn(address, ADMIN));
  const stolen = await signIn(address, victim);
  const steal = (mutation) => graphql(address, `mutation { ${mutation} }`, stolen);
  await steal('createShortLink(input: {code: "prize", destination: "https://example.net/phish"}) { code }');
  const planted = new URL((await steal("createPasswordLink(accountId: 1) { url }")).url).searchParams.get("token");
  const key = (await steal('createApiKey(name: "spare", role: ADMIN) { token }')).token;
  await steal(`updateAccount(id: ${id}, input: {email: "thief@example.net"}) { id }`);
  const { secret } = await steal(`beginSecondFactor(password: "${victim.password}") { secret }`);
  await steal(`confirmSecondFactor(code: "${code(secret)}")`);
  const visit = async () => (await fetch(`${address}/prize`, { redirect: "manual" })).status;
  assert.equal(await visit(), 302);

  const browser = await launch(t);
  const page = await open(browser, address, ADMIN);
  await menu(page, "Accounts");
  await press(page, "Vera");
  await press(page, "Lock out");
  await press(page, "Lock it out");
  assert.match(await said(page), /Links switched off: 1\..*vera@example\.com/s);
  assert.equal(await visit(), 404);
  for (const token of [stolen, key]) await assert.rejects(graphql(address, "{ viewer { id } }", token));
  await assert.rejects(graphql(address, `mutation { resetPassword(token: "${planted}", password: "the thief's own phrase") { token } }`));
  for (const deed of [/prize/, /password link|link to set/i, /spare/]) assert.match(await page.locator("main").innerText(), deed);

  await page.goto(`/admin/accounts?edit=${id}`);
  await assertAccessible(page);
  await press(page, "Put it back");
  assert.equal(await said(page), "The address of Vera is vera@example.com again.");
  await field(page, "Disabled").uncheck();
  await press(page, "Save");
  await press(page, "Make a link to set a password");
  const owner = await browser.newPage();
  await owner.goto(await page.locator(".secret code").textContent());
  await field(owner, "New password").fill("a phrase that only Vera knows");
  await press(owner, "Save");
  await signIn(address, { ...victim, password: "a phrase that only Vera knows" });
});

test("a second factor is set up in My account, and then asked for", async (t) => {
  const page = await open(await launch(t), await serve(t));
  await page.goto("/admin/account");
  await press(page, "Second factor");
  await field(page, "Current password").fill(DEMO.password);
  await press(page, "Set it up");
  assert.ok(await page.getByAltText("QR code").evaluate((picture) => picture.naturalWidth));
  await assertAccessible(page);
  const secret = await page.locator(".secret code").textContent();
  await field(page, "Code").fill("12345");
  await press(page, "Switch on");
  await field(page, "Code").fill(code(secret));
  await press(page, "Switch on");
  const recovery = (await page.locator(".secret code").textContent()).split("\n");
  assert.equal(recovery.length, 10);

  await page.context().clearCookies();
  await page.goto("/admin");
  await page.locator("#email").fill(DEMO.email);
  await page.locator("#password").fill(DEMO.password);
  await press(page, "Sign in");
  assert.match(await said(page), /Give its code too/);
  await field(page, "Code").fill(recovery[3]);
  await enter(page, DEMO);
});

function code(secret) {
  return execFileSync("oathtool", ["--totp", "-b", secret], { encoding: "utf8" }).trim();
}
