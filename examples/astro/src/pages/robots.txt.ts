import type { APIRoute } from "astro";

export const GET: APIRoute = ({ site, url }) => new Response(`User-agent: *\nDisallow: /preview/\nSitemap: ${new URL("/sitemap.xml", site ?? url)}\n`);
