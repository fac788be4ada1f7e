//! Lists of articles.

use entity::{article, revision, staged_translation, tag, translation};
use sea_orm::{
    ColumnTrait, Condition, EntityTrait, FromQueryResult, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect,
    QueryTrait, Select,
    sea_query::{Expr, ExprTrait, Func},
};

use super::{
    id_filter::IdFilter,
    type_filter::{SortField, TypeFilter},
};
use crate::{
    domain::{
        Actor, Cursor, Field, Kind, Locale, MAX_PAGE_SIZE, Page, PageRequest, Preference, Problem, Result, Status,
        Subject, Time, Window, message, parse_all, parse_article_id, parse_id, search,
    },
    features::{
        App,
        articles::input::exact_locales,
        conditions,
        content::{
            Article, Head,
            serve::{self, Candidate},
        },
    },
    store::{Db, Direction, constant, keyset},
};

#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// An empty list means published articles only.
    pub status: Vec<Status>,
    pub kind: Option<Kind>,
    pub author_id: Option<String>,
    pub published_after: Option<String>,
    pub published_before: Option<String>,
    /// Only articles with a translation in one of these exact locales.
    pub locales: Option<Vec<Locale>>,
    pub missing_locale: Option<String>,
    pub outdated_locale: Option<String>,
    pub tag: Option<String>,
    /// Only articles with a staged text that the actor may read.
    pub has_staged: bool,
    /// Only articles that have all these words in the title of some translation.
    pub title: Option<String>,
    /// Whether those words must be all of that title.
    pub is_whole_title: bool,
    pub ids: Option<Vec<String>>,
    pub parent_id: Option<String>,
    pub under: Option<String>,
    pub top_level: Option<bool>,
    /// One type, which may also give the list its order.
    pub of_type: Option<TypeFilter>,
    /// Whether data is listed although no type, kind or ids are named.
    pub with_data: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Newest,
    Oldest,
    RecentlyUpdated,
    Position,
}

/// A parsed request for a list, from which a page and the count are read separately.
pub struct Listing {
    actor: Actor,
    wanted: Preference,
    source: Select<article::Entity>,
    id_filters: Vec<IdFilter>,
    /// It is apart from `source`, since a walk through a field's index meets no other type.
    of_the_type: Option<Expr>,
    sorting: Sorting,
}

enum Sorting {
    ByColumn(SortColumn),
    ByField(SortField, Window<String>),
}

struct SortColumn {
    order: Order,
    window: Window,
    /// The sort key, and the id that breaks ties.
    columns: (Expr, Expr),
}

#[derive(Clone, Debug, FromQueryResult)]
pub struct LocaleCount {
    pub locale: Locale,
    pub count: i64,
}

impl Listing {
    pub fn new(
        actor: Actor,
        wanted: Result<Preference>,
        filter: Filter,
        order: Order,
        page: PageRequest,
    ) -> Result<Self> {
        let (list, key) = match order {
            Order::Newest | Order::Oldest => ("dated", article::Column::SortAt),
            Order::RecentlyUpdated => ("updated", article::Column::UpdatedAt),
            Order::Position => ("placed", article::Column::Rank),
        };
        let mut id_filters = Vec::from_iter(
            filter.tag.as_deref().map(|name| IdFilter::new(conditions::tagged(name), tag::Column::ArticleId)),
        );
        // Only the translations of published posts and pages have a date of their own.
        let are_all_dated = filter.status.iter().all(|&status| status == Status::Published) && !filter.may_have_data();
        id_filters.extend(filter.of_type.iter().flat_map(TypeFilter::id_filters));
        let of_the_type = filter.of_type.as_ref().map(TypeFilter::of_the_type);
        let sorting = match filter.of_type.as_ref().and_then(|own| own.order.clone()) {
            Some(field) => page.parse_with_key(field.list().into()).map(|window| Sorting::ByField(field, window)),
            None => page.parse(list).map(|window| {
                Sorting::ByColumn(SortColumn {
                    order,
                    window,
                    columns: (key.into_expr(), article::Column::Id.into_expr()),
                })
            }),
        };
        parse_all! { wanted = wanted, chosen = filter.condition(actor), sorting = sorting }
        let mut sorting = sorting;
        let source = article::Entity::find().filter(chosen);
        let source = match wanted.wanted() {
            _ if !wanted.is_strict() => source,
            // Walks the locale's own index, so that a rare language does not scan every article.
            [locale] if are_all_dated && of_the_type.is_none() && matches!(order, Order::Newest | Order::Oldest) => {
                if let Sorting::ByColumn(own) = &mut sorting {
                    own.columns = (translation::Column::LiveAt.into_expr(), translation::Column::ArticleId.into_expr());
                }
                let live = source.inner_join(translation::Entity).filter(translation::Column::LiveAt.is_not_null());
                live.filter(translation::Column::Locale.eq(locale))
            }
            locales if are_all_dated => {
                let live = translation::Entity::find().filter(translation::Column::LiveAt.is_not_null());
                id_filters.push(IdFilter::new(
                    live.filter(translation::Column::Locale.is_in(locales)),
                    translation::Column::ArticleId,
                ));
                source
            }
            locales => source.filter(conditions::has_translation(locales)),
        };
        Ok(Self { actor, wanted, source, id_filters, of_the_type, sorting })
    }

    pub async fn page(&self, app: &App) -> Result<Page<Article>> {
        let (db, mut source) = (app.store.read(), self.source.clone());
        for ids in &self.id_filters {
            source = source.filter(ids.for_page(db).await?);
        }
        let (ids, mut served) = match &self.sorting {
            Sorting::ByColumn(column) => {
                let (ids, candidates) = column.page(db, source.filter(self.of_the_type()), &self.wanted).await?;
                (ids, serve::serve(db, self.actor, candidates, &self.wanted).await?)
            }
            Sorting::ByField(field, window) => {
                let ids = field.page(db, source, self.of_the_type().into(), window).await?;
                let chosen = article::Entity::find().filter(article::Column::Id.is_in(ids.items().copied()));
                let candidates =
                    serve::candidates(db, chosen.filter(conditions::visible_or_deleted(self.actor)), &self.wanted)
                        .await?;
                (ids, serve::serve(db, self.actor, candidates, &self.wanted).await?)
            }
        };
        Ok(ids.filter_map(|id| served.remove(&id)))
    }

    pub async fn count(&self, app: &App) -> Result<u64> {
        let all = self.id_filters.iter().fold(self.source.clone(), |source, ids| source.filter(ids.by_ids()));
        Ok(PaginatorTrait::count(all.filter(self.of_the_type()), app.store.read()).await?)
    }

    fn of_the_type(&self) -> Condition {
        Condition::all().add_option(self.of_the_type.clone())
    }
}

impl SortColumn {
    /// A page of ids, and its articles.
    async fn page(
        &self,
        db: &Db,
        source: Select<article::Entity>,
        wanted: &Preference,
    ) -> Result<(Page<i64>, Vec<Candidate>)> {
        let (key, id) = self.columns.clone();
        // The page is cut before anything is joined to it, and its subquery takes the place of the articles table.
        let (page, mut chosen) =
            (keyset(source, &self.window, Some(key), id, self.direction()), article::Entity::find());
        QuerySelect::query(&mut chosen).from_clear().from_subquery(page.into_query(), article::Entity);
        let mut candidates = serve::candidates(db, chosen, wanted).await?;
        candidates.sort_by_key(|one| self.cursor(&one.head));
        if (self.direction() == Direction::Descending) != self.window.backward {
            candidates.reverse();
        }
        let places = self.window.page(candidates.iter().map(|one| self.cursor(&one.head)).collect(), |&cursor| cursor);
        candidates.truncate(self.window.size);
        Ok((places.map(|cursor| cursor.id), candidates))
    }

    fn direction(&self) -> Direction {
        if matches!(self.order, Order::Oldest | Order::Position) { Direction::Ascending } else { Direction::Descending }
    }

    fn cursor(&self, head: &Head) -> Cursor {
        let key = match self.order {
            Order::Newest | Order::Oldest => head.sort_time().0,
            Order::RecentlyUpdated => head.updated_at.0,
            Order::Position => head.rank,
        };
        Cursor { key, id: head.id }
    }
}

impl Filter {
    /// What a list rests on: its type, unless it depends on the tree. Empty where any change may alter it.
    pub fn subjects(&self, order: Order) -> Vec<Subject> {
        let is_by_tree =
            order == Order::Position || self.parent_id.is_some() || self.under.is_some() || self.top_level.is_some();
        Vec::from_iter(self.of_type.as_ref().filter(|_| !is_by_tree).and_then(TypeFilter::subject))
    }

    fn may_have_data(&self) -> bool {
        let is_asked_for = self.with_data || self.kind == Some(Kind::Data) || self.ids.is_some();
        self.of_type.as_ref().map_or(is_asked_for, |own| !own.has_addresses)
    }

    fn condition(mut self, actor: Actor) -> Result<Condition> {
        parse_all! {
            author_id = self.author_id.as_deref().map(parse_id).field("authorId"),
            after = self.published_after.as_deref().map(Time::parse).field("publishedAfter"),
            before = self.published_before.as_deref().map(Time::parse).field("publishedBefore"),
            missing = exact_locales(self.missing_locale.as_deref()).field("missingLocale"),
            outdated = exact_locales(self.outdated_locale.as_deref()).field("outdatedLocale"),
            ids = self.ids.as_deref().map(parse_ids).field("ids"),
            parent_id = self.parent_id.as_deref().map(parse_article_id).field("parentId"),
            under = self.under.as_deref().map(parse_article_id).field("under"),
        }
        let with_address = (self.of_type.is_none() && !self.may_have_data()).then(conditions::with_address);
        self.status.sort_by_key(|status| status.as_str());
        self.status.dedup();
        let status = match self.status[..] {
            [] | [Status::Published] => conditions::published(),
            [Status::Draft, Status::Published, Status::Scheduled] => conditions::visible(actor),
            _ => Condition::all()
                .add(article::Column::Status.into_expr().is_in(self.status.into_iter().map(constant)))
                .add(conditions::visible_or_deleted(actor)),
        };
        Ok(status
            .add_option(with_address)
            .add_option(self.kind.map(|kind| article::Column::Kind.into_expr().eq(constant(kind))))
            .add_option(ids.map(|ids| article::Column::Id.is_in(ids)))
            .add_option(parent_id.map(conditions::child_of))
            .add_option(under.map(conditions::under))
            .add_option(
                self.top_level
                    .map(|is_top| if is_top { conditions::at_the_top() } else { conditions::at_the_top().not() }),
            )
            .add_option(author_id.map(|id| article::Column::AuthorId.eq(id)))
            .add_option(after.or(before).map(|_| article::Column::PublishedAt.is_not_null()))
            .add_option(after.map(|time| article::Column::SortAt.gt(time)))
            .add_option(before.map(|time| article::Column::SortAt.lt(time)))
            .add_option(self.locales.as_deref().map(conditions::has_translation))
            .add_option(self.has_staged.then(|| has_staged(actor)))
            .add_option(outdated.as_deref().map(is_outdated_in))
            .add_option(self.title.as_deref().map(|words| has_in_title(words, self.is_whole_title)))
            .add_option(missing.map(|locales| conditions::has_translation(&locales).not())))
    }
}

fn parse_ids(ids: &[String]) -> Result<Vec<i64>, Problem> {
    if ids.len() > MAX_PAGE_SIZE {
        return Err(Problem::limit(MAX_PAGE_SIZE, message!("too-many-ids", max = MAX_PAGE_SIZE)));
    }
    ids.iter().map(|id| parse_article_id(id)).collect()
}

fn is_outdated_in(locales: &[Locale]) -> Expr {
    let outdated = translation::Entity::find()
        .filter(translation::Column::Locale.is_in(locales))
        .filter(translation::Column::Outdated.into_expr());
    article::Column::Id.in_subquery(outdated.select_only().column(translation::Column::ArticleId).into_query())
}

fn has_staged(actor: Actor) -> Expr {
    let staged = staged_translation::Entity::find()
        .inner_join(article::Entity)
        .filter(conditions::writable(actor, staged_translation::Column::Locale));
    article::Column::Id.in_subquery(staged.select_only().column(staged_translation::Column::ArticleId).into_query())
}

fn has_in_title(text: &str, is_whole: bool) -> Expr {
    let folded = Func::coalesce([
        translation::Column::FoldedTitle.into_expr(),
        Func::lower(revision::Column::Title.into_expr()).into(),
    ]);
    let whole = is_whole.then(|| folded.eq(search::fold_text(text).replace('\0', "")));
    let titles = translation::Entity::find().inner_join(revision::Entity).filter(conditions::of_the_article());
    Expr::exists(
        titles
            .filter(Condition::all().add_option(whole))
            .filter(conditions::has_words(
                &[revision::Column::Title.into_expr(), translation::Column::FoldedTitle.into_expr()],
                text,
            ))
            .select_only()
            .expr(constant(1))
            .into_query(),
    )
}

/// The newest published posts that fallback finds in the language of `locale`, for a feed.
pub async fn newest_in(app: &App, locale: &Locale, count: i32) -> Result<Page<Article>> {
    let wanted = Preference::of(locale.clone());
    let fitting: Vec<_> = live_locales(app).await?.into_iter().filter(|one| wanted.accepts(one)).collect();
    let (wanted, filter) = match &fitting[..] {
        [] => (wanted.strict(true), Filter::default()),
        [only] => (Preference::of(only.clone()).strict(true), Filter::default()),
        _ => (wanted, Filter { locales: Some(fitting), ..Default::default() }),
    };
    Listing::new(
        Actor::Anyone,
        Ok(wanted),
        Filter { kind: Some(Kind::Post), ..filter },
        Order::Newest,
        PageRequest::forward(Some(count), None),
    )?
    .page(app)
    .await
}

/// The locales of published articles. Stepping from one to the next in the index avoids reading all of it.
pub async fn live_locales(app: &App) -> Result<Vec<Locale>> {
    let (column, mut all) = (translation::Column::Locale, Vec::<Locale>::new());
    let live = translation::Entity::find().filter(translation::Column::LiveAt.is_not_null()).order_by_asc(column);
    while let Some(next) =
        app.store.read().value(live.clone().filter(column.gt(all.last().map_or("", Locale::as_str))), column).await?
    {
        all.push(next);
    }
    Ok(all)
}

/// How many published articles each locale has, most first.
pub async fn locales(app: &App) -> Result<Vec<LocaleCount>> {
    let select = translation::Entity::find()
        .filter(translation::Column::LiveAt.is_not_null())
        .group_by(translation::Column::Locale)
        .select_only()
        .column(translation::Column::Locale)
        .column_as(translation::Column::LiveAt.count(), "count")
        .order_by_desc(Expr::col("count"))
        .order_by_asc(translation::Column::Locale);
    Ok(select.into_model().all(app.store.read()).await?)
}
