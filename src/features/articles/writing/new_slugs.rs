//! The slugs of articles that are being created. If two articles want the same slug, the earlier one gets it.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::new_article::{Refusal, ToCreate};
use crate::{
    domain::{Result, Slug, Status},
    features::{
        App,
        addresses::{claims, slugs},
    },
    store::Write,
};

/// Gives a suffix to each present slug that needs and may have one, and drops old slugs that another article owns.
/// Only a slug that collides with something costs extra statements.
pub async fn allot(app: &App, write: &Write, articles: &mut [ToCreate]) -> Result<(), Refusal> {
    let mut claims = Vec::from_iter((1..).zip(&*articles).flat_map(|(number, one)| one.claims(-number)));
    let places = Vec::from_iter(
        articles.iter().enumerate().flat_map(|(article, one)| (0..one.texts.len()).map(move |text| (article, text))),
    );
    let settled = claims::allot(app, write.db(), &mut claims).await;
    settled.map_err(|(at, error)| Refusal { article: places[at].0, text: places[at].1, error })?;
    let mut allotted = HashMap::<Slug, usize>::new();
    for ((article, text), claim) in places.into_iter().zip(claims) {
        allotted.insert(claim.slug.clone(), article);
        articles[article].texts[text].slug = claim.slug;
    }
    let old = articles.iter().flat_map(|one| &one.old_slugs).map(|old| &old.slug);
    let stored = claims::rows_of(write.db(), &Vec::from_iter(old)).await?;
    for (article, ToCreate { texts, old_slugs, .. }) in articles.iter_mut().enumerate() {
        let mut seen: HashSet<_> = texts.iter().map(|own| (own.slug.clone(), own.locale.clone())).collect();
        old_slugs.retain(|old| {
            !stored.contains_key(&old.slug)
                && *allotted.entry(old.slug.clone()).or_insert(article) == article
                && seen.insert((old.slug.clone(), old.locale.clone()))
        });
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
