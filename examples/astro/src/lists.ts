import { type ArticleFilter, type CardFragment, CardsDocument, type FieldOrder, SearchDocument } from "./api.ts";
import { keeping } from "./language.ts";
import { ask } from "./perene.ts";

/** Small, so that the demo has a second page. */
const PAGE_SIZE = 4;
const MAX_OFFSET = 10_000;
const MAX_SEARCH_LENGTH = 200;

export type Listing = { cards: CardFragment[]; page: number; pages: number };

/** One page of a list, unless there is no such page. */
export async function list(locale: string, asked: string | null, filter: Partial<ArticleFilter>, sortBy?: FieldOrder): Promise<Listing | undefined> {
  const page = Number(asked ?? 1);
  const offset = (page - 1) * PAGE_SIZE;
  if (!Number.isInteger(page) || offset < 0 || offset > MAX_OFFSET) return;
  const { articles } = await ask(CardsDocument, { locale, filter, sortBy, first: PAGE_SIZE, offset });
  const pages = Math.ceil(Math.min(articles.totalCount, MAX_OFFSET) / PAGE_SIZE);
  return page > Math.max(pages, 1) ? undefined : { cards: articles.nodes, page, pages };
}

export type Results = { hits: { url: string; locale: string; title: string; snippetHtml: string }[]; next: string | null };

/** The hits for `?q=`, each leading to the reader's language where its article has that. */
export async function search({ searchParams }: URL, locals: App.Locals, first: number): Promise<Results> {
  const words = [...(searchParams.get("q") ?? "").trim()].slice(0, MAX_SEARCH_LENGTH).join("");
  if (!words) return { hits: [], next: null };
  const { nodes, pageInfo } = (await ask(SearchDocument, { words, locale: locals.locale, first, after: searchParams.get("after") })).search;
  const hits = nodes.map(({ article, snippetHtml }) => {
    const { url, locale, title } = article.translation ?? article;
    return { url: keeping(locals, url), locale, title, snippetHtml };
  });
  return { hits, next: pageInfo.hasNextPage ? pageInfo.endCursor : null };
}
