const RIGHT_TO_LEFT = ["Arab", "Hebr", "Thaa", "Nkoo", "Adlm"];

/** The attributes of an element in this language. */
export function marked(locale: string): { lang: string; dir: "rtl" | "ltr" } {
  return { lang: locale, dir: RIGHT_TO_LEFT.includes(new Intl.Locale(locale).maximize().script ?? "") ? "rtl" : "ltr" };
}

/** The site's spelling of a language that it has. */
export function among(locales: string[], typed: string | null | undefined): string | undefined {
  return locales.find((one) => one.toLowerCase() === typed?.toLowerCase());
}

/** The language of an address: its `?lang=`, or the one that its path begins with. */
export function localeOf(url: URL, locales: string[]): string | undefined {
  return among(locales, url.searchParams.get("lang")) ?? among(locales, url.pathname.split("/")[1]);
}

/** The site's language that a browser likes best. */
export function preferred(header: string | null, locales: string[]): string {
  const tags = (header ?? "").split(",").map((entry) => entry.split(";")[0].trim());
  const fitting = tags.map((tag) => among(locales, tag) ?? locales.find((one) => one.split("-")[0] === tag.split("-")[0]));
  return fitting.find(Boolean) ?? locales[0];
}

/** An address that keeps the reader's language, also where its article is in another. */
export function keeping({ locale, locales }: App.Locals, address: string): string {
  const url = new URL(address, "http://relative");
  if ((localeOf(url, locales) ?? locale) === locale) return address;
  url.searchParams.set("lang", locale);
  return url.href.replace(/^http:\/\/relative/, "");
}
