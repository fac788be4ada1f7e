import assert from "node:assert/strict";
import { test } from "node:test";
import { graphql, launch, serve, signIn } from "./support.js";

test("GraphiQL runs its tabs, and keeps the token of a sign-in and the new article through a reload", async (t) => {
  const address = await serve(t);
  const before = await graphql(address, 'mutation { createArticle(input: {title: "Takes the next id", body: "Text."}) { id } }', await signIn(address));
  const page = await (await launch(t)).newPage();
  await page.goto(`${address}/graphql`);
  await page.locator(".graphiql-tab").last().waitFor();
  assert.ok(await page.locator(".graphiql-tab").evaluateAll((tabs) => tabs.every((tab) => tab.getBoundingClientRect().right <= innerWidth && tab.scrollWidth <= tab.clientWidth + 1)));
  for (const [tab, expected] of [["OldSlug", "welcome-to-perene"], ["SignIn", "Demo Editor"], ["Write", "my-first-article"], ["Translate", "schoene-gruesse"]]) {
    if (tab === "Translate") await page.reload();
    await page.getByRole("button", { name: tab, exact: true }).click();
    await page.locator(".graphiql-query-editor").getByText(tab, { exact: true }).waitFor();
    await page.locator(".graphiql-execute-button").click();
    await page.locator(".result-window").getByText(expected).first().waitFor();
  }
  assert.equal((await graphql(address, `{ article(id: ${Number(before.id) + 1}, locale: "de") { locale } }`, await signIn(address))).locale, "de");
});

test("without its scripts, the page says so and its plain box runs the same examples", async (t) => {
  const page = await (await launch(t)).newPage();
  await page.route("**/react.production.min.js", (route) => route.abort());
  await page.goto(`${await serve(t)}/graphql`);
  await page.getByText("could not be loaded").waitFor();
  await page.getByLabel("Example").selectOption({ label: "Languages fall back" });
  await page.getByRole("button", { name: "Run" }).click();
  await page.locator("#result").getByText("Bem-vindo ao Perene").waitFor();
});

test("a page on another origin can call the API, where its origin is allowed", async (t) => {
  const [home, open, closed] = [await serve(t), await serve(t), await serve(t, { PERENE_CORS_ORIGINS: "https://example.com" })];
  const page = await (await launch(t)).newPage();
  await page.goto(`${home}/healthz`);
  const call = async (address) =>
    page.evaluate(async ([address, token]) => {
      const headers = { "Content-Type": "application/json", Authorization: `Bearer ${token}` };
      const body = JSON.stringify({ query: "{ viewer { name } }" });
      return fetch(`${address}/graphql`, { method: "POST", headers, body }).then((reply) => reply.json(), () => "blocked");
    }, [address, await signIn(address)]);
  assert.deepEqual(await call(open), { data: { viewer: { name: "Demo Editor" } } });
  assert.equal(await call(closed), "blocked");
});
