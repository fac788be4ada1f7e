// The words of the site itself. Everything else is written in Perene.

export const SITE_NAME = "The Daily Cup";

const en = {
  blog: "Blog", latest: "Latest posts", recipes: "Recipes", archive: "Archive", tags: "Tags",
  search: "Search", nothing: "Nothing found", allResults: "All results", more: "More results", contents: "Contents",
  related: "Related", older: "Older", newer: "Newer", pages: "Pages", languages: "Languages",
  menu: "Menu", breadcrumbs: "You are here", section: "In this section", preview: "Preview", missing: "Page not found",
  gone: "This page was removed", broken: "Something went wrong. Try again in a moment.", home: "Home", ingredients: "Ingredients", goesWith: "Goes with",
  level: "Level", any: "Any", EASY: "Easy", HARD: "Hard", maxMinutes: "Minutes at most",
  filter: "Filter", stores: "Our shops",
};

const WORDS: Record<string, typeof en> = {
  ar: {
    blog: "المدونة", latest: "أحدث المقالات", recipes: "الوصفات", archive: "الأرشيف", tags: "الوسوم",
    search: "بحث", nothing: "لا نتائج", allResults: "كل النتائج", more: "مزيد من النتائج", contents: "المحتويات",
    related: "مقالات ذات صلة", older: "الأقدم", newer: "الأحدث", pages: "الصفحات", languages: "اللغات",
    menu: "القائمة", breadcrumbs: "أنت هنا", section: "في هذا القسم", preview: "معاينة", missing: "الصفحة غير موجودة",
    gone: "أزيلت هذه الصفحة", broken: "حدث خطأ. حاول مرة أخرى بعد قليل.", home: "الرئيسية", ingredients: "المكونات", goesWith: "يناسبها",
    level: "المستوى", any: "الكل", EASY: "سهل", HARD: "صعب", maxMinutes: "أقصى عدد للدقائق",
    filter: "تصفية", stores: "متاجرنا",
  },
  de: {
    blog: "Blog", latest: "Neueste Beiträge", recipes: "Rezepte", archive: "Archiv", tags: "Schlagwörter",
    search: "Suche", nothing: "Nichts gefunden", allResults: "Alle Ergebnisse", more: "Weitere Ergebnisse", contents: "Inhalt",
    related: "Ähnliche Beiträge", older: "Älter", newer: "Neuer", pages: "Seiten", languages: "Sprachen",
    menu: "Menü", breadcrumbs: "Sie sind hier", section: "In diesem Abschnitt", preview: "Vorschau", missing: "Seite nicht gefunden",
    gone: "Diese Seite wurde entfernt", broken: "Etwas ist schiefgelaufen. Bitte gleich noch einmal versuchen.", home: "Startseite", ingredients: "Zutaten", goesWith: "Passt zu",
    level: "Schwierigkeit", any: "Alle", EASY: "Einfach", HARD: "Schwer", maxMinutes: "Minuten höchstens",
    filter: "Filtern", stores: "Unsere Läden",
  },
  es: {
    blog: "Blog", latest: "Últimas entradas", recipes: "Recetas", archive: "Archivo", tags: "Etiquetas",
    search: "Buscar", nothing: "Sin resultados", allResults: "Todos los resultados", more: "Más resultados", contents: "Índice",
    related: "Relacionadas", older: "Anterior", newer: "Siguiente", pages: "Páginas", languages: "Idiomas",
    menu: "Menú", breadcrumbs: "Estás aquí", section: "En esta sección", preview: "Vista previa", missing: "Página no encontrada",
    gone: "Esta página se ha eliminado", broken: "Algo ha fallado. Inténtalo de nuevo en un momento.", home: "Inicio", ingredients: "Ingredientes", goesWith: "Combina con",
    level: "Nivel", any: "Cualquiera", EASY: "Fácil", HARD: "Difícil", maxMinutes: "Minutos como máximo",
    filter: "Filtrar", stores: "Nuestras tiendas",
  },
  ja: {
    blog: "ブログ", latest: "最新の記事", recipes: "レシピ", archive: "アーカイブ", tags: "タグ",
    search: "検索", nothing: "見つかりません", allResults: "すべての結果", more: "次の結果", contents: "目次",
    related: "関連記事", older: "前の記事", newer: "次の記事", pages: "ページ", languages: "言語",
    menu: "メニュー", breadcrumbs: "現在地", section: "このセクション", preview: "プレビュー", missing: "ページが見つかりません",
    gone: "このページは削除されました", broken: "問題が発生しました。しばらくしてからお試しください。", home: "ホーム", ingredients: "材料", goesWith: "合わせたい一品",
    level: "難易度", any: "すべて", EASY: "かんたん", HARD: "むずかしい", maxMinutes: "最大時間（分）",
    filter: "絞り込む", stores: "店舗",
  },
  pt: {
    blog: "Blog", latest: "Últimos posts", recipes: "Receitas", archive: "Arquivo", tags: "Tags",
    search: "Buscar", nothing: "Nada encontrado", allResults: "Todos os resultados", more: "Mais resultados", contents: "Índice",
    related: "Relacionados", older: "Anterior", newer: "Seguinte", pages: "Páginas", languages: "Idiomas",
    menu: "Menu", breadcrumbs: "Você está aqui", section: "Nesta seção", preview: "Prévia", missing: "Página não encontrada",
    gone: "Esta página foi removida", broken: "Algo deu errado. Tente de novo daqui a pouco.", home: "Início", ingredients: "Ingredientes", goesWith: "Combina com",
    level: "Nível", any: "Qualquer", EASY: "Fácil", HARD: "Difícil", maxMinutes: "Minutos no máximo",
    filter: "Filtrar", stores: "Nossas lojas",
  },
};

export function words(locale: string): typeof en {
  return WORDS[new Intl.Locale(locale).language] ?? en;
}
