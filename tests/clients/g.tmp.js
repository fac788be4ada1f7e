import { launch, root, serve } from "./support.js";
const after=[]; const t={after:f=>after.push(f)};
const address = await serve(t, { PERENE_GRAPHIQL_ASSETS: `${root}/tests/clients/node_modules` });
const b=await launch(t);
for (let i=0;i<4;i++){
const page = await b.newPage();
page.on("response", async r=>{ if(r.request().method()=="POST"){const d=r.request().postDataJSON(); if(d.operationName!="IntrospectionQuery") console.log(i,d.operationName, d.query.match(/(query|mutation) \w+/)[0], (await r.text()).slice(0,130))}});
await page.goto(`${address}/graphql`);
for (const [tab, expected] of [["OldSlug", "welcome-to-perene"], ["SignIn", "Demo Editor"], ["Write", "my-first-article"]]) {
    await page.getByRole("button", { name: tab, exact: true }).click();
    await page.locator(".graphiql-query-editor").getByText(tab, { exact: true }).waitFor();
    await page.locator(".graphiql-execute-button").click();
    await page.locator(".result-window").getByText(expected).first().waitFor({timeout:3000}).catch(()=>console.log("FAIL",tab));
}}
for (const f of after) await f();
