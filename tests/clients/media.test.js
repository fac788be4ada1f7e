import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { assertAccessible, button, field, open, press, said, source } from "./pages.js";
import { DEMO, graphql, launch, root, serve, signIn } from "./support.js";

const picture = (name) => join(root, "tests/api/media/pictures", name);

/** As a browser tells the editor of a file that was dropped or pasted. */
const hand = (page, how, name, bytes) =>
  field(page, "Text").evaluate(
    async (area, [how, name, bytes]) => {
      const window = area.ownerDocument.defaultView;
      // The last file's dialog reports its closing with the next frame, which no hand is quick enough to precede.
      await new Promise(window.requestAnimationFrame);
      const data = new window.DataTransfer();
      data.items.add(new window.File([new Uint8Array(bytes)], name));
      area.dispatchEvent(how === "drop" ? new window.DragEvent(how, { dataTransfer: data, bubbles: true, cancelable: true }) : new window.ClipboardEvent(how, { clipboardData: data, bubbles: true, cancelable: true }));
    },
    [how, name, [...bytes]],
  );

test("on a phone, pictures get into a text, onto a cover and into the library", async (t) => {
  const address = await serve(t);
  const page = await open(await launch(t), address, DEMO, { viewport: { width: 360, height: 740 } });
  await page.goto("/admin/articles/4/en");
  await field(page, "Text").fill("");
  for (const [how, name] of [["drop", "cmyk.jpg"], ["paste", "palette.png"]]) {
    await hand(page, how, name, readFileSync(picture(name)));
    await page.keyboard.type(`A [flag] by ${how}`);
    await assertAccessible(page);
    await page.keyboard.press("Enter");
    await page.locator("#upload").waitFor({ state: "hidden" });
  }
  await hand(page, "drop", "cut.png", readFileSync(picture("palette.png")).subarray(0, 150));
  await page.locator("#upload").getByText("cut short or damaged").waitFor();
  await page.keyboard.press("Escape");
  assert.match(await source(page), /^!\[A \\\[flag\\\] by drop\]\(\S+cmyk.jpg\)\n\n!\[.* by paste\]\(\S+palette.png\)\n\n$/);
  await page.locator("#preview img").first().evaluate((image) => image.decode());
  const chooser = page.waitForEvent("filechooser");
  await button(page, "Upload: Cover").click();
  await (await chooser).setFiles(picture("lossy.webp"));
  await field(page, "Description").fill("A cover");
  await Promise.all([page.waitForResponse(/\/admin\/media\/\d+$/), button(page, "Insert").click()]);
  await page.locator("#upload").waitFor({ state: "hidden" });
  await press(page, "Save draft");
  assert.equal(await said(page), "Draft saved. Readers do not see this text.");
  assert.deepEqual(await graphql(address, "{ article(id: 4) { cover { alt } } }", await signIn(address)), { cover: { alt: "A cover" } });
  await page.goto("/admin/media?q=flag+drop");
  assert.deepEqual(await page.locator(".gallery bdi").allTextContents(), ["cmyk.jpg"]);
  await page.locator(".gallery a").click();
  assert.equal(await page.locator("[aria-labelledby=uses] a").getAttribute("href"), "/admin/articles/4");
  await assertAccessible(page);
});
