//! What a change would do to addresses, so that the console can say so first.

use super::{
    moving::{self, Move},
    save::save,
};
use crate::{
    domain::{Action, Actor, Field, Kind, Locale, Result},
    features::{
        App,
        addresses::claims::{self, Claim},
        articles::{
            body::BodyRules,
            edit::Edit,
            input::{TextChange, TextInput, parse_article_and_locale},
            slug_plan::SlugPlanner,
        },
        content::{Author, Head, text::Saved},
    },
};

/// How many public addresses a move would change. Like the next two, it makes the change and rolls it back.
pub async fn addresses_moved(app: &App, actor: Actor, id: &str, to: Move) -> Result<usize> {
    Ok(moving::begin_move(app, actor, id, to).await?.0.finish_and_count().await?.1)
}

/// How many public addresses of other articles a new home page would change.
pub async fn addresses_moved_by_home(app: &App, actor: Actor, id: Option<&str>) -> Result<usize> {
    Ok(moving::begin_home(app, actor, id).await?.1)
}

/// How many public addresses of its descendants would change if `text` went live.
pub async fn addresses_moved_by_text(
    app: &App,
    actor: Actor,
    id: &str,
    locale: &str,
    text: TextInput,
) -> Result<usize> {
    let (id, locale) = parse_article_and_locale(id, locale)?;
    let mut edit = Edit::open_for(app, actor, id, Some(&locale), Action::Save).await?;
    save(&mut edit, &locale, TextChange { may_lack_values: true, ..naming_parts(app, text)? }).await?;
    Ok(edit.finish_and_count().await?.1)
}

/// The article whose address is asked for.
pub enum Whose<'a> {
    Stored(&'a Head),
    New { kind: Kind, parent: Option<&'a Head> },
}

/// The address that `text` would have. It takes no lock, since it is asked for as a title is typed.
pub async fn address(app: &App, actor: Actor, whose: Whose<'_>, locale: &str, text: TextInput) -> Result<String> {
    actor.require(Action::WriteArticles)?;
    let (db, locale) = (app.store.read(), Locale::parse_leniently(locale).field("locale")?);
    let head = &match whose {
        Whose::Stored(head) => head.clone(),
        Whose::New { kind, parent } => Head {
            lineage: parent.map(|parent| parent.lineage.of_children(parent.id)).unwrap_or_default(),
            ..Head::draft(Author { id: 0, name: String::new() }, kind, locale.clone(), app.clock.now())
        },
    };
    let (saved, change) = (Saved::find(db, head.id, &locale).await?, naming_parts(app, text)?);
    let text = change.applied_to(saved.as_ref().map(|saved| saved.text.clone()).unwrap_or_default());
    let plan = SlugPlanner { app, head, locale: &locale, saved: saved.as_ref() }.plan(db, &text, change.slug).await?;
    let (stem, &Head { id: article_id, kind, is_home, .. }) = (plan.may_suffix.then(|| plan.slug.clone()), head);
    let mut claim = [Claim { article_id, kind, is_home, locale, slug: plan.slug, stem }];
    claims::allot(app, db, &mut claim).await.map_err(|(_, error)| error)?;
    Ok(app.addresses.article_or_home(kind, is_home, &claim[0].locale, &claim[0].slug))
}

fn naming_parts(app: &App, TextInput { title, slug, reset_slug, folder, .. }: TextInput) -> Result<TextChange> {
    TextInput { title, slug, reset_slug, folder, ..Default::default() }.check(BodyRules::of_new(app, true))
}
