import assert from "node:assert/strict";
import { createHmac, generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import Provider from "oidc-provider";

import { field, menu, open, press, said } from "./pages.js";
import { ADMIN, DEMO, graphql, launch, serve } from "./support.js";

/** A real provider, at which anyone signs in by typing an address, and two servers of one site. */
async function start(t, settings = {}, method = "client_secret_basic") {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const stop = () => listener.close().closeAllConnections();
  const [issuer, folder] = [`http://127.0.0.1:${listener.address().port}`, mkdtempSync(join(tmpdir(), "perene-"))];
  const shared = { DATABASE_URL: `sqlite://${folder}/db`, PERENE_OIDC_ISSUER: issuer, PERENE_OIDC_CLIENT_ID: "perene", PERENE_OIDC_CLIENT_SECRET: "a secret", ...settings };
  const second = await serve(t, shared);
  const first = await serve(t, { ...shared, PERENE_PUBLIC_URL: second });
  t.after(() => (stop(), rmSync(folder, { recursive: true })));
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const provider = new Provider(issuer, {
    clients: [{ client_id: "perene", client_secret: "a secret", token_endpoint_auth_method: method, redirect_uris: [`${second}/auth/callback`] }],
    jwks: { keys: [{ ...privateKey.export({ format: "jwk" }), kid: "one" }] },
    claims: { email: ["email", "email_verified"], profile: ["name"] },
    clientAuthMethods: [method],
    pkce: { required: () => true },
    findAccount: (_, id) => ({ accountId: id, claims: () => ({ sub: id, email: id, email_verified: !id.startsWith("unverified") }) }),
  });
  listener.on("request", provider.callback());
  const token = (claims, alg = "RS256") => {
    const now = Math.floor(Date.now() / 1000);
    const parts = [{ alg, kid: "one" }, { iss: issuer, aud: "perene", iat: now, exp: now + 300, sub: "1", email: DEMO.email, email_verified: true, ...claims }];
    const text = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
    const signature = { RS256: () => sign("sha256", Buffer.from(text), privateKey), HS256: () => createHmac("sha256", "a secret").update(text).digest(), none: () => Buffer.alloc(0) };
    return `${text}.${signature[alg]().toString("base64url")}`;
  };
  return { first, second, stop, token };
}

async function identify(page, email) {
  await page.locator("[name=login]").fill(email);
  await page.locator("[name=password]").fill("any");
  await press(page, "Sign-in");
}

test("the code flow begins on one server and ends on another, once", async (t) => {
  const { first, second, stop } = await start(t, { PERENE_PASSWORDS: "false" });
  const page = await (await launch(t)).newPage();
  await page.goto(`${first}/admin/tags`);
  assert.equal(await page.locator("[type=password]").count(), 0);
  await press(page, "Use single sign-on");
  const flow = (await page.context().cookies()).filter(({ name }) => name === "perene_flow");
  await page.goto(`${second}/auth/callback?code=planted&state=wrong`);
  assert.match(await said(page), /not valid here/);
  await page.goBack();

  await identify(page, DEMO.email);
  const callback = page.waitForRequest("**/auth/callback?*");
  await press(page, "Continue");
  assert.equal(page.url(), `${second}/admin/tags`);

  const replay = async () => (await page.context().clearCookies(), await page.context().addCookies(flow), (await page.goto((await callback).url())).status());
  assert.equal(await replay(), 401);
  stop();
  assert.equal(await replay(), 503);
  assert.equal((await fetch(`${second}/readyz`)).status, 200);
});

test("a cancelled sign-in says so, and a provider that verifies no address serves an account that was linked", async (t) => {
  const { second } = await start(t, {}, "client_secret_post");
  const browser = await launch(t);
  const arrive = async (locale, label) => {
    const page = await browser.newPage({ locale });
    await page.goto(`${second}/admin`);
    await press(page, label);
    return page;
  };
  const enter = async () => {
    const page = await arrive("en", "Use single sign-on");
    await identify(page, "unverified@example.com");
    await press(page, "Continue");
    return page;
  };
  const undecided = await arrive("pt", "Usar o login único");
  await press(undecided, "[ Cancel ]");
  assert.match(await said(undecided), /cancelad/);
  assert.match(await said(await enter()), /no account here/);

  const owner = await open(browser, second);
  await owner.goto("/admin/account");
  await press(owner, "Link to single sign-on");
  await identify(owner, "unverified@example.com");
  await press(owner, "Continue");
  assert.equal(await said(owner), "You can now use single sign-on for this account.");
  assert.equal((await enter()).url(), `${second}/admin/articles`);
});

test("an ID token gives only what its signature, audience and address earn", async (t) => {
  const { first, token } = await start(t, { PERENE_OIDC_AUDIENCES: "shop", PERENE_SIGNUP: "true" });
  const enter = async (...given) => (await graphql(first, `mutation { signInWithIdToken(idToken: "${token(...given)}") { token } }`)).token;
  for (const given of [[{}, "none"], [{}, "HS256"], [{ aud: "other" }], [{ iss: "https://other.example" }], [{ exp: 1 }]]) {
    await assert.rejects(enter(...given), /not valid here/);
  }
  for (const verified of [undefined, false, "false"]) await assert.rejects(enter({ email_verified: verified }), /no account here/);
  const rename = (session) => graphql(first, 'mutation { renameViewer(name: "New") { id } }', session);
  await rename(await enter({ email_verified: "true", aud: ["perene", "account"], azp: "perene" }));
  for (const claims of [{ aud: "shop" }, { aud: ["shop", "perene"], azp: "shop" }]) {
    const guest = await enter(claims);
    await graphql(first, "mutation { pinArticle(articleId: 3) { created } }", guest);
    await assert.rejects(rename(guest), /another program/);
    assert.equal(await graphql(first, "{ article(id: 4) { id } }", guest), null);
  }
  await assert.rejects(enter({ sub: "2" }), /no account here/);

  const squatter = await graphql(first, `mutation { signUp(input: {email: "a@example.com", name: "A", password: "${DEMO.password}"}) { token } }`);
  await enter({ sub: "3", email: "A@example.com" });
  await assert.rejects(rename(squatter.token));
});

test("someone who is invited sets a password, and later leaves", async (t) => {
  const browser = await launch(t);
  const admin = await open(browser, await serve(t), ADMIN);
  await menu(admin, "Accounts");
  await field(admin, "Name").fill("Newcomer");
  await field(admin, "E-mail address").fill("new@example.com");
  await press(admin, "Save");
  const page = await browser.newPage();
  await page.goto(await admin.locator(".secret code").textContent());
  await field(page, "New password").fill(DEMO.password);
  await press(page, "Save");
  await press(page, "Delete account");
  await press(page, "Delete my account");
  assert.equal(await said(page), "The account is deleted.");
});
