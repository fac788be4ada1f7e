declare namespace App {
  interface Locals {
    /** The one that lives at this address. */
    article?: { articleId: string; locale: string } | null;
  }
}
