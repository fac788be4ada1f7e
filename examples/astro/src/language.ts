import { MenuDocument } from "./api.ts";
import { ask } from "./perene.ts";

const en = {
  latest: "Latest posts", archive: "Archive", tags: "Tags", search: "Search", nothing: "Nothing found", contents: "Contents",
  related: "Related", older: "Older", newer: "Newer", pages: "Pages", languages: "Languages", preview: "Preview", missing: "Page not found",
};

const WORDS: Record<string, typeof en> = {
  ar: {
    latest: "أحدث المقالات", archive: "الأرشيف", tags: "الوسوم", search: "بحث", nothing: "لا نتائج", contents: "المحتويات",
    related: "مقالات ذات صلة", older: "الأقدم", newer: "الأحدث", pages: "الصفحات", languages: "اللغات", preview: "معاينة", missing: "الصفحة غير موجودة",
  },
  de: {
    latest: "Neueste Beiträge", archive: "Archiv", tags: "Schlagwörter", search: "Suche", nothing: "Nichts gefunden", contents: "Inhalt",
    related: "Ähnliche Beiträge", older: "Älter", newer: "Neuer", pages: "Seiten", languages: "Sprachen", preview: "Vorschau", missing: "Seite nicht gefunden",
  },
  es: {
    latest: "Últimas entradas", archive: "Archivo", tags: "Etiquetas", search: "Buscar", nothing: "Sin resultados", contents: "Índice",
    related: "Relacionadas", older: "Anterior", newer: "Siguiente", pages: "Páginas", languages: "Idiomas", preview: "Vista previa", missing: "Página no encontrada",
  },
  ja: {
    latest: "最新の記事", archive: "アーカイブ", tags: "タグ", search: "検索", nothing: "見つかりません", contents: "目次",
    related: "関連記事", older: "前の記事", newer: "次の記事", pages: "ページ", languages: "言語", preview: "プレビュー", missing: "ページが見つかりません",
  },
  pt: {
    latest: "Últimos posts", archive: "Arquivo", tags: "Tags", search: "Buscar", nothing: "Nada encontrado", contents: "Índice",
    related: "Relacionados", older: "Anterior", newer: "Seguinte", pages: "Páginas", languages: "Idiomas", preview: "Prévia", missing: "Página não encontrada",
  },
};

const RIGHT_TO_LEFT = ["Arab", "Hebr", "Thaa", "Nkoo", "Adlm"];

export function words(locale: string): typeof en {
  return WORDS[new Intl.Locale(locale).language] ?? en;
}

/** The attributes of an element in this language. */
export function marked(locale: string): { lang: string; dir: "rtl" | "ltr" } {
  return { lang: locale, dir: RIGHT_TO_LEFT.includes(new Intl.Locale(locale).maximize().script ?? "") ? "rtl" : "ltr" };
}

/** The most used first. */
export async function siteLocales(): Promise<string[]> {
  return (await ask(MenuDocument, {})).locales.map(({ locale }) => locale);
}
