import type { TypedDocumentString } from "./api.ts";

export const API = process.env.PERENE_API ?? "http://127.0.0.1:8000/graphql";

export async function ask<Data, Variables>(query: TypedDocumentString<Data, Variables>, variables: Variables): Promise<Data> {
  const { PERENE_KEY } = process.env;
  const reply = await fetch(API, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...(PERENE_KEY && { Authorization: `Bearer ${PERENE_KEY}` }) },
    body: JSON.stringify({ query, variables }),
  });
  const { data, errors } = await reply.json();
  if (errors) throw new Error(errors[0].message);
  return data;
}

export function redirect(to: string, status: number): Response {
  // A browser that remembered a 301 would loop after a rename from a to b and back.
  return new Response(null, { status, headers: { Location: to, "Cache-Control": "no-cache" } });
}
