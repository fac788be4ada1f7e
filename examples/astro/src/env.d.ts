declare namespace App {
  interface Locals {
    /** What Perene says of this address. */
    found: import("./api.ts").AddressQuery["resolveUrl"];
    /** The site's languages, the most used first. */
    locales: string[];
    /** The reader's language. */
    locale: string;
  }
}
