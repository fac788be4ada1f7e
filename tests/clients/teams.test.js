import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { assertAccessible, field, menu, open, press, said } from "./pages.js";
import { ADMIN, DEMO, graphql, launch, serve, signIn } from "./support.js";

test("three people take a text from its request to its scheduled publication", async (t) => {
  const [address, browser] = [await serve(t), await launch(t)];
  const admin = await open(browser, address, ADMIN);
  await menu(admin, "Accounts");
  const korean = { email: "korean@example.com", password: "yet another long passphrase" };
  for (const [label, value] of [["Name", "Agency"], ["E-mail address", korean.email], ["Password", korean.password], ["Translates", "KO"]]) {
    await field(admin, label).fill(value);
  }
  await field(admin, "May not publish").check();
  await press(admin, "Save");

  const editor = await open(browser, address, DEMO, { timezoneId: "UTC" });
  await editor.goto("/admin/articles/1/en");
  await editor.getByText("Request translations").click();
  await field(editor, "한국어").check();
  await field(editor, "Other languages").fill("it");
  await press(editor, "Request");
  assert.equal(await said(editor), "Requested: 한국어, Italiano.");

  const translator = await open(browser, address, korean);
  const openTask = async (page) => (await press(page, "My tasks 1"), press(page, "Welcome to Perene"));
  await openTask(translator);
  await field(translator, "Title").fill("환영합니다");
  await field(translator, "Text").fill("첫 번째 글.");
  // The original changes while it is being translated.
  await graphql(address, 'mutation { updateArticle(id: 1, input: {summary: "This article was renamed, and its old address still works."}) { id } }', await signIn(address));
  await press(translator, "Submit for review");

  await editor.reload();
  await openTask(editor);
  await field(editor, "What should change").fill("The summary is missing.");
  await press(editor, "Return for changes");

  await translator.reload();
  await openTask(translator);
  await translator.getByText("The summary is missing.").waitFor();
  assert.deepEqual(await translator.locator(".source :is(del, ins)").allTextContents(), ["first", "old"]);
  await assertAccessible(translator);
  await field(translator, "Summary").fill("요약.");
  await press(translator, "Submit for review");

  await editor.reload();
  await press(editor, "Make a preview link");
  const outsider = await browser.newPage();
  await outsider.goto(await editor.locator(".secret code").textContent());
  await outsider.getByRole("heading", { name: "환영합니다" }).waitFor();

  await editor.getByText("Later", { exact: true }).click();
  // With seconds, which only a script can give, so that the test need not wait for a minute to end.
  await field(editor, "Goes live at (UTC)").evaluate((input) => Object.assign(input, { step: 1, value: new Date(Date.now() + 6000).toISOString().slice(0, 19) }));
  await press(editor, "Schedule");
  assert.equal(await said(editor), "Scheduled. This text goes live at that time.");
  const live = async () => (await graphql(address, '{ article(id: 1) { translation(locale: "ko", strict: true) { summary outdated } } }')).translation;
  for (let tries = 0; tries < 150 && !(await live()); tries++) await sleep(200);
  assert.deepEqual(await live(), { summary: "요약.", outdated: false });
  await press(translator, "My tasks");
  assert.deepEqual(await translator.locator(".rows li").allTextContents(), ["No tasks.", "No tasks."]);
});
