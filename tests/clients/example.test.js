// The site in examples/astro, as `npm run build` left it.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { assertAccessible, open, press } from "./pages.js";
import { ADMIN, graphql, launch, root, serve, signIn } from "./support.js";

const example = join(root, "examples/astro");

async function start(t, { flags = ["--demo"], rateLimit = "0" } = {}) {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const site = `http://127.0.0.1:${port}`;
  const perene = await serve(t, { PERENE_ARTICLE_URL: `${site}/{locale}/blog/{slug}`, PERENE_PAGE_URL: `${site}/{locale}/{slug}`, PERENE_PREVIEW_URL: `${site}/preview/{token}?locale={locale}`, PERENE_RATE_LIMIT: rateLimit }, flags);
  const session = await signIn(perene, ADMIN);
  const write = (mutation) => graphql(perene, `mutation { ${mutation} }`, session);
  const env = { HOST: "127.0.0.1", PORT: port, PERENE_API: `${perene}/graphql`, PERENE_KEY: (await write('createApiKey(name: "Site") { token }')).token };
  const server = spawn(process.execPath, ["dist/server/entry.mjs"], { cwd: example, env, stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => server.kill());
  await once(server.stdout, "data");
  return { site, perene, write, env };
}

async function assertAnswers(site, expected) {
  for (const [path, answer] of Object.entries(expected)) {
    const reply = await fetch(site + path, { redirect: "manual" });
    assert.equal(`${reply.status} ${reply.headers.get("location") ?? ""}`.replace(site, "").trim(), answer, path);
    if (reply.status >= 400) assert.match(await reply.text(), /<h1>/, path);
  }
}

test("the example answers with real statuses", async (t) => {
  // So low that only the key can keep the site within it.
  const { site } = await start(t, { rateLimit: "12" });
  await assertAnswers(site, {
    "/": "302 /en/",
    "/blog": "301 /en/blog/",
    "/blog/hello-world?a=1": "301 /en/blog/welcome-to-perene?a=1",
    "/?p=12": "301 /en/blog/brewing-better-coffee",
    "/ja/blog/summer-sale": "302 /pt-BR/blog/promocao-de-verao?lang=ja",
    "/en/blog/about": "301 /en/about",
    "/pt-br/": "301 /pt-BR/",
    "/pt-br/recipes": "301 /pt-BR/recipes",
    "/newsletter": "410",
    "/en/about": "200",
    "/en/blog/": "200",
    ...Object.fromEntries(["/en/blog/autumn-menu", "/unknown", "/en/blog?page=3", "/en/blog?page=x", "/!/blog", "/en/blog?tag=none", "/en/blog?month=2001-1", "/preview/wrong?locale=!"].map((path) => [path, "404"])),
  });
  assert.match(await (await fetch(`${site}/sitemap.xml`)).text(), /<loc>[^<]*\/en\/flat-white<\/loc>/);
  assert.match(await (await fetch(`${site}/robots.txt`)).text(), /^Sitemap: http.*\/sitemap\.xml$/m);
});

test("an empty site has a front page, and no article takes a page of the site's own away", async (t) => {
  const { site, write } = await start(t, { flags: [] });
  await assertAnswers(site, { "/en/": "500" });
  await write(`setModel(sdl: ${JSON.stringify(readFileSync(join(example, "model.graphql"), "utf8"))}) { breaking }`);
  await assertAnswers(site, { "/": "302 /en/", "/en/": "200", "/en/recipes": "200" });
  await write('createArticle(input: {kind: PAGE, title: "Archive", body: "All we wrote."}) { id } publishArticle(id: 1) { id }');
  assert.match(await (await fetch(`${site}/en/archive`)).text(), /All we wrote\..*<h2>Tags/s);
  await write("deleteArticle(id: 1)");
  await assertAnswers(site, { "/en/archive": "200" });
});

test("a reader pages, filters, searches and keeps their language", async (t) => {
  const { site, write } = await start(t);
  const page = await (await launch(t)).newPage({ baseURL: site });
  const texts = (selector) => page.locator(selector).allInnerTexts();
  await page.goto("/");
  assert.deepEqual(await texts(".hero h2, .question summary"), ["Coffee, roasted this week", "Do you deliver?"]);
  await press(page, "Recipes");
  await page.getByLabel("Level").selectOption("Easy");
  await page.getByLabel("Minutes at most").fill("60");
  await press(page, "Filter");
  assert.deepEqual(await texts(".cards h2"), ["Flat white"]);
  await press(page, "Manual");
  await page.locator(".sidebar ul ul ul a").first().click();
  await page.locator(".sidebar ul ul ul [aria-current]").waitFor();
  assert.equal((await texts(".breadcrumbs a")).length, 2);

  await press(page, "Blog");
  await press(page, "2");
  assert.deepEqual(await texts(".cards h2"), ["Keeping beans fresh"]);
  await page.getByLabel("Search").pressSequentially("kett");
  await page.locator("search mark").getByText("kettle").first().waitFor();
  await press(page, "The water matters too");
  assert.deepEqual(await texts(".contents a"), ["Hardness", "Temperature", "Without a thermometer"]);
  assert.deepEqual(await texts(".neighbours bdi"), ["Keeping beans fresh", "Welcome to Perene"]);
  assert.deepEqual(await page.locator("link[hreflang]").evaluateAll((links) => links.map((link) => link.hreflang)), ["en", "ar", "pt-BR", "x-default"]);
  assert.match(await page.locator('[property="og:image"]').getAttribute("content"), /\/media\//);

  await press(page, "日本語");
  assert.deepEqual([await page.locator("html").getAttribute("lang"), await page.locator("article").getAttribute("lang")], ["ja", "en"]);
  assert.match(await page.locator(".menu a").first().getAttribute("href"), /\?lang=ja$/);
  for (let number = 0; number < 12; number++) {
    const { id } = await write(`createArticle(input: {title: "Zebra ${number}", body: "Stripes"}) { id }`);
    await write(`publishArticle(id: ${id}) { id }`);
  }
  await page.getByLabel("検索").fill("zebra");
  await page.keyboard.press("Enter");
  await page.waitForURL("**/ja/search?q=zebra");
  await press(page, "次の結果");
  assert.equal((await texts("main .hits a")).length, 2);

  for (const [colorScheme, width] of [["light", 1200], ["dark", 375]]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    for (const path of ["/en/", "/en/blog/the-water-matters-too", "/ar/blog", "/ja/archive", "/es/recipes", "/en/almond-cake", "/en/manual", "/newsletter"]) {
      await page.goto(path);
      await assertAccessible(page);
    }
  }
});

test("a preview stays private, shows its cover, and is framed by the console", async (t) => {
  const { perene, write } = await start(t);
  await write('stageTranslation(articleId: 2, locale: "en", input: {title: "Better still", body: "Soon."}) { title }');
  const page = await open(await launch(t), perene);
  await page.goto("/admin/articles/2/en");
  await page.getByRole("button", { name: "On the site" }).click();
  await page.frameLocator("iframe").getByRole("heading", { name: "Better still" }).waitFor();
  const preview = await page.goto((await write("createPreviewToken(articleId: 2) { url }")).url);
  assert.deepEqual([await page.locator(".lead img").count(), preview.headers()["referrer-policy"]], [1, "no-referrer"]);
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
  assert.deepEqual([1 in articles, 4 in articles, articles[2].translations[0].title], [false, false, "Better still"]);
});

test("the docs quote the example as it is", () => {
  const quotes = [...readFileSync(join(root, "docs/front-ends.md"), "utf8").matchAll(/\(\.\.\/examples\/astro\/(\S+)\):\n\n```\w+\n([^]*?)```/g)];
  assert.equal(quotes.length, 4);
  for (const [, file, code] of quotes) assert.ok(readFileSync(join(example, decodeURI(file)), "utf8").includes(code), file);
});

test("the example's model is the demo's", () => {
  assert.equal(readFileSync(join(example, "model.graphql"), "utf8"), readFileSync(join(root, "src/features/demo/model.graphql"), "utf8"));
});
