// The site in examples/astro, as `npm run build` left it.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import axe from "axe-core";
import { press } from "./pages.js";
import { graphql, launch, root, serve, signIn } from "./support.js";

const example = join(root, "examples/astro");

async function start(t) {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const site = `http://127.0.0.1:${port}`;
  // So low that only the key can keep the site within it.
  const perene = await serve(t, { PERENE_ARTICLE_URL: `${site}/{locale}/posts/{slug}`, PERENE_PAGE_URL: `${site}/{locale}/{slug}`, PERENE_PREVIEW_URL: `${site}/preview/{token}?locale={locale}`, PERENE_RATE_LIMIT: "12" });
  const session = await signIn(perene);
  const write = (mutation) => graphql(perene, `mutation { ${mutation} }`, session);
  const env = { HOST: "127.0.0.1", PORT: port, PERENE_API: `${perene}/graphql`, PERENE_KEY: (await write('createApiKey(name: "Site") { token }')).token };
  const server = spawn(process.execPath, ["dist/server/entry.mjs"], { cwd: example, env, stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => server.kill());
  await once(server.stdout, "data");
  return { site, write, env };
}

test("the example answers with real statuses", async (t) => {
  const { site, write } = await start(t);
  await write('renameTag(name: "Guides", to: "Coffee") { slug }');
  const expected = {
    "/": "302 /en/",
    "/blog/hello-world?a=1": "301 /en/posts/welcome-to-perene?a=1",
    "/?p=12": "301 /en/posts/brewing-better-coffee",
    "/ja/posts/summer-sale": "302 /pt-BR/posts/promocao-de-verao",
    "/en/posts/about": "301 /en/about",
    "/en/tags/guides": "301 /en/tags/coffee",
    "/newsletter": "410",
    "/en/about": "200",
    ...Object.fromEntries(["/en/posts/autumn-menu", "/unknown", "/en/?page=3", "/en/?page=x", "/!/tags/coffee", "/en/archive/2001-1", "/preview/wrong?locale=!"].map((path) => [path, "404"])),
  };
  for (const [path, answer] of Object.entries(expected)) {
    const reply = await fetch(site + path, { redirect: "manual" });
    assert.equal(`${reply.status} ${reply.headers.get("location") ?? ""}`.replace(site, "").trim(), answer, path);
  }
});

test("a reader pages, reads, searches and changes language, and a preview stays private", async (t) => {
  const { site, write } = await start(t);
  const page = await (await launch(t)).newPage({ baseURL: site });
  const texts = (selector) => page.locator(selector).allInnerTexts();
  await page.goto("/");
  await press(page, "2");
  assert.deepEqual(await texts(".cards h2"), ["Keeping beans fresh"]);

  await page.getByLabel("Search").pressSequentially("kett");
  await page.locator("search mark").getByText("kettle").first().waitFor();
  await press(page, "The water matters too");
  assert.deepEqual(await texts(".contents a"), ["Hardness", "Temperature", "Without a thermometer"]);
  assert.deepEqual(await texts(".neighbours bdi"), ["Keeping beans fresh", "Welcome to Perene"]);
  assert.equal((await texts("section h2 a"))[0], "Brewing better coffee");
  assert.deepEqual(await page.locator("link[hreflang]").evaluateAll((links) => links.map((link) => link.hreflang)), ["en", "ar", "pt-BR", "x-default"]);

  await press(page, "العربية");
  assert.deepEqual([await page.locator("html").getAttribute("dir"), await texts("h1")], ["rtl", ["الماء مهم أيضا"]]);
  await press(page, "قهوة");
  assert.equal((await texts(".cards h2")).length, 4);
  await page.goto("/en/archive");
  await page.locator(".chips").first().locator("a").last().click();
  await page.getByText("Keeping beans fresh").waitFor();

  const preview = await page.goto((await write("createPreviewToken(articleId: 4) { url }")).url);
  assert.deepEqual([await texts("h1"), preview.headers()["referrer-policy"]], [["Autumn menu"], "no-referrer"]);

  for (const [colorScheme, width] of [["light", 1200], ["dark", 375]]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    for (const path of ["/en/", "/en/posts/the-water-matters-too", "/ar/", "/ja/archive", "/unknown"]) {
      await page.goto(path);
      await page.evaluate(axe.source);
      const serious = (await page.evaluate("axe.run()")).violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      assert.deepEqual([serious.map(({ id }) => id), await page.evaluate(() => document.documentElement.scrollWidth > innerWidth)], [[], false], path);
    }
  }
});

test("a rebuild fetches only what changed", async (t) => {
  const [{ write, env }, folder] = [await start(t), mkdtempSync(join(tmpdir(), "perene-"))];
  t.after(() => rmSync(folder, { recursive: true }));
  const sync = () => execFileSync(process.execPath, ["sync.ts", join(folder, "articles.json")], { cwd: example, env, encoding: "utf8" });
  sync();
  assert.equal(sync(), "");
  await write('updateArticle(id: 2, input: {title: "Better still"}) { id } unpublishArticle(id: 1) { id }');
  assert.equal(sync(), "Fetched 2\nRemoved 1\n");
  const { articles } = JSON.parse(readFileSync(join(folder, "articles.json")));
  assert.deepEqual([Object.keys(articles), articles[2].translations[0].title], [["2", "3", "5", "6", "7"], "Better still"]);
});

test("the docs quote the example as it is", () => {
  const quotes = [...readFileSync(join(root, "docs/front-ends.md"), "utf8").matchAll(/\(\.\.\/examples\/astro\/(\S+)\):\n\n```\w+\n([^]*?)```/g)];
  assert.equal(quotes.length, 6);
  for (const [, file, code] of quotes) assert.ok(readFileSync(join(example, decodeURI(file)), "utf8").includes(code), file);
});
