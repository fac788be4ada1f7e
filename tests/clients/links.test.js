import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible, button, field, open, press, said } from "./pages.js";
import { ADMIN, DEMO, graphql, launch, serve, signIn } from "./support.js";

const rows = (page) => page.locator(".rows.card > li").allInnerTexts();

test("on a phone, a campaign gets a link for each channel, with their sources and files", async (t) => {
  const address = await serve(t, { PERENE_LINK_DOMAINS: "http://127.0.0.1:1, https://go.example.org" });
  const page = await open(await launch(t), address, DEMO, { viewport: { width: 360, height: 740 } });
  await page.goto("/admin/campaigns");
  await field(page, "Paste a destination").fill("https://bücher.example.org/promoção?utm_source=old&a=1");
  await field(page, "Campaign").fill("Outono & cia");
  await field(page, "Channels").fill("newsletter/email, =cmd");
  await press(page, "Make the links");
  assert.equal(await said(page), "Links made: 2");

  const code = await page.locator(".rows.card strong").last().innerText();
  const headers = { Referer: "https://news.example.org/", "User-Agent": "iPhone" };
  const location = (await fetch(address + code, { headers, redirect: "manual" })).headers.get("location");
  assert.equal(new URL(location).search, "?a=1&utm_source=newsletter&utm_medium=email&utm_campaign=Outono+%26+cia");
  while (!(await page.locator(".sources").innerText()).includes("news.example.org")) await page.reload();
  await assertAccessible(page);
  const csv = await (await page.request.get(await button(page, "Download the figures as CSV").getAttribute("href"))).text();
  assert.match(csv, /"link","'=cmd http.*"referrer","news.example.org","1"/s);

  for (const typed of [code, address + code, "bücher.example.org/promoção email"]) {
    await page.goto(`/admin/links?q=${encodeURIComponent(typed)}`);
    assert.ok((await rows(page))[0].startsWith(code), typed);
  }
  await page.getByText("More options").click();
  await field(page, "Paste a destination").fill("https://example.com/ahttps://example.com/b");
  await field(page, "Custom code").fill("poster ");
  await field(page, "Domain").selectOption("go.example.org");
  await press(page, "Shorten");
  assert.match(await said(page), /two addresses/);
  await press(page, "Keep it as one");
  assert.equal(await page.locator("h1").innerText(), "https://go.example.org/poster");
  await field(page, "Pass on utm_ parameters").check();
  await press(page, "Save");
  assert.ok(await field(page, "Pass on utm_ parameters").isChecked());
  await assertAccessible(page);
  await page.goto(await button(page, "As PNG").getAttribute("href"), { waitUntil: "load" });
  assert.equal(await page.evaluate("document.images[0].naturalWidth"), (29 + 8) * 32);
});

test("an editor sees what was reported, and settles a link's reports at once", async (t) => {
  const [address, browser] = await Promise.all([serve(t), launch(t)]);
  const ana = { email: "ana@example.com", password: ADMIN.password };
  const account = `email: "${ana.email}", name: "Ana", password: "${ana.password}", role: AUTHOR`;
  await graphql(address, `mutation { createAccount(input: { ${account} }) { id } }`, await signIn(address, ADMIN));
  const token = await signIn(address, ana);
  const shorten = async (input) => (await graphql(address, `mutation { createShortLink(input: { ${input} }) { code } }`, token)).code;
  const [code] = [await shorten('destination: "https://bad.example.org/login"'), await shorten('destination: "https://a.bad.example.org/"')];
  for (const reason of ["One", "Two", "Three"]) await graphql(address, `mutation { reportShortLink(code: "${code}", reason: "${reason}") }`);
  await graphql(address, `mutation { updateShortLink(code: "${code}", input: { destination: "https://example.com/" }) { id } deactivateShortLink(code: "${code}") { id } }`, token);

  const page = await open(browser, address);
  await page.goto("/admin/moderation");
  assert.match(await page.locator("[aria-labelledby=reports]").innerText(), /bad.example.org\/login.*Re-pointed since.*Earlier reports: 2/s);
  await press(page, "Keep it off");
  await press(page, "Block this host");
  assert.match(await said(page), /lead to bad.example.org,.*stops now: 1\./);
  await press(page, "Block");
  await press(page, "Resolve");
  await page.getByText("No open reports.").waitFor();
  await press(page, "Resolved reports");
  await page.getByText("Three").waitFor();
  await assertAccessible(page);

  const author = await open(browser, address, ana);
  await author.goto(`/admin/links/${code}`);
  await author.getByText("only an editor can re-point it").waitFor();
  await author.goto(`/admin/links/${await shorten('articleId: 1, query: "utm_source=a"')}`);
  assert.equal(await field(author, "Tracking, for an article").inputValue(), "utm_source=a");
  await graphql(address, "mutation { deleteArticle(id: 1) }", await signIn(address));
  await author.reload();
  await author.getByText("Its article was deleted").waitFor();
  assert.equal(await field(author, "Destination").inputValue(), "");
});
