import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { codegen } from "@graphql-codegen/core";
import * as typescript from "@graphql-codegen/typescript";
import * as operations from "@graphql-codegen/typescript-operations";
import * as graphqlJs from "graphql";
import ts from "typescript";
import { assertAccessible, button, field, open, press, said } from "./pages.js";
import { graphql, launch, serve } from "./support.js";

test("generated types accept a typed page, and refuse a misspelt field", async (t) => {
  const __schema = await graphql(await serve(t), graphqlJs.getIntrospectionQuery());
  const schemaAst = graphqlJs.buildClientSchema({ __schema });
  assert.deepEqual(graphqlJs.validateSchema(schemaAst), []);
  const document = graphqlJs.parse(`query Page { home { fields { __typename
    ... on RecipeFields { minutes ingredients { name } }
    ... on LandingFields { sections { __typename ... on QuestionFields { answer { html } } } } } } }`);
  const types = await codegen({
    schema: graphqlJs.parse(graphqlJs.printSchema(schemaAst)),
    documents: [{ document }],
    config: {},
    filename: "types.ts",
    plugins: [{ typescript: {} }, { operations: {} }],
    pluginMap: { typescript, operations },
  });
  const folder = mkdtempSync(join(tmpdir(), "perene-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const complaints = (name) => {
    const page = `export function show({ home }: PageQuery): (string | number | null | undefined)[] {
      const fields = home?.fields;
      if (fields?.__typename === "RecipeFields") return [fields.${name}, ...fields.ingredients.map((one) => one.name)];
      if (fields?.__typename !== "LandingFields") return [];
      return fields.sections.map((one) => (one.__typename === "QuestionFields" ? one.answer?.html : ""));
    }`;
    writeFileSync(join(folder, "page.ts"), types + page);
    const program = ts.createProgram([join(folder, "page.ts")], { strict: true, noEmit: true, types: [], target: ts.ScriptTarget.ES2022 });
    return ts.getPreEmitDiagnostics(program).map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, " "));
  };
  assert.deepEqual(complaints("minutes"), []);
  assert.match(complaints("minuets").join(), /'minuets' does not exist/);
});

test("a recipe's form picks files and articles, and gives back entries that were never saved", async (t) => {
  const address = await serve(t);
  const page = await open(await launch(t), address);
  await press(page, "Recipe");
  await assertAccessible(page);
  await press(page, "New: Recipe");
  await field(page, "Title").fill("Tea");
  await field(page, "Minutes").fill("4");
  await press(page, "Add: Ingredient");
  await field(page, "Name").fill("leaves");
  await page.goto(page.url());
  await press(page, "Bring them back");
  assert.deepEqual([await field(page, "Name").inputValue(), await field(page, "Minutes").inputValue()], ["leaves", "4"]);
  await press(page, "Add: Goes with");
  await field(page, "Goes with 1").pressSequentially("alm");
  await page.getByRole("button", { name: /Almond cake/ }).click();
  await field(page, "Photo").focus();
  await button(page, "dusk.webp").click();
  await assertAccessible(page);
  await press(page, "Save draft");
  await press(page, "Publish now");
  assert.match(await said(page), /published/i);
  const { fields } = await graphql(address, "{ article(id: 20) { fields { ... on RecipeFields { ingredients { name } photo { name } goesWith { title } } } } }");
  assert.deepEqual(fields, { ingredients: [{ name: "leaves" }], photo: { name: "dusk.webp" }, goesWith: [{ title: "Almond cake" }] });
});
