//! The articles that slugs and redirects lead to, whatever their state, for working out where an address leads.

use std::collections::HashMap;

use entity::{article, revision, slug, translation};
use sea_orm::{
    ColumnTrait, EntityTrait, FromQueryResult, IdenStatic, JoinType, PartialModelTrait, QueryFilter, QueryOrder,
    QuerySelect, QueryTrait, RelationTrait,
    sea_query::{Asterisk, Expr, ExprTrait, Func, SelectStatement},
};

use crate::{
    domain::{Actor, EditScope, Locale, Preference, Result, Slug},
    features::{
        conditions,
        content::{
            Article, Head, Revision, Translation,
            serve::{self, Candidate, CandidateRow},
        },
    },
    store::{Db, Gathering, constant, unweighed},
};

pub struct LoadedArticle {
    pub head: Head,
    /// Whether the caller may see the article. If not, its texts must not be shown.
    pub is_visible: bool,
    /// The default translation first, then the oldest.
    pub texts: Vec<Translation>,
    pub has_all_texts: bool,
}

/// A slug that the caller may know of.
#[derive(Clone, Copy)]
pub struct OwnedSlug {
    pub article_id: i64,
    pub tombstoned: bool,
}

#[derive(Default)]
pub struct LoadedArticles {
    pub slugs: HashMap<Slug, OwnedSlug>,
    pub articles: HashMap<i64, LoadedArticle>,
}

/// Asks for only the translation that one request is likeliest to serve.
pub struct Likeliest<'a> {
    /// The locale to read. `None` means the locale that has the slug, or else the default one.
    pub locale: Option<&'a Locale>,
    pub parts: LongParts,
}

/// The parts of a text that are read in the same statement as its article.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct LongParts {
    pub body: bool,
    pub values: bool,
}

/// Look-ups go together where they want the same locale and the same parts.
pub type SlugGathering = Gathering<(Option<Locale>, LongParts), LoadedRow>;

#[derive(Clone, FromQueryResult)]
pub struct LoadedRow {
    asked: Option<Slug>,
    tombstoned: bool,
    visible: bool,
    #[sea_orm(nested)]
    candidate: CandidateRow,
    body: Option<String>,
    shared_values: Option<String>,
    translated_values: Option<String>,
}

impl LoadedRow {
    fn asked(&self) -> &str {
        self.asked.as_ref().map_or("", Slug::as_str)
    }
}

impl LoadedArticle {
    /// Serves the article in the best language, or returns `None` if choosing needs translations that were not read.
    pub fn serve(&self, wanted: &Preference) -> Option<Article> {
        let default = &self.head.default_locale;
        let likeliest = self.texts.iter().find(|text| text.locale == *wanted.first().unwrap_or(default));
        let text = likeliest
            .or_else(|| wanted.choose(self.has_all_texts.then_some(&self.texts)?, |text| &text.locale, default))?;
        Some(Article::served(self.head.clone(), text.clone(), wanted))
    }
}

impl LoadedArticles {
    /// With a `gathering`, requests that ask at the same moment share the statement.
    pub async fn of_slug(
        db: &Db,
        actor: Actor,
        slug: &Slug,
        likeliest: Likeliest<'_>,
        gathering: Option<&SlugGathering>,
    ) -> Result<Self> {
        let read = |mut slugs: Vec<String>| {
            // The slug is repeated up to a power of two, so that a connection prepares few statements.
            slugs.resize(slugs.len().next_power_of_two(), slug.as_str().into());
            let locale = likeliest.locale.map_or_else(present_holder, |locale| unweighed(locale.as_str()));
            let select = by_slugs(actor, slug::Column::Slug.is_in(slugs), (locale, likeliest.parts));
            async move { db.all(&select).await }
        };
        let rows = match gathering.filter(|_| actor.edit_scope() == EditScope::None) {
            Some(gathering) => {
                let shape = (likeliest.locale.cloned(), likeliest.parts);
                Vec::from_iter(gathering.find(shape, slug.as_str(), LoadedRow::asked, read).await?)
            }
            None => read(vec![slug.as_str().into()]).await?,
        };
        Ok(Self::of(rows, false))
    }

    pub async fn of_slugs(db: &Db, actor: Actor, slugs: &[Slug]) -> Result<Self> {
        Ok(Self::of(db.all(&by_slugs(actor, slug::Column::Slug.is_in(slugs), every_translation())).await?, true))
    }

    pub async fn of_ids(db: &Db, actor: Actor, ids: &[i64]) -> Result<Self> {
        Self::matching(db, actor, article::Column::Id.is_in(ids.iter().copied())).await
    }

    pub async fn matching(db: &Db, actor: Actor, chosen: Expr) -> Result<Self> {
        let select = article::Entity::find().filter(chosen).select_only();
        let select = select.expr_as(Expr::null(), "asked").expr_as(constant(false), "tombstoned");
        Ok(Self::of(db.all(&complete(select, actor, every_translation()).into_query()).await?, true))
    }

    /// Joins the likeliest translation to each row of `ways`, with the public's visibility. `ways` must have the
    /// columns `article_id`, `named_locale` (nullable), `asked` (a slug) and `tombstoned`.
    pub fn select_along(ways: SelectStatement, likeliest: &Likeliest, locale: &str) -> SelectStatement {
        let locale = likeliest.locale.map_or_else(|| article::Column::DefaultLocale.into_expr(), |_| unweighed(locale));
        let mut select = article::Entity::find().select_only();
        QuerySelect::query(&mut select)
            .from_clear()
            .from_subquery(ways, "way")
            .left_join(article::Entity, article::Column::Id.into_expr().equals(("way", "article_id")))
            .column(("way", Asterisk));
        let select = likeliest
            .parts
            .select(select)
            .expr_as(conditions::published(), "visible")
            .join(JoinType::LeftJoin, article::Relation::Author.def());
        CandidateRow::select_cols(serve::join_text(
            select,
            Func::coalesce([Expr::col(("way", "named_locale")), locale]).into(),
        ))
        .into_query()
    }

    pub fn of(rows: Vec<LoadedRow>, has_all_texts: bool) -> Self {
        let mut found = Self::default();
        for LoadedRow { asked, tombstoned, visible, candidate, body, shared_values, translated_values } in rows {
            let values = Some([shared_values, translated_values]).filter(|own| *own != [None, None]).map(Into::into);
            let Candidate { head, text } = candidate.into();
            found.slugs.extend(asked.map(|slug| (slug, OwnedSlug { article_id: head.id, tombstoned })));
            let owner = found.articles.entry(head.id).or_insert(LoadedArticle {
                head,
                is_visible: visible,
                texts: Vec::new(),
                has_all_texts,
            });
            owner
                .texts
                .extend(text.map(|text| Translation { revision: Revision { body, values, ..text.revision }, ..text }));
        }
        for LoadedArticle { head, texts, .. } in found.articles.values_mut() {
            texts.sort_by_key(|text| (text.locale != head.default_locale, text.id));
            texts.dedup_by_key(|text| text.id);
        }
        found
    }
}

impl Likeliest<'_> {
    pub fn shape(&self) -> (bool, LongParts) {
        (self.locale.is_some(), self.parts)
    }
}

impl LongParts {
    fn select<S: QuerySelect>(self, select: S) -> S {
        use revision::Column::{Body, SharedValues, TranslatedValues};
        [(Body, self.body), (SharedValues, self.values), (TranslatedValues, self.values)].into_iter().fold(
            select,
            |select, (column, is_wanted)| {
                select.expr_as(if is_wanted { column.into_expr() } else { Expr::null() }, column.as_str())
            },
        )
    }
}

/// The locale that has the slug now, the default one first.
fn present_holder() -> Expr {
    let holders = translation::Entity::find()
        .filter(translation::Column::Slug.into_expr().eq(slug::Column::Slug.into_expr()))
        .filter(conditions::of_the_article())
        .order_by_desc(conditions::is_default_translation())
        .order_by_asc(translation::Column::Id);
    holders.select_only().column(translation::Column::Locale).limit(1).into_query().into()
}

fn every_translation() -> (Expr, LongParts) {
    (translation::Column::Locale.into_expr(), LongParts::default())
}

fn by_slugs(actor: Actor, chosen: Expr, columns: (Expr, LongParts)) -> SelectStatement {
    let select = slug::Entity::find().inner_join(article::Entity).filter(chosen).filter(conditions::known_slug(actor));
    complete(
        select.select_only().column_as(slug::Column::Slug, "asked").column(slug::Column::Tombstoned),
        actor,
        columns,
    )
    .into_query()
}

fn complete<S: QuerySelect>(select: S, actor: Actor, (locale, parts): (Expr, LongParts)) -> S {
    CandidateRow::select_cols(serve::join_candidate(
        parts.select(select).expr_as(conditions::visible(actor), "visible"),
        locale,
    ))
}
