//! The articles that link to an article. Links that could do so are found by their keys, and then resolved.

use std::collections::{HashMap, HashSet};

use entity::{article, redirect, text_link, translation};
use sea_orm::{
    ColumnTrait, Condition, DerivePartialModel, EntityTrait, JoinType, QueryFilter, QuerySelect, RelationTrait, Select,
    sea_query::Expr,
};

use super::{
    known::{KEYS_IN_STATEMENT, Known},
    resolve::{Found, Walk},
};
use crate::{
    domain::{Actor, Kind, Locale, MAX_PAGE_SIZE, Preference, Result, SiteUrl, Slug, Time},
    features::{
        App, announcements,
        articles::{Article, Owners},
        conditions, group,
    },
    store::Db,
};

/// A link, and the text that holds it.
#[derive(DerivePartialModel)]
#[sea_orm(entity = "text_link::Entity")]
pub(super) struct TextLink {
    pub id: i64,
    pub href: String,
    #[sea_orm(from_expr = "article::Column::Id")]
    pub article_id: i64,
    #[sea_orm(from_expr = "article::Column::Kind")]
    kind: Kind,
    #[sea_orm(from_expr = "article::Column::SortAt")]
    sort_at: Time,
    #[sea_orm(from_expr = "translation::Column::Locale")]
    pub locale: Locale,
    #[sea_orm(from_expr = "conditions::is_default_translation()")]
    is_default: bool,
    #[sea_orm(from_expr = "translation::Column::Slug")]
    slug: Slug,
}

impl TextLink {
    /// Those that are relative, or whose host may be the site's.
    pub fn on_site(app: &App) -> Select<text_link::Entity> {
        let host = text_link::Column::Host;
        let hosts = app.addresses.hosts().map(|own| host.like(own.replace("{locale}", "%")));
        let all = text_link::Entity::find()
            .inner_join(translation::Entity)
            .join(JoinType::InnerJoin, translation::Relation::Article.def());
        all.filter(hosts.fold(Condition::any().add(host.is_null()), Condition::add))
    }

    pub fn url(&self, app: &App) -> Option<SiteUrl> {
        SiteUrl::of_link(&app.addresses.article(self.kind, &self.locale, &self.slug), &self.href)
            .filter(|url| app.addresses.is_on_site(url))
    }
}

/// For each article, the newest others that `actor` can see, each in a language that holds the link.
pub async fn linked_from(app: &App, actor: Actor, ids: &[i64]) -> Result<HashMap<i64, Vec<Article>>> {
    let (db, wanted, mut links) = (app.store.read(), Preference::default(), Vec::new());
    for chosen in candidates(app, db, ids).await? {
        let select = TextLink::on_site(app).filter(chosen).filter(conditions::visible(actor));
        links.extend(select.into_partial_model::<TextLink>().all(db).await?);
    }
    links.sort_by_key(|link| std::cmp::Reverse((link.sort_at, link.article_id, link.is_default, -link.id)));
    let target = |known: &Known, link: &TextLink| {
        let found = link.url(app).map_or(Ok(None), |url| Walk::new(known, &wanted).follow(&url))?;
        Ok(if let Some(Found::Article(reached)) = found { Some(reached.article.head.id) } else { None })
    };
    let (mut known, mut pairs, mut seen) = (Known::new(app, db, actor), Vec::new(), HashSet::new());
    for links in links.chunks(KEYS_IN_STATEMENT) {
        let targets =
            known.settle_all(links, target).await?.into_iter().zip(links).filter_map(|(id, link)| Some((id?, link)));
        pairs.extend(targets.filter(|(id, link)| *id != link.article_id && seen.insert((*id, link.article_id))));
        tokio::task::yield_now().await;
    }
    let mut by_target = group(pairs, |&(id, _)| id);
    by_target.values_mut().for_each(|links| links.truncate(MAX_PAGE_SIZE));
    let sources = Vec::from_iter(by_target.values().flatten().map(|(_, link)| link.article_id).collect::<HashSet<_>>());
    let mut owners = HashMap::new();
    for ids in sources.chunks(KEYS_IN_STATEMENT) {
        owners.extend(Owners::of_ids(db, actor, ids).await?.articles);
    }
    let serve = |(_, link): (i64, &TextLink)| {
        owners.get(&link.article_id).filter(|owner| owner.is_visible)?.serve(&Preference::of(link.locale.clone()))
    };
    Ok(by_target.into_iter().map(|(id, links)| (id, links.into_iter().filter_map(serve).collect())).collect())
}

/// Conditions that between them choose the links to these articles, and some others.
async fn candidates(app: &App, db: &Db, ids: &[i64]) -> Result<Vec<Expr>> {
    let (mut segments, mut parameters, mut own_keys) = (HashSet::new(), HashSet::new(), Vec::new());
    for address in announcements::addresses(db, ids, Condition::all()).await? {
        // A prefix hands on the bare slug.
        segments.extend(SiteUrl::parse(&format!("/{}", address.slug.encoded())).map(|url| url.segment_key()));
        for url in Kind::ALL
            .iter()
            .filter_map(|&kind| SiteUrl::parse(&app.addresses.article(kind, &address.locale, &address.slug)))
        {
            own_keys.push(url.key());
            match url.parameter_key().filter(|_| !url.folded.contains(address.slug.as_str())) {
                Some(key) => parameters.insert(key),
                None => segments.insert(url.segment_key()),
            };
        }
    }
    let mut under_prefixes = Vec::new();
    let by_target =
        own_keys.chunks(KEYS_IN_STATEMENT).map(|keys| redirect::Column::TargetKey.is_in(keys.iter().copied()));
    for chosen in Vec::from_iter(by_target.chain([redirect::Column::ArticleId.is_in(ids.iter().copied())])) {
        let sources: Vec<String> = db.column(redirect::Entity::find().filter(chosen), redirect::Column::Source).await?;
        for source in sources.iter().filter_map(|source| SiteUrl::parse(source)) {
            if source.is_prefix() {
                under_prefixes.push(
                    conditions::has_words(
                        &[text_link::Column::Href.into_expr()],
                        source.path.trim_end_matches(['*', '/']),
                    )
                    .into(),
                );
            }
            match source.parameter_key() {
                Some(key) => parameters.insert(key),
                None => segments.insert(source.segment_key()),
            };
        }
    }
    parameters.extend((!parameters.is_empty()).then_some(SiteUrl::SEVERAL_PARAMETERS));
    let among = |column: text_link::Column, keys: HashSet<i64>| {
        Vec::from_iter(Vec::from_iter(keys).chunks(KEYS_IN_STATEMENT).map(|keys| column.is_in(keys.iter().copied())))
    };
    Ok([
        among(text_link::Column::SegmentKey, segments),
        among(text_link::Column::ParameterKey, parameters),
        under_prefixes,
    ]
    .concat())
}
