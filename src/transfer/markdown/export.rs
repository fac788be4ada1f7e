//! Writes every article that is not deleted as `LOCALE/SLUG.md`, by its slug in its default locale.

use std::{
    fs::{self, File},
    io::Write,
    path::Path,
};

use anyhow::{Context, ensure};
use serde_json::{Map, Value, json};

use super::{MODEL_FILE, Own, OwnSlug, export_files::Files, sheet::KEYS};
use crate::{
    domain::{
        Actor, Kind, Locale, PageRequest, Preference, Status,
        model::{Holds, Object},
    },
    features::{
        App,
        addresses::{self, OldSlug},
        articles::{self, Filter, Listing, Order},
        content::{self, Article, Head, Text, Translation},
    },
    transfer::{loose_values::map_leaves, report::progress_bar},
};

const MAX_NAME_BYTES: usize = 200;

/// Returns the number of articles.
pub async fn export(app: &App, root: &Path) -> anyhow::Result<u64> {
    fs::create_dir_all(root).with_context(|| format!("{} cannot be made", root.display()))?;
    // Files from before would be imported with the new ones, and a link among them could lead out of the folder.
    ensure!(root.read_dir()?.next().is_none(), "{} is not empty. Export into a new folder", root.display());
    let model = app.model();
    if !model.sdl.is_empty() {
        fs::write(root.join(MODEL_FILE), &model.sdl)?;
    }
    let listing = |after| {
        let filter = Filter { status: Status::NOT_DELETED.into(), with_data: true, ..Default::default() };
        Listing::new(Actor::OPERATOR, Ok(Preference::default()), filter, Order::Oldest, PageRequest::largest(after))
    };
    let (progress, mut after) = (progress_bar(listing(None)?.count(app).await?), None);
    loop {
        let page = listing(after)?.page(app).await?;
        for article in page.items() {
            write_article(app, root, article).await?;
            progress.inc(1);
        }
        after = page.next_cursor();
        if after.is_none() {
            return Ok(progress.position());
        }
    }
}

/// An article's path without a locale and an extension, which is also its `translationKey`.
fn name_of(Article { head, text, .. }: &Article) -> String {
    let is_safe = |segment: &str| {
        segment.len() <= MAX_NAME_BYTES
            && segment != "index"
            && !segment.contains(|c: char| c.is_ascii() && c != '-' && !c.is_alphanumeric())
    };
    // No safe slug has an underscore, so the fallback name cannot clash with another article's.
    if text.slug.as_str().split('/').all(is_safe) { text.slug.to_string() } else { format!("article_{}", head.id) }
}

async fn write_article(app: &App, root: &Path, article @ Article { head, .. }: &Article) -> anyhow::Result<()> {
    let (actor, ids) = (Actor::OPERATOR, &[head.id]);
    let history = addresses::history_of(app, actor, ids).await?.remove(&head.id).unwrap_or_default();
    let tags = articles::tags::tags_of(app, actor, ids).await?.into_values().flatten();
    let tags: Vec<_> = tags.map(|tag| tag.name).collect();
    let (name, origin) = (name_of(article), articles::import_survey::origin(app, head).await?);
    let files = Files { root, depth: name.split('/').count() };
    let parent = content::by_ids(app, actor, head.lineage.parent().as_slice(), &Preference::default()).await?;
    let (parent, last_public) =
        (parent.values().next().map(name_of), articles::import_survey::last_public_slugs(app, head).await?);
    let once_public = addresses::once_public_slugs(app, actor, head.id).await?;
    for text in content::translations_of(app, actor, ids).await?.remove(&head.id).unwrap_or_default() {
        let whole = content::whole_text(app, text.revision.id).await?;
        let (body, mut metadata) = (files.localise(app, &whole.body).await?, whole.parsed_metadata()?);
        if let Some(json) = metadata.as_mut() {
            *json = serde_json::from_str(&files.localise(app, &json.to_string()).await?)?;
        }
        let own = Own {
            was_public: head.status != Status::Published && once_public.contains(&text.slug),
            parent: parent.clone(),
            last_public_slug: last_public
                .iter()
                .find(|(locale, _)| *locale == text.locale)
                .map(|(_, slug)| slug.to_string()),
            origin: Some(origin.clone()),
            base: Some(whole.hash()),
            type_name: app.model().type_of(head.type_id).map(|own| own.name.clone()),
            values: values(app, &files, head, &text.locale, &whole).await?,
            ..Own::default()
        };
        let mut front = front_matter(head, &text, &name, &tags, &history, own, metadata);

        front.extend(files.cover(app, head, &text.locale).await?);
        let front = serde_saphyr::to_string(&front)?;
        let path = root.join(text.locale.as_str()).join(format!("{name}.md"));
        fs::create_dir_all(path.parent().unwrap_or(root))?;
        let mut file = File::create_new(&path).with_context(|| format!("{} cannot be written", path.display()))?;
        file.write_all(format!("---\n{front}---\n{body}").as_bytes())?;
    }
    Ok(())
}

/// A text's values, with the names that its references have in the export.
async fn values(app: &App, files: &Files<'_>, head: &Head, locale: &Locale, text: &Text) -> anyhow::Result<Object> {
    let (model, stored) = (app.model(), text.values());
    let Some(own) = model.type_of(head.type_id) else { return Ok(Object::new()) };
    let given = serde_json::from_str(&files.localise(app, &json!(model.as_given(&stored)).to_string()).await?)?;
    let articles = content::referenced(app, Actor::OPERATOR, &stored.article_ids(), &Preference::default()).await?;
    let pictures = files.described(app, &stored.media_ids(), locale).await?;
    Ok(map_leaves(&model, own, &given, &mut |field, value| {
        let id = || value.as_str()?.parse::<i64>().ok();
        match field.holds {
            Holds::Article => articles.get(&id()?)?.article.as_ref().map(|article| name_of(article).into()),
            Holds::Media => pictures
                .get(&id()?)
                .map(|(path, alt)| alt.as_ref().map_or(json!(path), |alt| json!({ "path": path, "alt": alt }))),
            _ => Some(value.clone()),
        }
    }))
}

fn front_matter(
    head: &Head,
    text: &Translation,
    name: &str,
    tags: &[String],
    history: &[OldSlug],
    own: Own,
    metadata: Option<Value>,
) -> Map<String, Value> {
    let is_default = text.locale == head.default_locale;
    let aliases = history.iter().filter(|old| old.locale == text.locale && old.public && !old.tombstoned);
    let common = [
        ("title", json!(text.revision.title)),
        ("slug", json!(text.slug.as_str())),
        ("lang", json!(text.locale.as_str())),
        ("translationKey", json!(name)),
        ("date", json!(head.published_at.map(|time| time.to_string()))),
        ("expiryDate", json!(head.expires_at.map(|time| time.to_string()))),
        ("draft", json!((head.status == Status::Draft).then_some(true))),
        ("description", json!(text.revision.summary)),
        ("tags", json!(tags)),
        ("aliases", aliases.map(|old| old.slug.as_str()).collect()),
    ];
    let said = common.into_iter().filter(|(_, value)| !value.is_null() && *value != json!([]));
    let mut front: Map<_, _> = said.map(|(key, value)| (key.into(), value)).collect();
    let old_slugs = history.iter().rev().filter(|_| is_default).map(|old| OwnSlug {
        slug: old.slug.to_string(),
        locale: old.locale.to_string(),
        public: old.public,
        tombstoned: old.tombstoned,
    });
    let mut own = Own {
        is_default,
        custom_slug: text.slug_is_custom,
        is_page: head.kind == Kind::Page,
        is_home: head.is_home,
        noindex: head.noindex,
        order: head.rank,
        folder: text.revision.folder.clone(),
        segment: text.slug.segment().to_string(),
        old_slugs: old_slugs.collect(),
        ..own
    };
    let is_ours = |key: &String| KEYS.iter().any(|ours| ours.eq_ignore_ascii_case(key));
    match metadata {
        Some(Value::Object(entries)) if !entries.is_empty() && !entries.keys().any(is_ours) => front.extend(entries),
        other => own.metadata = other,
    }
    front.insert("perene".into(), json!(own));
    front
}
