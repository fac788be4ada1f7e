import type { APIRoute } from "astro";
import { API } from "../perene.ts";

/** Perene's sitemap on this host. A large one is an index, whose parts are named on this host too. */
export const GET: APIRoute = async ({ site, url }) => {
  const reply = await fetch(new URL(`sitemap.xml${url.search}`, API));
  const headers = { "Content-Type": "application/xml; charset=utf-8" };
  if (url.search || reply.status !== 200) return new Response(reply.body, { status: reply.status, headers });
  return new Response((await reply.text()).replaceAll(/(?<=<sitemap>\s*<loc>)[^?]*/g, new URL("/sitemap.xml", site ?? url).href), { headers });
};
