import type { AddressQuery, TypedDocumentString } from "./api.ts";

export async function ask<Data, Variables>(query: TypedDocumentString<Data, Variables>, variables: Variables): Promise<Data> {
  const { PERENE_API = "http://127.0.0.1:8000/graphql", PERENE_KEY } = process.env;
  const reply = await fetch(PERENE_API, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...(PERENE_KEY && { Authorization: `Bearer ${PERENE_KEY}` }) },
    body: JSON.stringify({ query, variables }),
  });
  const { data, errors } = await reply.json();
  if (errors) throw new Error(errors[0].message);
  return data;
}

/** The response to an address that is gone or has moved. */
export function elsewhere(found: AddressQuery["resolveUrl"]): Response | undefined {
  if (found?.status === "GONE") return new Response("This page is gone.", { status: 410 });
  if (found?.status === "MOVED" && found.url) return redirect(found.url, found.permanent ? 301 : 302);
}

export function redirect(to: string, status: number): Response {
  // A browser that remembered a 301 would loop after a rename from a to b and back.
  return new Response(null, { status, headers: { Location: to, "Cache-Control": "no-cache" } });
}
