//! Giving an article its tags.

use std::collections::{BTreeMap, HashMap};

use entity::tag;
use sea_orm::{
    ActiveValue::{NotSet, Set},
    ColumnTrait, EntityTrait, QueryFilter, QueryOrder,
};

use super::{given, known};
use crate::{
    domain::{Details, Field, Locale, Result, Tag, Time},
    features::{
        App,
        articles::{edit::Edit, search},
        content::Head,
        group_pairs,
    },
    store::Db,
};

/// The known tag that a name means, by that name and its form in a language with rules of its own.
type Meanings = HashMap<(String, Option<String>), i64>;

/// One article's tags, each once.
pub struct Assigned(Vec<Meant>);

struct Meant {
    tag: Tag,
    in_language: Option<String>,
    known_id: i64,
}

/// Sets an article's tags, and returns whether they changed. `None` keeps them, refolded for the default locale.
pub async fn set(edit: &mut Edit<'_>, tags: Option<Vec<Tag>>) -> Result<bool> {
    let (id, db) = (edit.head.id, edit.write.db());
    let own = tag::Column::ArticleId.eq(id);
    let present = tag::Entity::find().filter(own.clone()).order_by_asc(tag::Column::Id).all(db).await?;
    let kept = || present.iter().map(|row| Tag { name: row.name.clone(), folded: row.folded.clone() }).collect();
    let meaning = |row: &tag::Model| Some(((row.name.clone(), row.folded_in_language.clone()), row.known_id?));
    let meanings = present.iter().filter_map(meaning).collect();
    let article = vec![(tags.unwrap_or_else(kept), &edit.head.default_locale)];
    let wanted = Assigned::of_all(edit.app, db, article, &meanings).await?.remove(0);
    let spellings = wanted.0.iter().map(|one| (&one.in_language, &one.tag.name));
    if present.iter().map(|row| (&row.folded_in_language, &row.name)).eq(spellings) {
        return Ok(false);
    }
    edit.details = edit.details.clone().and(wanted.change_from(present.iter().map(|row| &row.name).collect()));
    known::add_uses(db, present.iter().filter_map(|row| row.known_id), -1).await?;
    known::add_uses(db, wanted.known_ids().into_iter(), 1).await?;
    tag::Entity::delete_many().filter(own).exec(db).await?;
    // The rows get the article's stored date. `Edit::finish` updates it if it has changed.
    tag::Entity::insert_many(wanted.rows(id, edit.stored_listed_at())).exec_without_returning(db).await?;
    given::forget(db, &[id]).await?;
    search::index::renew_article(edit.app, db, id).await.map(|()| true)
}

/// Sets imported tags. A tag that the source calls by its earlier name stays as it was renamed or merged here.
pub async fn set_imported(edit: &mut Edit<'_>, tags: Vec<Tag>) -> Result<()> {
    let id = edit.head.id;
    let Some(earlier) = given::of_articles(edit.db(), &[id]).await?.remove(&id) else {
        return set(edit, Some(tags)).await.map(drop);
    };
    let with_present = |Tag { name, .. }| {
        earlier.iter().find(|[given, _]| *given == name).cloned().unwrap_or_else(|| [name.clone(), name])
    };
    let names: given::Names = tags.into_iter().map(with_present).collect();
    let present: Vec<_> = names.iter().map(|[_, now]| now.clone()).collect();
    if set(edit, Some(Tag::parse_list(&present).field("tags")?)).await? {
        given::store(edit.db(), [(id, names)]).await?;
    }
    Ok(())
}

/// Sets the tags of new articles, which have neither tags nor texts yet.
pub async fn set_of_new(app: &App, db: &Db, articles: Vec<(&Head, Vec<Tag>)>) -> Result<Vec<Assigned>> {
    let (heads, tags): (Vec<&Head>, Vec<_>) = articles.into_iter().unzip();
    let locales = heads.iter().map(|head| &head.default_locale);
    let all = Assigned::of_all(app, db, tags.into_iter().zip(locales).collect(), &Meanings::new()).await?;
    let mut uses = BTreeMap::new();
    all.iter().flat_map(Assigned::known_ids).for_each(|id| *uses.entry(id).or_default() += 1);
    for (count, ids) in group_pairs(uses.into_iter().map(|(id, count)| (count, id))) {
        known::add_uses(db, ids.into_iter(), count).await?;
    }
    let rows = heads.iter().zip(&all).flat_map(|(head, own)| own.rows(head.id, head.listed_at()));
    db.insert_all(Vec::from_iter(rows)).await.map(|()| all)
}

impl Assigned {
    /// Resolves each article's tags under its default locale. A name in `kept` keeps the known tag that it had.
    async fn of_all(app: &App, db: &Db, articles: Vec<(Vec<Tag>, &Locale)>, kept: &Meanings) -> Result<Vec<Self>> {
        let kept_id = |tag: &Tag, locale| kept.get(&(tag.name.clone(), tag.folded_in(locale))).copied();
        let all = articles.iter().flat_map(|(tags, locale)| tags.iter().map(move |tag| (tag, *locale)));
        let unknown: Vec<_> = all.filter(|&(tag, locale)| kept_id(tag, locale).is_none()).collect();
        let mut found = known::find_or_make(db, &unknown, app.config.slug_style).await?.into_iter();
        let assign = |(tags, locale): (Vec<Tag>, _)| {
            let mut own = Vec::<Meant>::new();
            for tag in tags {
                let Some(known_id) = kept_id(&tag, locale).or_else(|| found.next()) else { break };
                let in_language = tag.folded_in(locale);
                let is_same =
                    |one: &Meant| one.known_id == known_id || in_language.is_some() && one.in_language == in_language;
                if !own.iter().any(is_same) {
                    own.push(Meant { tag, in_language, known_id });
                }
            }
            Self(own)
        };
        Ok(articles.into_iter().map(assign).collect())
    }

    pub fn known_ids(&self) -> Vec<i64> {
        self.0.iter().map(|one| one.known_id).collect()
    }

    pub fn change_from(&self, before: Vec<&String>) -> Details {
        Details::new().changed("tags", before, Vec::from_iter(self.0.iter().map(|one| &one.tag.name)))
    }

    fn rows(&self, article_id: i64, live_at: Option<Time>) -> Vec<tag::ActiveModel> {
        let row = |Meant { tag, in_language, known_id }: &Meant| tag::ActiveModel {
            id: NotSet,
            article_id: Set(article_id),
            folded: Set(tag.folded.clone()),
            name: Set(tag.name.clone()),
            folded_in_language: Set(in_language.clone()),
            known_id: Set(Some(*known_id)),
            live_at: Set(live_at),
        };
        self.0.iter().map(row).collect()
    }
}
