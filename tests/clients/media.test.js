import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import axe from "axe-core";

import { button, field, open, press, said } from "./pages.js";
import { DEMO, launch, root, serve } from "./support.js";

const picture = (name) => join(root, "tests/api/media/pictures", name);

async function assertAccessible(page) {
  await page.evaluate(axe.source);
  assert.deepEqual((await page.evaluate("axe.run()")).violations.filter(({ impact }) => ["serious", "critical"].includes(impact)), []);
  assert.ok(await page.evaluate("document.documentElement.scrollWidth <= innerWidth"));
}

/** As a browser tells the editor of a file that was dropped or pasted. */
const hand = (page, how, name, bytes) =>
  field(page, "Text").evaluate(
    (area, [how, name, bytes]) => {
      const window = area.ownerDocument.defaultView;
      const data = new window.DataTransfer();
      data.items.add(new window.File([new Uint8Array(bytes)], name));
      area.dispatchEvent(how === "drop" ? new window.DragEvent(how, { dataTransfer: data }) : new window.ClipboardEvent(how, { clipboardData: data }));
    },
    [how, name, [...bytes]],
  );

test("on a phone, pictures get into a text, onto a cover and into the library", async (t) => {
  const page = await open(await launch(t), await serve(t), DEMO, { viewport: { width: 360, height: 740 } });
  await page.goto("/admin/articles/4/en");
  await field(page, "Text").fill("");
  for (const [how, name] of [["drop", "cmyk.jpg"], ["paste", "palette.png"]]) {
    await hand(page, how, name, readFileSync(picture(name)));
    await page.keyboard.type(`A [flag] by ${how}`);
    await assertAccessible(page);
    await page.keyboard.press("Enter");
    await page.locator("dialog").waitFor({ state: "hidden" });
  }
  await hand(page, "drop", "cut.png", readFileSync(picture("palette.png")).subarray(0, 150));
  await page.locator("dialog").getByText("cut short or damaged").waitFor();
  await page.keyboard.press("Escape");
  assert.match(await field(page, "Text").inputValue(), /^!\[A \\\[flag\\\] by drop\]\(\S+cmyk.jpg\)\n!\[.* by paste\]\(\S+palette.png\)\n$/);
  await button(page, "Preview").click();
  await page.locator("#preview img").first().evaluate((image) => image.decode());
  await press(page, "Save");

  await press(page, "Choose a picture");
  await assertAccessible(page);
  await field(page, "File to upload").setInputFiles(picture("lossy.webp"));
  await press(page, "Upload");
  assert.equal(await said(page), "The cover is changed.");

  await page.goto("/admin/media?q=flag+drop");
  assert.deepEqual(await page.locator(".gallery bdi").allTextContents(), ["cmyk.jpg"]);
  await page.locator(".gallery a").click();
  assert.equal(await page.locator("[aria-labelledby=uses] a").getAttribute("href"), "/admin/articles/4");
  await assertAccessible(page);
});
