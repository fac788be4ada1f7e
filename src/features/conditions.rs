//! Shared conditions, chiefly the access policy in SQL. Every query of articles includes one of its visibility rules.

use entity::{account, article, slug, tag, task, token, translation, translator};
use sea_orm::{
    ColumnTrait, Condition, EntityTrait, QueryFilter, QuerySelect, QueryTrait, Select,
    sea_query::{BinOper, Expr, ExprTrait, Func, IntoCondition, LikeExpr},
};

use crate::{
    domain::{Actor, EditScope, Kind, Locale, Status, Tag, search},
    store::constant,
};

const MAX_FILTER_WORDS: usize = 32;

/// The rule of [`crate::domain::Action::Edit`] in SQL, for rows whose owner is in the column `owner`.
pub fn within_edit_scope(actor: Actor, owner: impl ColumnTrait) -> Condition {
    match actor.edit_scope() {
        EditScope::All => constant(true),
        EditScope::Own(id) => ColumnTrait::eq(&owner, id),
        EditScope::None => constant(false),
    }
    .into_condition()
}

pub fn editable(actor: Actor) -> Condition {
    within_edit_scope(actor, article::Column::AuthorId)
}

/// The rule of [`crate::domain::Action::Propose`] in SQL, for rows whose locale is in the column `locale`.
pub fn writable(actor: Actor, locale: impl ColumnTrait) -> Condition {
    let translated = actor.translator().map(|_| granted(actor, locale).add(visible(actor)));
    Condition::any().add(editable(actor)).add_option(translated)
}

/// Whether `locale` is one that `actor` translates, and not the article's default.
pub fn granted(actor: Actor, locale: impl ColumnTrait) -> Condition {
    let own = translator::Entity::find().filter(translator::Column::AccountId.eq(actor.account_id()));
    Condition::all()
        .add(ColumnTrait::in_subquery(&locale, own.select_only().column(translator::Column::Locale).into_query()))
        .add(locale.into_expr().ne(article::Column::DefaultLocale.into_expr()))
}

/// Whether the article has a task in one of a translator's locales.
pub fn assigned(actor: Actor) -> Option<Expr> {
    actor.translator()?;
    let tasks = task::Entity::find().filter(task::Column::ArticleId.into_expr().eq(article::Column::Id.into_expr()));
    Some(Expr::exists(tasks.filter(granted(actor, task::Column::Locale)).select_only().expr(constant(1)).into_query()))
}

/// A subquery for the locales that the outer query's account translates.
pub fn locales_of_the_account() -> Select<translator::Entity> {
    translator::Entity::find().filter(translator::Column::AccountId.into_expr().eq(account::Column::Id.into_expr()))
}

/// Whether both a token and its account may publish. The query must join the two.
pub fn key_may_publish() -> Expr {
    token::Column::MayPublish.into_expr().and(account::Column::MayPublish.into_expr())
}

pub fn has_status(status: Status) -> Condition {
    article::Column::Status.into_expr().eq(constant(status)).into_condition()
}

pub fn published() -> Condition {
    has_status(Status::Published)
}

pub fn published_posts() -> Condition {
    published().add(article::Column::Kind.into_expr().eq(constant(Kind::Post)))
}

/// Posts and pages, and no data.
pub fn with_address() -> Expr {
    article::Column::Kind.into_expr().ne(constant(Kind::Data))
}

pub fn not_deleted() -> Condition {
    article::Column::Status.into_expr().ne(constant(Status::Deleted)).into_condition()
}

/// Published articles, and the drafts and scheduled ones that `actor` may edit or is asked to translate.
pub fn visible(actor: Actor) -> Condition {
    match actor.edit_scope() {
        EditScope::None => published(),
        _ => Condition::all().add(visible_or_deleted(actor)).add(not_deleted()),
    }
}

/// Like [`visible`], plus the deleted articles that `actor` may restore.
pub fn visible_or_deleted(actor: Actor) -> Condition {
    match actor.edit_scope() {
        EditScope::None => published(),
        _ => Condition::any().add(published()).add(editable(actor)).add_option(assigned(actor)),
    }
}

/// Whether `actor` may know a slug, joined to its article. Working titles are only for those who work on the article.
pub fn known_slug(actor: Actor) -> Condition {
    Condition::any().add(slug::Column::Public.into_expr()).add(editable(actor)).add_option(assigned(actor))
}

/// Whether the article has a translation in one of exactly these locales.
pub fn has_translation(locales: &[Locale]) -> Condition {
    let own = translation::Entity::find().filter(of_the_article()).filter(translation::Column::Locale.is_in(locales));
    Expr::exists(own.select_only().expr(constant(1)).into_query()).into_condition()
}

/// Ties a subquery on translations to the article of the query around it.
pub fn of_the_article() -> Expr {
    translation::Column::ArticleId.into_expr().eq(article::Column::Id.into_expr())
}

/// Spelt as in the index `articles_home`, which SQLite only searches by an equality.
pub fn is_home() -> Expr {
    article::Column::IsHome.into_expr().eq(constant(true))
}

pub fn at_the_top() -> Expr {
    article::Column::Lineage.into_expr().eq(constant(""))
}

pub fn child_of(parent_id: i64) -> Expr {
    article::Column::Lineage.into_expr().eq(lineage_through(parent_id, "/"))
}

/// All descendants of an article. Their lineages are one range, since `0` is the character after the slash.
pub fn under(ancestor_id: i64) -> Expr {
    let lineage = || article::Column::Lineage.into_expr();
    lineage().gte(lineage_through(ancestor_id, "/")).and(lineage().lt(lineage_through(ancestor_id, "0")))
}

fn lineage_through(id: i64, end: &'static str) -> Expr {
    let own = joined(joined(article::Column::Lineage.into_expr(), article::Column::Id.into_expr()), constant(end));
    article::Entity::find_by_id(id).select_only().expr(own).into_query().into()
}

/// One text after another, as both engines spell it.
pub fn joined(first: Expr, second: Expr) -> Expr {
    first.binary(BinOper::Custom("||"), second)
}

pub fn is_default_translation() -> Expr {
    translation::Column::Locale.into_expr().eq(article::Column::DefaultLocale.into_expr())
}

/// The rows that give articles this tag.
pub fn tagged(name: &str) -> Select<tag::Entity> {
    let Ok(tag) = Tag::parse(name) else { return tag::Entity::find().filter(constant(false)) };
    let in_language = tag::Column::FoldedInLanguage.eq(Tag::fold_with_dotless_i(&tag.name));
    tag::Entity::find().filter(tag::Column::Folded.eq(tag.folded).or(in_language))
}

/// The article's id, or its heir's where it was deleted with a redirect.
pub fn self_or_heir() -> Expr {
    Func::coalesce([article::Column::MergedInto.into_expr(), article::Column::Id.into_expr()]).into()
}

/// Whether each word of `text` is part of one of `columns`, without case and accents. Both engines lower only ASCII,
/// so a column that may hold more is listed with its folded copy.
pub fn has_words(columns: &[Expr], text: &str) -> Condition {
    // No column holds a NUL or so long a text, and the engines refuse to look for one.
    if text.find('\0').is_some() || text.len() > 4096 {
        return constant(false).into_condition();
    }
    search::fold_text(text).split_whitespace().take(MAX_FILTER_WORDS).fold(Condition::all(), |all, word| {
        let escaped = word.replace('!', "!!").replace('%', "!%").replace('_', "!_");
        let pattern = LikeExpr::new(format!("%{escaped}%")).escape('!');
        all.add(
            columns
                .iter()
                .fold(Condition::any(), |any, column| any.add(Func::lower(column.clone()).like(pattern.clone()))),
        )
    })
}

/// Whether the account in the query around it has switched a second factor on.
pub fn has_second_factor() -> Expr {
    use entity::second_factor::{Column, Entity};
    let own = Entity::find().filter(Column::AccountId.into_expr().eq(entity::account::Column::Id.into_expr()));
    Expr::exists(own.filter(Column::IsConfirmed.into_expr()).select_only().expr(constant(1)).into_query())
}

#[cfg(test)]
mod tests {
    use entity::filter_key;
    use sea_orm::{ConnectionTrait, DbBackend, QueryOrder, Statement};

    use super::*;
    use crate::{domain::Clock, store::Store};

    /// SQLite plans by the migrations' fixed statistics, so an empty database shows the plans of a large one.
    #[tokio::test]
    async fn sqlite_reads_the_narrowest_index() {
        use article::Column::{Id, SortAt, TypeId, UpdatedAt};
        let folder = tempfile::tempdir().unwrap();
        let url = format!("sqlite://{}", folder.path().join("perene.db").display());
        let store = Store::connect(&url, Clock::default()).await.unwrap();
        store.migrate().await.unwrap();

        let keys = filter_key::Entity::find().filter(filter_key::Column::FieldId.eq(2));
        let ids = keys.filter(filter_key::Column::Key.gt("5")).select_only().column(filter_key::Column::ArticleId);
        let own = ids.clone().filter(filter_key::Column::ArticleId.into_expr().eq(Id.into_expr()));
        let of_type = || ColumnTrait::eq(&TypeId, 1);
        for (condition, order, step) in [
            (is_home(), SortAt, "articles_home (is_home=?)"),
            (at_the_top(), SortAt, "articles_in_tree_by_date"),
            (with_address().and(Id.in_subquery(ids.clone().into_query())), SortAt, "INTEGER PRIMARY KEY"),
            (of_type().and(Id.in_subquery(ids.into_query())), SortAt, "INTEGER PRIMARY KEY"),
            (of_type().and(Expr::exists(own.into_query())), SortAt, "PRIMARY KEY (article_id=? AND field_id=?)"),
            (of_type(), UpdatedAt, "articles_of_type_by_update"),
        ] {
            let select = article::Entity::find().filter(published().add(condition)).order_by_desc(order).limit(21);
            let sql = format!("EXPLAIN QUERY PLAN {}", select.build(DbBackend::Sqlite));
            let rows = store.read().query_all_raw(Statement::from_string(DbBackend::Sqlite, sql)).await.unwrap();
            let plan = Vec::from_iter(rows.iter().map(|row| row.try_get::<String>("", "detail").unwrap()));
            assert!(plan.iter().any(|own| own.contains(step)), "{step}: {plan:?}");
        }
    }
}
