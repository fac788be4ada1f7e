// Starts the plain query box, then replaces it with GraphiQL if that can load.

const form = /** @type {HTMLFormElement} */ (document.querySelector("form"));
const example = /** @type {HTMLSelectElement} */ (form.elements.namedItem("example"));
const query = /** @type {HTMLTextAreaElement} */ (form.elements.namedItem("query"));
const token = /** @type {HTMLInputElement} */ (form.elements.namedItem("token"));

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Sends an operation. The token of a sign-in and the id of a new article are kept, in this browser tab only, so that
 * later examples just work.
 * @param {{query: string, operationName?: string, variables?: object}} operation
 * @param {{headers?: Record<string, string>}} [options]
 */
async function send(operation, options) {
  const headers = new Headers({ "Content-Type": "application/json" });
  if (token.value) headers.set("Authorization", `Bearer ${token.value}`);
  for (const [name, value] of Object.entries(options?.headers ?? {})) headers.set(name, value);
  const article = operation.query.includes("$article:") ? (sessionStorage.getItem("article") ?? undefined) : undefined;
  const body = JSON.stringify({ ...operation, variables: { article, ...operation.variables } });
  const response = await fetch("/graphql", { method: "POST", headers, body });
  const reply = await response.json();
  const session = reply.data?.signIn ?? reply.data?.signUp ?? reply.data?.changePassword;
  if (session?.token) token.value = session.token;
  if (reply.data?.signOut || response.status === 401) token.value = "";
  sessionStorage.setItem("token", token.value);
  if (reply.data?.createArticle?.id) sessionStorage.setItem("article", reply.data.createArticle.id);
  return reply;
}

/**
 * For a moment after a change of tab, GraphiQL still names the last tab's operation.
 * @param {{query: string, operationName?: string}} operation
 * @param {{headers?: Record<string, string>}} [options]
 */
function fetcher(operation, options) {
  const isInQuery = new RegExp(`(query|mutation)\\s+${operation.operationName}\\b`).test(operation.query);
  return send(isInQuery ? operation : { ...operation, operationName: undefined }, options);
}

/**
 * @param {HTMLDataElement} asset
 * @returns {Promise<unknown>}
 */
function load(asset) {
  const tag = asset.value.endsWith(".css")
    ? Object.assign(document.createElement("link"), { rel: "stylesheet", href: asset.value })
    : Object.assign(document.createElement("script"), { src: asset.value, async: false });
  return new Promise((onload, onerror) => {
    Object.assign(tag, { integrity: asset.dataset.integrity, crossOrigin: "anonymous", onload, onerror });
    document.head.append(tag);
  });
}

token.value = sessionStorage.getItem("token") ?? "";
query.value = example.value;
example.addEventListener("change", () => (query.value = example.value));
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const reply = await send({ query: query.value }).catch(String);
  element("result").textContent = JSON.stringify(reply, null, 2);
});

try {
  const assets = /** @type {HTMLTemplateElement} */ (element("assets")).content.querySelectorAll("data");
  await Promise.all([...assets].map(load));
  const { React, ReactDOM, GraphiQL } = /** @type {any} */ (window);
  const defaultTabs = [...example.options].map((option) => ({ query: option.value }));
  element("plain").hidden = true;
  element("graphiql").hidden = false;
  ReactDOM.createRoot(element("graphiql")).render(React.createElement(GraphiQL, { fetcher, defaultTabs }));
} catch {
  element("notice").textContent =
    "GraphiQL's scripts could not be loaded, so here is a plain query box with the same examples. " +
    "A build with npm on PATH has GraphiQL in it, and needs no CDN.";
}
