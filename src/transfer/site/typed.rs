//! The values of imported pages: their files, and their references, which may be to pages that come later.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::{Content, Page, Placing, Site, files::Files, plan::Plan, write::Writer};
use crate::{
    domain::{
        Kind, Result,
        model::{Field, Holds, Model, Object, Type, Values},
    },
    features::articles::import_survey,
    transfer::{
        Import,
        loose_values::{map_leaves, scalar},
        markdown::Own,
    },
};

/// What the references of values are resolved by. It is empty for a site without types.
#[derive(Default)]
pub struct References<'a> {
    /// The key of the article that each name stands for: its group, its key, its name or an old address.
    keys: HashMap<&'a str, &'a str>,
    /// The ids of the articles that are stored, by key.
    pub ids: HashMap<Box<str>, i64>,
    /// The keys of the articles that refer to one that was not stored yet.
    pub waiting: HashSet<Box<str>>,
}

/// The values of one text, and what keeps it from being public.
pub struct Filled {
    pub values: Value,
    pub lacking: Vec<String>,
}

/// Gives typed pages the kind of their type. Data leaves the tree and its old addresses.
pub fn place(site: &mut Site, model: &Model) {
    for page in &mut site.pages {
        let Some(own) = model.type_of(page.type_id) else { continue };
        page.kind = own.kind().unwrap_or_default();
        if page.kind == Kind::Data {
            page.placing =
                Placing { prefix: own.slug_prefix.clone(), segment: page.placing.segment.take(), ..Placing::default() };
            page.addresses.clear();
        }
    }
}

impl<'a> References<'a> {
    pub async fn of(run: &Import<'_>, site: &'a Site, plan: &'a Plan) -> anyhow::Result<Self> {
        let mut all = Self::default();
        for article in plan.articles.iter().filter(|_| site.has_types()) {
            let (original, key) = (&site.pages[article.pages[0]], &*article.key);
            for page in article.pages.iter().map(|&at| &site.pages[at]) {
                all.keys.extend(page.keys.iter().chain([&page.group]).map(|name| (&**name, key)));
                for name in page.addresses.iter().map(|own| own.trim_matches('/')).chain([page.name.as_str()]) {
                    all.keys.entry(name).or_insert(key);
                }
            }
            let id = match site.content(original)?.own.and_then(|own| own.origin) {
                Some(origin) if import_survey::is_here(run.app, &origin).await? => Some(origin.id),
                _ => article.earlier,
            };
            all.ids.extend(id.map(|id| (article.key.clone(), id)));
        }
        Ok(all)
    }
}

impl Writer<'_> {
    /// The values of a page of the article `key`, as the API takes them. A field that its source lacks is cleared.
    pub async fn fill(
        &mut self,
        run: &Import<'_>,
        key: &str,
        page: &Page,
        own: &Type,
        content: &Content,
        is_original: bool,
    ) -> Result<Filled> {
        let (model, is_export, mut leaves) = (run.app.model(), content.own.is_some(), Vec::new());
        let mut given = map_leaves(&model, own, &content.values, &mut |_, value| Some(value.clone()));
        given.retain(|name, _| is_original || own.field(name).is_none_or(|field| !field.is_shared));
        map_leaves(&model, own, &given, &mut |field, value| {
            leaves.push((field.clone(), value.clone()));
            None
        });
        let mut read = Vec::new();
        for (field, value) in &leaves {
            read.push(self.leaf(run, key, page, field, value, is_export).await?);
        }
        let with = |later: Option<Value>| {
            let mut read = read.iter().map(|one| one.clone().unwrap_or(later.clone()));
            let cleared = own.fields.iter().filter(|field| is_original || !field.is_shared);
            let mut values = Object::from_iter(cleared.map(|field| (field.name.clone(), Value::Null)));
            values.extend(map_leaves(&model, own, &given, &mut |_, _| read.next().flatten()));
            Value::Object(values)
        };
        // An export keeps what was public, although a field may have become required since.
        let whole = model.apply(own, &with(Some(json!(1))), &Values::default(), is_original);
        let lacking = if is_export || !whole.errors.is_empty() {
            Vec::new()
        } else {
            model.lacking(own, &whole.values, is_original)
        };
        Ok(Filled { values: with(None), lacking })
    }

    /// One entry as the API takes it, if it is any. The outer `None` stands for an id that is not known yet.
    async fn leaf(
        &mut self,
        run: &Import<'_>,
        key: &str,
        page: &Page,
        field: &Field,
        value: &Value,
        is_export: bool,
    ) -> Result<Option<Option<Value>>> {
        let name = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().into());
        Ok(match (field.holds, value) {
            (Holds::Article | Holds::Media, _) if name.is_empty() => Some(None),
            (Holds::Article, _) => {
                let References { keys, ids, waiting } = &mut self.references;
                let target = keys.get(&*name).or(keys.get(name.trim_matches('/'))).copied();
                match target.map(|key| ids.get(key)) {
                    Some(Some(id)) => Some(Some(id.to_string().into())),
                    Some(None) => {
                        waiting.insert(key.into());
                        None
                    }
                    None => {
                        run.report.note(
                            page.place(),
                            format!("Its `{}` names `{name}`, which is no page that was imported.", field.name),
                        );
                        Some(None)
                    }
                }
            }
            (Holds::Media, _) => {
                let href = ["src", "path", "url", "image"].iter().find_map(|key| value[key].as_str()).unwrap_or(&name);
                let file = match Files::in_library(run, href).await?.filter(|_| !self.site.is_whole) {
                    None => self.carry(run, page, href, self.links.target(page, href)).await?,
                    known => known,
                };
                if let Some((id, alt)) = file.as_ref().and_then(|file| file.id).zip(value["alt"].as_str()) {
                    self.files.describe(run, id, &page.locale, alt).await?;
                }
                file.map_or(Some(None), |file| file.id.map(|id| Some(id.to_string().into())))
            }
            (Holds::Markdown | Holds::Url, Value::String(text))
                if is_export || field.holds == Holds::Markdown && !name.is_empty() =>
            {
                let mut text = Content { body: text.clone(), own: is_export.then(Own::default), ..Content::default() };
                self.localise(run, page, &mut text).await?;
                Some(Some(text.body.into()))
            }
            (Holds::String | Holds::Code, Value::String(_)) if is_export => Some(Some(value.clone())),
            _ => Some(scalar(&run.app.model(), field, value, run.dates).unwrap_or_else(|cause| {
                run.report.note(page.place(), cause);
                Some(value.clone())
            })),
        })
    }
}
