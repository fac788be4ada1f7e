import assert from "node:assert/strict";
import { once } from "node:events";
import { globSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { assertAccessible, button, field, open, press, said, slowDown, source } from "./pages.js";
import { ADMIN, DEMO, graphql, launch, root, serve, signIn } from "./support.js";

async function blank(t, options) {
  const address = await serve(t);
  const page = await open(await launch(t), address, DEMO, options);
  page.on("pageerror", assert.ifError);
  await page.goto("/admin/articles/new");
  await field(page, "Text").click();
  return [page, address];
}

async function keys(page, ...all) {
  for (const one of all) await (/^(Control\+.*|Shift\+.*|Enter|End|Home|Tab|Backspace|ArrowLeft)$/.test(one) ? page.keyboard.press(one) : page.keyboard.type(one));
}

test("keys and buttons format a text, whose marks show only at the caret, beside a preview that follows", async (t) => {
  const [page] = await blank(t);
  await keys(page, "Control+Alt+2", "Tea", "Enter", "Enter", "Use ", "Control+b", "hot", "Control+b", " water, as in ", "Control+k", "brewing");
  await button(page, "Brewing better coffee Published").click();
  await keys(page, "Enter", "Enter", "Enter");
  await button(page, "List").click();
  await keys(page, "one", "Enter", "two", "Shift+Control+ArrowLeft", "Control+i", "End");
  assert.match(await source(page), /^## Tea\n\nUse \*\*hot\*\* water, as in \[Brewing better coffee\]\(\S+\/brewing-better-coffee\S*\)\n\n- one\n- \*two\*$/);
  assert.deepEqual((await page.locator(".cm-line").allTextContents()).filter(Boolean), ["Tea", "Use hot water, as in Brewing better coffee", "• one", "• *two*"]);
  assert.equal(await page.locator("#preview li em").textContent(), "two");
  await assertAccessible(page);
  await button(page, "Markdown").click();
  assert.equal(await page.locator(".cm-line").first().textContent(), "## Tea");
  const focused = () => field(page, "Text").evaluate((editor) => editor.matches(":focus"));
  assert.ok(await focused());
  await keys(page, "Tab");
  assert.ok(!(await focused()));
});

test("Enter makes a paragraph or leaves a block, and the keys for emphasis leave no stray mark", async (t) => {
  const [page] = await blank(t);
  for (const [typed, expected] of [
    [["First.", "Enter", "Second."], "First.\n\nSecond."],
    [["- one", "Enter", "two", "Enter", "Enter", "After"], "- one\n- two\n\nAfter"],
    [["- one", "Enter", "Enter", "After"], "- one\n\nAfter"],
    [["> said", "Enter", "Enter", "After"], "> said\n\nAfter"],
    [["Control+b", "bold ", "Control+b", "plain"], "**bold** plain"],
    [["Control+b", "Control+i", "both", "Control+i", "Control+b", " plain"], "***both*** plain"],
    [["a ", "Control+b", "Control+b", "b"], "a b"],
    [["Control+b", "one two six", ...Array(4).fill("ArrowLeft"), "Shift+Control+ArrowLeft", "Control+b"], "**one** two **six**"],
    [["To <your name>"], "To \\<your name>"],
    [["Control+k", "ana@example.org", "Enter"], "[ana@example.org](mailto:ana@example.org)"],
  ]) {
    await keys(page, "Control+a", "Backspace", ...typed);
    assert.equal(await source(page), expected);
  }
});

test("a paste from Word, Google Docs or a web page keeps its structure, and its words stay words", async (t) => {
  const [page] = await blank(t);
  const word = (level, sign, words) => `<p class=MsoListParagraph style='mso-list:l0 level${level} lfo1'><![if !supportLists]><span style='mso-list:Ignore'>${sign}<span>&nbsp; </span></span><![endif]>${words}<o:p></o:p></p>`;
  const span = (style, words) => `<span style="font-size:11pt;${style}">${words}</span>`;
  for (const [html, expected] of [
    [`<style>p {}</style><h1>Plan</h1><p class=MsoNormal><b>Now</b>, <a href="https://example.com/">here</a></p><p>&nbsp;</p>${word(1, "1.", "One")}${word(2, "o", "Under")}${word(1, "2.", "Two")}`, "# Plan\n\n**Now**, [here](https://example.com/)\n\n1. One\n   - Under\n2. Two"],
    [`<b style="font-weight:normal;" id="docs-internal-guid-1"><h2>${span("font-weight:700", "Plan")}</h2><p>${span("font-weight:700", "Now ")}${span("font-style:italic", "or")}${span("font-weight:400", " never")}</p><ul><li><p>One</p></li><ul><li><p>Under</p></li></ul></ul></b>`, "## Plan\n\n**Now** *or* never\n\n- One\n  - Under"],
    [`<p>2 * 3 &lt;b&gt; <img src="file:///a.png" alt="A"></p><table><tr><td>a|b</td><td><i>c</i></td></tr><tr><td>1</td></tr></table><script>1</script>`, "2 \\* 3 \\<b> A\n\n| a\\|b | *c* |\n| --- | --- |\n| 1 |  |"],
    [`<p>10<sup>6</sup> <b>Hel</b><b>lo</b> <b>Note:</b>text</p><a href="https://example.com/"><h2>Card</h2><p>More</p></a><pre>a  b</pre>`, "10<sup>6</sup> **Hello** <strong>Note:</strong>text\n\n## [Card](https://example.com/)\n\nMore\n\n```\na  b\n```"],
    [`<table><caption>Sizes</caption><tr><td rowspan=2>a</td><td colspan=2>b</td></tr><tr><td>1</td><td>2</td></tr></table>${word(1, "2.", "Two")}`, "Sizes\n\n| a | b | b |\n| --- | --- | --- |\n| a | 1 | 2 |\n\n2. Two"],
  ]) {
    await page.evaluate((html) => navigator.clipboard.write([new ClipboardItem({ "text/html": new Blob([html], { type: "text/html" }) })]), html);
    await keys(page, "Control+a", "Control+v");
    assert.equal(await source(page), expected);
  }
});

test("on a phone, Japanese is composed inside a bold word, and Arabic runs right to left", async (t) => {
  const [page] = await blank(t, { viewport: { width: 360, height: 740 }, hasTouch: true });
  await button(page, "Bold").tap();
  const session = await page.context().newCDPSession(page);
  for (const text of ["ｎ", "に", "にほ", "にほん"]) await session.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
  await session.send("Input.insertText", { text: "日本" });
  assert.equal(await source(page), "**日本**");
  await page.goto("/admin/articles/1/ar");
  assert.equal(await field(page, "Text").evaluate((editor) => getComputedStyle(editor).direction), "rtl");
  await assertAccessible(page);
});

// TEST_TEXTS is a pattern of other Markdown files to try.
test("a text that is opened and saved is the same byte for byte, and an edit changes only what was edited", async (t) => {
  const address = await serve(t, { PERENE_MAX_BODY_CHARS: "500000", PERENE_RATE_LIMIT: "0", PERENE_ARTICLES_PER_HOUR: "100000" }, []);
  const [page, token] = [await open(await launch(t), address, ADMIN), await signIn(address, ADMIN)];
  const files = globSync(process.env.TEST_TEXTS ?? join(root, "docs/[a-c]*.md"));
  for (const body of ["\n\tA  \r\n* b\r\n+ c\n\n\n__d__\u2028e\u00a0\r", ...files.map((file) => readFileSync(file, "utf8"))]) {
    const { id } = await graphql(address, `mutation { createArticle(input: {title: "T", body: ${JSON.stringify(body)}}) { id } }`, token);
    await page.goto(`/admin/articles/${id}/en`);
    await field(page, "Text").focus();
    assert.equal(await source(page), body.replace(/\r\n?/g, "\n"));
    await keys(page, "Control+End", "é");
    await press(page, "Save draft");
    assert.equal((await graphql(address, `{ article(id: ${id}) { body } }`, token)).body, `${body}é`);
  }
  t.diagnostic(`${files.length} files`);
});

test("the real site is framed beside the draft", async (t) => {
  const site = createServer(async (request, reply) => reply.end((await graphql(address, `{ preview(token: "${request.url.slice(1)}") { title } }`))?.title));
  await once(site.listen(0, "127.0.0.1"), "listening");
  t.after(() => site.close());
  const address = await serve(t, { PERENE_PREVIEW_URL: `http://127.0.0.1:${site.address().port}/{token}` });
  const page = await open(await launch(t), address);
  await page.goto("/admin/articles/2/en");
  await button(page, "On the site").click();
  await field(page, "Title").fill("Not yet public");
  await press(page, "Save draft");
  await page.frameLocator("iframe").getByText("Not yet public").waitFor();
});

test("an unsaved copy outlives typing beside its offer, and two New tabs keep one each", async (t) => {
  const context = await (await launch(t)).newContext({ baseURL: await serve(t), locale: "en" });
  const tab = async (title) => {
    const page = await context.newPage();
    page.on("dialog", (dialog) => dialog.accept());
    await page.goto("/admin/articles/new");
    await field(page, "Title").fill(title);
    return page;
  };
  await context.request.post("/admin/sign-in", { form: DEMO });
  const [first, second] = [await tab("First"), await tab("Second")];
  assert.equal(await button(second, "Bring them back").count(), 0);
  await Promise.all([first.close(), second.close()]);
  const third = await tab("Third");
  await third.locator(".notice", { hasText: "First" }).waitFor();
  await third.reload();
  await third.locator(".notice", { hasText: "Second" }).getByRole("button", { name: "Bring them back" }).click();
  await field(third, "Text").fill("Words.");
  await press(third, "Save draft");
  assert.deepEqual([await third.locator("h1").textContent(), await third.evaluate(() => localStorage.length)], ["Second", 2]);
});

test("on a slow line, my draft stays a draft after a colleague has published it, and pins leave with me", async (t) => {
  const [address, browser] = [await serve(t), await launch(t)];
  const [mine, theirs, token] = [await open(browser, address), await open(browser, address, ADMIN), await signIn(address)];
  await slowDown(mine, 300);
  await mine.goto("/admin/articles/2/en");
  await field(mine, "Text").fill("Ready.");
  await press(mine, "Save draft");
  await theirs.goto("/admin/articles/2/en");
  await press(theirs, "Update the live article");
  await field(mine, "Text").fill("Embargoed.");
  await press(mine, "Save draft");
  assert.match(await said(mine), /Someone else/);
  await press(mine, await mine.locator(".bar .primary").innerText());
  assert.deepEqual(await graphql(address, "{ article(id: 2) { body stagedTranslations { body } } }", token), { body: "Ready.", stagedTranslations: [{ body: "Embargoed." }] });

  await graphql(address, "mutation { pinArticle(articleId: 3) { created } }", token);
  await mine.goto("/admin/pins");
  await mine.getByRole("button", { name: "Move up: Summer sale" }).focus();
  await keys(mine, "Enter", "Enter");
  await mine.goto("/admin/account");
  await mine.waitForLoadState("networkidle");
  assert.deepEqual((await graphql(address, "{ pins { pins { articleId } } }", token)).pins.map((pin) => pin.articleId), ["3", "1", "2"]);
});
