import { defineMiddleware } from "astro:middleware";
import { AddressDocument } from "./api.ts";
import { ask, elsewhere } from "./perene.ts";

export const onRequest = defineMiddleware(async ({ url, locals }, next) => {
  const { resolveUrl } = await ask(AddressDocument, { url: url.pathname + url.search });
  locals.article = resolveUrl?.article;
  return elsewhere(resolveUrl) ?? next();
});
