import type { APIRoute } from "astro";
import { SearchDocument } from "../api.ts";
import { siteLocales } from "../language.ts";
import { ask } from "../perene.ts";

export const GET: APIRoute = async ({ url }) => {
  const words = [...(url.searchParams.get("q") ?? "").trim()].slice(0, 200).join("");
  const locale = (await siteLocales()).find((one) => one === url.searchParams.get("locale"));
  return Response.json(words ? (await ask(SearchDocument, { words, locale })).search.nodes : []);
};
