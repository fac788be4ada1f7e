import { defineMiddleware } from "astro:middleware";
import { AddressDocument, LocalesDocument } from "./api.ts";
import { among, keeping, localeOf, preferred } from "./language.ts";
import { ask, redirect } from "./perene.ts";

export const onRequest = defineMiddleware(async ({ url, request, routePattern, params, locals }, next) => {
  // This page must also work while Perene does not.
  if (routePattern === "/500") return next();
  const [{ resolveUrl: found }, { locales }] = await Promise.all([ask(AddressDocument, { url: url.pathname + url.search }), ask(LocalesDocument, {})]);
  locals.found = found;
  locals.locales = locales.length > 0 ? locales.map(({ locale }) => locale) : ["en"];
  locals.locale = localeOf(url, locals.locales) ?? preferred(request.headers.get("accept-language"), locals.locales);

  // The site's own pages go first, so that no article or redirect can take one away.
  const spelled = among(locals.locales, params.locale);
  if (spelled && spelled !== params.locale) return redirect(url.pathname.replace(params.locale!, spelled) + url.search, 301);
  if (spelled || (!params.locale && routePattern !== "/[...path]")) return next();

  if (url.pathname === "/" && !found?.permanent) return redirect(`/${locals.locale}/${url.search}`, 302);
  if (found?.status === "MOVED" && found.url) return found.permanent ? redirect(found.url, 301) : redirect(found.article ? keeping(locals, found.url) : found.url, 302);
  return params.locale ? new Response(null, { status: 404 }) : next();
});
