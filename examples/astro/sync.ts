// Keeps articles.json up to date for a static build, and fetches only what has changed since its last run.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { ChangesDocument, type ChangesQuery } from "./src/api.ts";
import { ask } from "./src/perene.ts";

type Kept = { cursor: string | null; articles: Record<string, ChangesQuery["changes"]["nodes"][number]["article"]> };

const file = process.argv[2] ?? "articles.json";
const kept: Kept = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : { cursor: null, articles: {} };
for (let hasMore = true; hasMore; ) {
  const { nodes, pageInfo } = (await ask(ChangesDocument, { after: kept.cursor })).changes;
  for (const { articleId, article } of nodes) {
    if (article) kept.articles[articleId] = article;
    else delete kept.articles[articleId];
    console.log(`${article ? "Fetched" : "Removed"} ${articleId}`);
  }
  [kept.cursor, hasMore] = [pageInfo.endCursor, pageInfo.hasNextPage];
}
writeFileSync(file, JSON.stringify(kept));
