//! What a query's fields say about who can share its reply, and for how long. A field that is not named here is
//! taken to depend on its caller if it is at the top, and on every article if it leads to one.

/// The fields at the top that give a reader what they give anyone.
const PUBLIC: &[&str] =
    &["archive", "articles", "changes", "locales", "redirects", "search", "slugRedirects", "tag", "tags"];
/// Those that are public, and also tell their `Scope` what they found.
const LOOK_UPS: &[&str] = &["article", "articleBySlug", "resolveUrl"];

#[derive(Clone, Copy, Default)]
pub struct Sharing {
    /// Whether a reader's token can change the reply.
    pub is_personal: bool,
    /// Whether it can show more than the articles that it looks up.
    pub is_wide: bool,
}

impl Sharing {
    /// For a `field` of `type_name` whose value is of `own_type`.
    pub fn note(&mut self, type_name: &str, field: &str, own_type: &str) {
        match type_name {
            _ if field.starts_with("__") => {}
            "Query" if LOOK_UPS.contains(&field) => {}
            "Query" | "Mutation" => {
                (self.is_personal, self.is_wide) = (self.is_personal || !PUBLIC.contains(&field), true)
            }
            "SlugLookup" | "UrlLookup" => {}
            _ => {
                self.is_personal |= field.starts_with("viewer");
                self.is_wide |= own_type.starts_with("Article") && !matches!(own_type, "ArticleStatus" | "ArticleKind");
            }
        }
    }
}
