//! Every address that leads elsewhere: the stored ones, and those that articles have left behind.

use std::collections::HashSet;

use entity::{article, earlier_address, redirect, slug, slug_history, translation};
use sea_orm::{
    ColumnTrait, Condition, EntityTrait, FromQueryResult, JoinType, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    RelationTrait, Select,
    sea_query::{self, Expr, SelectStatement},
};

use crate::{
    domain::{
        Action, Actor, Cursor, EditScope, Kind, Locale, Page, PageRequest, Preference, Result, SiteUrl, Slug, Status,
        Window,
    },
    features::{
        App,
        addresses::{
            OldSlug,
            facts::{AddressFacts, Step},
            history,
            resolve::resolve_all,
            rule::{Rule, Target},
            walk::{Answer, Reason, Walk},
        },
        conditions,
    },
    store::{Db, Direction, constant, keyset, newest_first},
};

#[derive(Clone, Debug)]
pub struct Listed {
    pub from: SiteUrl,
    /// The answer is never `Current`. For a prefix, its `url` may end in a star.
    pub answer: Answer,
}

/// An old address of an article, and the present one that it leads to.
#[derive(Clone)]
pub struct SlugRedirect {
    pub old: OldSlug,
    pub old_url: String,
    pub slug: Slug,
    pub url: String,
}

/// The parts of the list, in order. A cursor's key is an index into this array.
const PARTS: [Part; 6] = [
    Part::Stored,
    Part::OldSlugs { is_earlier: false },
    Part::PresentSlugs { is_earlier: false },
    Part::OldSlugs { is_earlier: true },
    Part::PresentSlugs { is_earlier: true },
    Part::EarlierHomes,
];

/// With `is_earlier`, slugs are listed under the templates that they have left.
#[derive(Clone, Copy)]
enum Part {
    Stored,
    OldSlugs {
        is_earlier: bool,
    },
    /// Under the present templates, only the slugs of deleted articles and of the home page lead elsewhere.
    PresentSlugs {
        is_earlier: bool,
    },
    /// The home page's bare addresses under earlier templates.
    EarlierHomes,
}

enum Entry {
    Stored(Box<Rule>),
    Slug(SiteUrl),
    Home(SiteUrl),
}

#[derive(FromQueryResult)]
struct SlugRow {
    id: i64,
    kind: Kind,
    locale: Locale,
    slug: Slug,
    settings_id: Option<i64>,
}

/// Lists only the redirects that `resolveUrl` would answer for `actor`, so a page may be short.
pub async fn list(app: &App, actor: Actor, page: PageRequest) -> Result<Page<Listed>> {
    read(app, actor, actor.edit_scope() == EditScope::All, &page.parse("addresses")?).await
}

/// Lists the redirects as readers get them, including the slugs that are gone.
pub async fn list_for_export(app: &App, after: Option<String>) -> Result<Page<Listed>> {
    let mut window = PageRequest::forward(None, after).parse("addresses")?;
    window.size = 1000;
    read(app, Actor::Anyone, true, &window).await
}

/// The public history of published articles, newest first, where the old address still leads to its article.
pub async fn of_old_slugs(app: &App, page: PageRequest) -> Result<Page<SlugRedirect>> {
    let page = history::public_history(app, page).await?;
    let old_urls: Vec<_> = page.items().map(|old| app.addresses.article(old.kind, &old.locale, &old.slug)).collect();
    let answers = resolve_all(app, &Vec::from_iter(old_urls.iter().map(String::as_str))).await?;
    let mut answers = old_urls.into_iter().zip(answers);
    Ok(page.filter_map(|old| match answers.next()? {
        (old_url, Some(Answer::Moved { url, article: Some(article), .. })) if article.head.id == old.article_id => {
            Some(SlugRedirect { old, old_url, slug: article.text.slug, url })
        }
        _ => None,
    }))
}

/// Lists the redirects as stored, newest first. Each word of `text` must occur in the source or the target.
pub async fn stored(app: &App, actor: Actor, text: Option<&str>, page: PageRequest) -> Result<Page<Rule>> {
    actor.require(Action::SetRedirects)?;
    let window = page.parse("stored redirects")?;
    // Each word is encoded as stored addresses are, and a pasted URL loses its host.
    let encode = |word: &str| match SiteUrl::parse(word) {
        Some(url) => Some(format!("{}{}", url.path.trim_end_matches('/'), url.extras).replace('?', " ")),
        None => SiteUrl::parse(&format!("/{word}")).map(|url| url.to_string()[1..].into()),
    };
    let words = text.map(|text| text.split_whitespace().filter_map(encode).collect::<Vec<_>>().join(" "));
    let columns = [redirect::Column::Source.into_expr(), redirect::Column::Target.into_expr()];
    let select = redirect::Entity::find()
        .filter(Condition::all().add_option(words.map(|words| conditions::has_words(&columns, &words))));
    let rows = newest_first(select, &window, redirect::Column::Id).all(app.store.read()).await?;
    Ok(window.page(rows, |row| Cursor::by_id(row.id)).filter_map(Rule::read))
}

/// The redirect that is stored for exactly this source.
pub async fn find(app: &App, actor: Actor, from: &str) -> Result<Option<Rule>> {
    actor.require(Action::SetRedirects)?;
    let Ok(source) = SiteUrl::parse_source(from) else { return Ok(None) };
    Ok(redirect::Entity::find()
        .filter(redirect::Column::SourceKey.eq(source.key()))
        .one(app.store.read())
        .await?
        .and_then(Rule::read))
}

pub(super) fn of_rule(facts: &AddressFacts, rule: &Rule) -> Step<Option<Listed>> {
    let (app, wanted) = (facts.app, Preference::default());
    let mut walk = Walk::new(facts, &wanted);
    let answer = match &rule.target {
        Target::Address(to) if to.is_prefix() && app.addresses.is_on_site(to) => {
            Some(Answer::Moved { url: app.addresses.absolute(to), permanent: rule.permanent, article: None })
        }
        _ if rule.source.is_prefix() => walk.apply(rule, &rule.source)?.and_then(|found| found.answer(app)),
        _ => walk.answer(&rule.source)?.filter(|_| walk.reasons.first() != Some(&Reason::Present)),
    };
    let answer = answer.filter(|answer| !matches!(answer, Answer::Current { .. }));
    Ok(answer.map(|answer| Listed { from: rule.source.clone(), answer }))
}

async fn read(app: &App, actor: Actor, with_gone: bool, window: &Window) -> Result<Page<Listed>> {
    let (db, mut entries) = (app.store.read(), Vec::new());
    for (index, part) in (0..).zip(PARTS) {
        if window.after.is_none_or(|after| after.key <= index) && entries.len() <= window.size {
            let mut own = window.clone();
            own.after.take_if(|after| after.key != index);
            let found = part.entries(app, db, actor, with_gone, &own).await?;
            entries.extend(found.into_iter().map(|(id, entry)| (Cursor { key: index, id }, entry)));
        }
    }
    let (page, wanted) = (window.page(entries, |(cursor, _)| *cursor), Preference::default());
    let work = |facts: &AddressFacts, entry: &&Entry| match entry {
        Entry::Stored(rule) => of_rule(facts, rule),
        Entry::Home(from) => {
            let is_moved =
                |answer: &Answer| matches!(answer, Answer::Moved { article: Some(own), .. } if own.head.is_home);
            Ok(Walk::new(facts, &wanted)
                .answer(from)?
                .filter(is_moved)
                .map(|answer| Listed { from: from.clone(), answer }))
        }
        Entry::Slug(from) => {
            let mut walk = Walk::new(facts, &wanted);
            let answer = walk.answer(from)?.filter(|_| walk.is_by_slug);
            Ok(answer.map(|answer| Listed { from: from.clone(), answer }))
        }
    };
    let entries: Vec<_> = page.items().map(|(_, entry)| entry).collect();
    let (mut listed, mut seen) =
        (AddressFacts::new(app, db, actor).settle_all(&entries, work).await?.into_iter(), HashSet::new());
    // If addresses do not name the locale, several languages can share an old address, so duplicates are dropped.
    Ok(page.filter_map(|_| listed.next()?.filter(|one| seen.insert(one.from.key()))))
}

impl Part {
    async fn entries(
        self,
        app: &App,
        db: &Db,
        actor: Actor,
        with_gone: bool,
        window: &Window,
    ) -> Result<Vec<(i64, Entry)>> {
        let leads_on = Condition::all().add(conditions::visible(actor)).add(slug::Column::Tombstoned.eq(false));
        let shown = Condition::all().add(slug::Column::Public.eq(true)).add_option((!with_gone).then_some(leads_on));
        let select = match self {
            Self::Stored => {
                let rows = newest_first(redirect::Entity::find(), window, redirect::Column::Id).all(db).await?;
                return Ok(rows
                    .into_iter()
                    .filter_map(|row| Some((row.id, Entry::Stored(Rule::read(row)?.into()))))
                    .collect());
            }
            Self::EarlierHomes => {
                let own = translation::Entity::find().inner_join(article::Entity).filter(conditions::is_home());
                let locales: Vec<Locale> =
                    db.column(own.order_by_asc(translation::Column::Id), translation::Column::Locale).await?;
                let homes = app
                    .addresses
                    .earlier
                    .iter()
                    .flat_map(|own| locales.iter().filter_map(|locale| SiteUrl::parse(&own.home(locale)?)));
                let entries = (1..).zip(homes.map(|url| Entry::Home(SiteUrl { origin: None, ..url })));
                return Ok(entries.filter(|(id, _)| window.after.is_none_or(|after| *id > after.id)).collect());
            }
            Self::OldSlugs { is_earlier } => {
                use slug_history::Column::{Id, Locale, Slug};
                slugs(
                    slug_history::Entity::find().inner_join(slug::Entity).filter(shown),
                    [Id, Locale, Slug],
                    is_earlier,
                    window,
                )
            }
            Self::PresentSlugs { is_earlier } => {
                use translation::Column::{Id, Locale, Slug};
                let elsewhere = Condition::any()
                    .add(conditions::is_home())
                    .add_option(with_gone.then(|| conditions::has_status(Status::Deleted)));
                let chosen = shown.add(conditions::of_the_article()).add_option((!is_earlier).then_some(elsewhere));
                slugs(
                    translation::Entity::find().inner_join(slug::Entity).filter(chosen),
                    [Id, Locale, Slug],
                    is_earlier,
                    window,
                )
            }
        };
        let rows = db.all::<SlugRow>(&select).await?.into_iter().filter_map(
            |SlugRow { id, kind, locale, slug, settings_id }| {
                let templates = settings_id.map_or(&app.addresses.templates, |id| app.addresses.templates_with(id));
                let url = SiteUrl::parse(&templates.address(kind, &locale, &slug))?;
                Some((id, Entry::Slug(SiteUrl { origin: None, ..url.without_fragment() })))
            },
        );
        Ok(rows.collect())
    }
}

/// Selects a page of slug rows. `select` must have joined the slugs, and `columns` are its id, locale and slug.
fn slugs<E: EntityTrait>(
    select: Select<E>,
    [id, locale, slug]: [E::Column; 3],
    is_earlier: bool,
    window: &Window,
) -> SelectStatement {
    let select = select.join(JoinType::InnerJoin, slug::Relation::Article.def()).select_only().columns([locale, slug]);
    if !is_earlier {
        let select = select.column(id).column(article::Column::Kind).expr_as(Expr::null(), "settings_id");
        return newest_first(select, window, id).into_query();
    }
    // A row is one slug in one locale under one template, so its id is made of two.
    let earlier_id = earlier_address::Column::Id.into_expr();
    let both =
        sea_query::ExprTrait::add(sea_query::ExprTrait::mul(earlier_id.clone(), constant(1_i64 << 32)), id.into_expr());
    let select = select.join(JoinType::InnerJoin, slug::Relation::EarlierAddresses.def()).expr_as(both, "id");
    let select = select.columns([earlier_address::Column::Kind, earlier_address::Column::SettingsId]);
    let mut window = window.clone();
    window.after = window.after.map(|Cursor { id, .. }| Cursor { key: id >> 32, id: id & i64::from(u32::MAX) });
    keyset(select, &window, Some(earlier_id), id.into_expr(), Direction::Descending).into_query()
}
