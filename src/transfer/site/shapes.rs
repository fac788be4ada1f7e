//! What the old addresses have around their slugs, from which the summary suggests templates.

use std::collections::BTreeMap;

use crate::domain::{Kind, Locale, SiteUrl, Slug, site_url::decode};

type Counts = BTreeMap<String, u64>;

/// For posts and then for pages: how often each locale has each shape, such as `/fr/{slug}/`.
#[derive(Default)]
pub struct Shapes([BTreeMap<Locale, Counts>; 2]);

impl Shapes {
    pub fn add(&mut self, kind: Kind, locale: &Locale, address: &str, slug: &Slug) {
        let Some(url) = SiteUrl::parse(address) else { return };
        if let Some((before, after)) = decode(&url.path).rsplit_once(&format!("/{slug}")) {
            // A template is printed within a shell's quotes, and a space would end it.
            let shape = format!("{before}/{{slug}}{after}{}", url.extras).replace(' ', "%20").replace('\'', "%27");
            *self.0[usize::from(kind == Kind::Page)].entry(locale.clone()).or_default().entry(shape).or_default() += 1;
        }
    }

    /// The settings for posts and for pages. One kind's shapes serve the other in a language that it lacks.
    pub fn templates(&self, origin: &str) -> Option<[String; 2]> {
        let setting =
            |own: usize| {
                let by_locale: BTreeMap<_, _> = self.0[1 - own].iter().chain(&self.0[own]).collect();
                let (mut best, mut general) = (Vec::new(), Counts::new());
                for (locale, shapes) in by_locale {
                    let shape = commonest(shapes)?.replacen(&format!("/{locale}/"), "/{locale}/", 1);
                    *general.entry(shape.clone()).or_default() += 1 + u64::from(shape.contains("{locale}"));
                    best.push((locale, shape));
                }
                let general = commonest(&general)?;
                let others = best.iter().filter(|(_, shape)| shape != general);
                Some(others.fold(format!("{origin}{general}"), |all, (locale, shape)| {
                    format!("{all} {locale}={origin}{shape}")
                }))
            };
        Some([setting(0)?, setting(1)?])
    }
}

fn commonest(counts: &Counts) -> Option<&String> {
    counts.iter().max_by_key(|(_, count)| **count).map(|(shape, _)| shape)
}
