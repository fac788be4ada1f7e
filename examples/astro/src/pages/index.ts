import type { APIRoute } from "astro";
import { siteLocales } from "../language.ts";
import { redirect } from "../perene.ts";

export const GET: APIRoute = async ({ request }) => {
  const locales = await siteLocales();
  const languages = (request.headers.get("accept-language") ?? "").split(",").map((entry) => entry.trim().split(/[-;]/)[0]);
  const [best] = languages.flatMap((language) => locales.filter((locale) => locale.split("-")[0] === language));
  return redirect(`/${best ?? locales[0] ?? "en"}/`, 302);
};
