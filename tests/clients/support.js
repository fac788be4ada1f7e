import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

export const DEMO = { email: "demo@example.com", password: "explore the perene demo" };
export const ADMIN = { email: "admin@example.com", password: "a long passphrase for tests" };
export const root = resolve(import.meta.dirname, "../..");

/** Starts `perene serve --demo` on a database of its own, until the test ends. Returns its address. */
export async function serve(test, settings = {}, flags = ["--demo"]) {
  const binary = process.env.PERENE_BIN ?? join(process.env.CARGO_TARGET_DIR ?? join(root, "target"), "debug/perene");
  const cwd = mkdtempSync(join(tmpdir(), "perene-"));
  const env = { PERENE_LISTEN: "127.0.0.1:0", PERENE_ADMIN_PASSWORD: ADMIN.password, PERENE_LOG: "warn", ...settings };
  const server = spawn(binary, ["serve", ...flags], { cwd, env, stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(server, "exit");
  test.after(async () => {
    server.kill("SIGKILL");
    await ended;
    rmSync(cwd, { recursive: true });
  });
  for await (const line of createInterface(server.stdout)) {
    const address = line.match(/listening on (\S+)/)?.[1];
    if (address) return address;
  }
  throw new Error("the server did not start");
}

/** A browser, until the test ends. It can resolve no name, so it reaches nothing but loopback. */
export async function launch(test) {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? onPath.find(existsSync),
    args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  test.after(() => browser.close());
  return browser;
}

export async function graphql(address, query, token) {
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const reply = await (await fetch(`${address}/graphql`, { method: "POST", headers, body: JSON.stringify({ query }) })).json();
  if (reply.errors) throw new Error(reply.errors[0].message);
  return Object.values(reply.data)[0];
}

export async function signIn(address, { email, password } = DEMO) {
  return (await graphql(address, `mutation { signIn(email: "${email}", password: "${password}") { token } }`)).token;
}
