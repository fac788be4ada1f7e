import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { ApolloClient, ApolloLink, HttpLink, InMemoryCache, gql } from "@apollo/client";
import { PersistedQueryLink } from "@apollo/client/link/persisted-queries";
import { codegen } from "@graphql-codegen/core";
import * as typescript from "@graphql-codegen/typescript";
import * as graphqlJs from "graphql";
import { auditServer } from "graphql-http";
import ts from "typescript";
import { graphql, root, serve, signIn } from "./support.js";

const sdl = readFileSync(`${root}/schema.graphql`, "utf8");
const apollo = (link) => new ApolloClient({ link, cache: new InMemoryCache() });

test("all 61 audits of graphql-http pass", async (t) => {
  const results = await auditServer({ url: `${await serve(t)}/graphql` });
  assert.deepEqual(results.filter(({ status }) => status !== "ok").map(({ name, reason }) => `${name}: ${reason}`), []);
  assert.equal(results.length, 61);
});

test("Apollo's default cache keeps languages apart", async (t) => {
  const client = apollo(new HttpLink({ uri: `${await serve(t)}/graphql` }));
  const query = gql`query ($locale: String) { article(id: 1, locale: $locale) { id title } }`;
  const title = async (locale) => (await client.query({ query, variables: { locale } })).data.article.title;
  const titles = [await title("en"), await title("pt"), await title("en"), await title("pt")];
  assert.deepEqual(titles, ["Welcome to Perene", "Bem-vindo ao Perene", "Welcome to Perene", "Bem-vindo ao Perene"]);
});

test("Apollo shows a reorder of pins without asking again", async (t) => {
  const address = await serve(t);
  const headers = { Authorization: `Bearer ${await signIn(address)}` };
  const client = apollo(new HttpLink({ uri: `${address}/graphql`, headers }));
  const list = "{ id pins { position article { id title } } }";
  const query = gql(`{ pins ${list} }`);
  const order = (data) => data.pins.pins.map((pin) => pin.article.id);
  assert.deepEqual(order((await client.query({ query })).data), ["1", "2"]);
  await client.mutate({ mutation: gql(`mutation { reorderPins(articleIds: [2, 1]) ${list} }`) });
  assert.deepEqual(order(client.readQuery({ query })), ["2", "1"]);
});

test("Apollo's persisted queries register once, then go by GET", async (t) => {
  const methods = [];
  const counting = (address, options) => (methods.push(options.method), fetch(address, options));
  const sha256 = (text) => createHash("sha256").update(text).digest("hex");
  const http = new HttpLink({ uri: `${await serve(t)}/graphql`, fetch: counting });
  const client = apollo(ApolloLink.from([new PersistedQueryLink({ sha256, useGETForHashedQueries: true }), http]));
  const ask = () => client.query({ query: gql`query First { article(id: 1) { slug } }`, fetchPolicy: "no-cache" });
  await ask();
  assert.equal((await ask()).data.article.slug, "welcome-to-perene");
  assert.deepEqual(methods, ["GET", "POST", "GET"]);
});

test("GraphQL Code Generator makes valid types from schema.graphql", async () => {
  const options = { documents: [], config: {}, filename: "types.ts", plugins: [{ typescript: {} }] };
  const code = await codegen({ ...options, schema: graphqlJs.parse(sdl), pluginMap: { typescript } });
  assert.match(code, /export type SlugLookup = \{[^}]*canonicalSlug\?: Maybe</);
  assert.deepEqual(ts.transpileModule(code, { reportDiagnostics: true }).diagnostics, []);
});

test("introspection gives the schema of schema.graphql", async (t) => {
  const __schema = await graphql(await serve(t, {}, []), graphqlJs.getIntrospectionQuery({ inputValueDeprecation: true }));
  const [served, committed] = [graphqlJs.buildClientSchema({ __schema }), graphqlJs.buildSchema(sdl)];
  const changes = [...graphqlJs.findBreakingChanges(served, committed), ...graphqlJs.findBreakingChanges(committed, served)];
  assert.deepEqual(changes.filter(({ type, description }) => !type.includes("DIRECTIVE") && !description.startsWith("Standard scalar")), []);
});

test("the query that the Next.js recipe adds runs", async (t) => {
  const [query] = readFileSync(`${root}/docs/front-ends.md`, "utf8").match(/query ArticleAt[^`]+/);
  const client = apollo(new HttpLink({ uri: `${await serve(t)}/graphql` }));
  const { data } = await client.query({ query: gql(query), variables: { url: "/?p=12" } });
  assert.match(data.resolveUrl.article.title, /coffee/i);
});
