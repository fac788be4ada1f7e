import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { assertAccessible, field, open, press } from "./pages.js";
import { graphql, launch, serve, signIn } from "./support.js";

test("an agent that was connected in My account does a requested translation, which an editor approves", async (t) => {
  const address = await serve(t);
  const page = await open(await launch(t), address);
  await page.goto("/admin/account");
  await field(page, "The agent's name, as reviewers will see it").fill("Robot");
  await press(page, "Make a key that cannot publish");
  const headers = { Authorization: `Bearer ${await page.locator(".secret code").textContent()}` };
  const agent = new Client({ name: "test", version: "1" });
  await agent.connect(new StreamableHTTPClientTransport(new URL(await page.locator("code", { hasText: "/api/mcp" }).textContent()), { requestInit: { headers } }));
  t.after(() => agent.close());
  const call = async (name, given) => JSON.parse((await agent.callTool({ name, arguments: given })).content[0].text);

  assert.equal((await agent.listTools()).tools.length, 8);
  assert.match((await call("describe_model")).model, /type Recipe/);
  assert.deepEqual((await call("list_broken_links")).links.map(({ href }) => href), ["/newsletter"]);
  const { article, locale } = (await call("list_tasks")).tasks.find(({ state }) => state === "REQUESTED");
  const { text } = await call("read_article", { id: article.id });
  await call("propose", { id: article.id, locale, title: "コーヒー", body: text.body, note: "The table is kept." });

  await page.goto(`/admin/articles/${article.id}/${locale}`);
  await page.getByText("Through the key Robot").waitFor();
  await press(page, "Update the live article");
  assert.equal((await call("search", { query: "コーヒー" })).articles[0].id, article.id);
  await press(page, "XLIFF for translation tools");
  await assertAccessible(page);
});

test("the conformance suite passes for what we offer", async (t) => {
  let headers, address;
  // The suite cannot send a key.
  const proxy = createServer((asked, reply) => {
    const onward = request(address + asked.url, { method: asked.method, headers: { ...asked.headers, ...headers } });
    asked.pipe(onward.on("response", (answer) => answer.pipe(reply.writeHead(answer.statusCode, answer.headers))));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const [outside, cwd] = [`http://127.0.0.1:${proxy.address().port}`, mkdtempSync(join(tmpdir(), "perene-"))];
  t.after(() => (proxy.close().closeAllConnections(), rmSync(cwd, { recursive: true })));
  address = await serve(t, { PERENE_PUBLIC_URL: outside });
  headers = { authorization: `Bearer ${(await graphql(address, 'mutation { createApiKey(name: "Suite") { token } }', await signIn(address))).token}` };
  for (const scenario of ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"]) {
    const words = ["server", "--url", `${outside}/api/mcp`, "--scenario", scenario];
    const { stdout } = await promisify(execFile)(join(import.meta.dirname, "node_modules/.bin/conformance"), words, { cwd });
    assert.match(stdout, /Passed: [1-9]\d*\/\d+, 0 failed/, stdout);
  }
});
