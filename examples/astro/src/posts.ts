import { type ArticleFilter, type CardFragment, PostsDocument } from "./api.ts";
import { siteLocales } from "./language.ts";
import { ask } from "./perene.ts";

/** Small, so that the demo has a second page. */
const PAGE_SIZE = 4;
const MAX_OFFSET = 10_000;

export type Listing = { posts: CardFragment[]; page: number; pages: number };

/** The page that `?page=` names, unless the site has no such language or page. */
export async function listPosts(url: URL, locale: string, filter: Partial<ArticleFilter> = {}): Promise<Listing | undefined> {
  const page = Number(url.searchParams.get("page") ?? 1);
  const offset = (page - 1) * PAGE_SIZE;
  if (!Number.isInteger(page) || offset < 0 || offset > MAX_OFFSET || !(await siteLocales()).includes(locale)) return;
  const { articles } = await ask(PostsDocument, { locale, filter: { ...filter, kind: "POST" }, first: PAGE_SIZE, offset });
  const pages = Math.ceil(Math.min(articles.totalCount, MAX_OFFSET) / PAGE_SIZE);
  return page > Math.max(pages, 1) ? undefined : { posts: articles.nodes, page, pages };
}
