//! The slugs of articles that are being created. If two articles want the same slug, the earlier one gets it.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::new_article::{NewText, Refusal, ToCreate};
use crate::{
    domain::{Result, Slug, Status},
    features::{
        App,
        addresses::{
            claims,
            slugs::{self, ArticleSlugs},
        },
    },
    store::Write,
};

/// Gives a suffix to each present slug that needs and may have one, and drops old slugs that another article owns.
/// Only a slug that collides with something costs extra statements.
pub async fn allot(app: &App, write: &Write, articles: &mut [ToCreate]) -> Result<(), Refusal> {
    let present: Vec<_> = articles.iter().flat_map(ToCreate::present_slugs).collect();
    let old = articles.iter().flat_map(|one| &one.old_slugs).map(|old| &old.slug);
    let stored = slugs::owners(write.db(), &Vec::from_iter(present.iter().map(|one| one.slug).chain(old))).await?;
    let redirected = claims::redirected(app, write.db(), None, &present).await?;
    let mut allotted = HashMap::<Slug, usize>::new();
    for (article, ToCreate { head, texts, old_slugs, .. }) in articles.iter_mut().enumerate() {
        let namespace = ArticleSlugs { app, write, article_id: head.id, kind: head.kind };
        for (text, own) in texts.iter_mut().enumerate() {
            let is_unallotted = |slug: &Slug| allotted.get(slug).is_none_or(|&earlier| earlier == article);
            if !is_unallotted(&own.slug) || stored.contains_key(&own.slug) || redirected.contains(&own.slug) {
                give_way(namespace, own, is_unallotted).await.map_err(|error| Refusal { article, text, error })?;
            }
            allotted.insert(own.slug.clone(), article);
        }
        let mut seen: HashSet<_> = texts.iter().map(|own| (own.slug.clone(), own.locale.clone())).collect();
        old_slugs.retain(|old| {
            !stored.contains_key(&old.slug)
                && *allotted.entry(old.slug.clone()).or_insert(article) == article
                && seen.insert((old.slug.clone(), old.locale.clone()))
        });
    }
    Ok(())
}

async fn give_way(
    namespace: ArticleSlugs<'_>,
    text: &mut NewText,
    is_unallotted: impl Fn(&Slug) -> bool,
) -> Result<()> {
    let NewText { slug, locale, .. } = text;
    if !text.may_suffix {
        namespace.ensure_available(slug, locale).await?;
        return if is_unallotted(slug) { Ok(()) } else { Err(slugs::taken(slug)) };
    }
    if !is_unallotted(slug) || !namespace.is_available(slug, locale).await? {
        *slug = namespace.with_suffix(slug, locale, is_unallotted).await?;
    }
    Ok(())
}

pub async fn store(write: &Write, articles: &[ToCreate]) -> Result<()> {
    let (mut rows, mut history) = (Vec::new(), Vec::new());
    for ToCreate { head, texts, old_slugs, .. } in articles {
        let present = texts.iter().map(|own| (&own.slug, own.was_public || head.status == Status::Published, false));
        // A slug that several languages have or had is one row, which is public where any of them is.
        let mut own = BTreeMap::new();
        for (slug, public, tombstoned) in
            present.chain(old_slugs.iter().map(|old| (&old.slug, old.public, old.tombstoned)))
        {
            own.entry(slug.as_str()).or_insert((slug, public, tombstoned)).1 |= public;
        }
        rows.extend(own.into_values().map(|(slug, public, tombstoned)| slugs::row(slug, head.id, public, tombstoned)));
        history.extend(old_slugs.iter().map(|old| slugs::history_row(&old.slug, &old.locale, write.now)));
    }
    write.db().insert_all(rows).await?;
    write.db().insert_all(history).await
}
