//! The values of typed articles, served under the types that the model describes.
//!
//! This module alone uses async-graphql's `registry`, which is not part of its stable interface.

mod registry;

use std::{borrow::Cow, sync::Arc};

use async_graphql::{
    ContainerType, Context, ContextSelectionSet, Name, Object, OutputType, Positioned, ServerResult, Value,
    parser::types::Field as Selected, registry::Registry, resolver_utils::resolve_container,
};
use futures_util::future::try_join_all;
pub use registry::with_model;

use super::{
    articles::Article,
    media::Media,
    scalars::{Json, Nullable},
    scope::Scope,
};
use crate::{
    domain::{
        Locale, Preference, Result, Subject,
        model::{self, Entry, Field, Holds, Id, TYPE_KEY, Type, Values},
    },
    features::content,
};

/// Parsed JSON takes many times the room of its text.
pub const PARSED_JSON_FACTOR: usize = 8;

/// The values of one article in one language.
pub struct Fields {
    type_id: Id,
    values: Arc<Values>,
    /// The language that is served, in which files are described.
    locale: Locale,
    /// The languages that were asked for, in which referenced articles are served.
    wanted: Preference,
}

/// The values at the top of an article, or those of one group.
struct Group<'a> {
    of: &'a Fields,
    own: &'a Type,
    /// A group's stored object.
    object: Option<&'a model::Object>,
}

pub struct Markdown(pub Arc<str>);

/// Text with markup.
#[Object]
impl Markdown {
    /// Exactly as stored and unescaped.
    async fn text(&self, context: &Context<'_>) -> Result<&str> {
        Scope::local(context).spend(self.0.len()).map(|()| &*self.0)
    }

    /// As sanitised HTML, like an article's `html`.
    async fn html(&self, context: &Context<'_>) -> Result<String> {
        let scope = Scope::local(context);
        scope.spend(self.0.len())?;
        let html = scope.loaders().value_html.load_existing(self.0.clone()).await?;
        scope.spend(html.len()).map(|()| String::clone(&html))
    }
}

impl Fields {
    pub async fn of_article(context: &Context<'_>, article: &content::Article) -> Nullable<Self> {
        let type_id = Scope::local(context).model.type_of(article.head.type_id)?.id;
        let values = served_values(context, article).await;
        Some(values.map(|values| Self {
            type_id,
            values,
            locale: article.text.locale.clone(),
            wanted: article.asked_in(),
        }))
    }

    pub fn of_preview(
        context: &Context<'_>,
        type_id: Option<Id>,
        values: &Arc<Values>,
        locale: &Locale,
    ) -> Option<Self> {
        let type_id = Scope::local(context).model.type_of(type_id)?.id;
        Some(Self { type_id, values: values.clone(), locale: locale.clone(), wanted: Preference::of(locale.clone()) })
    }
}

/// A translation's values over those of the default one.
pub async fn served_values(
    context: &Context<'_>,
    content::Article { head, text, .. }: &content::Article,
) -> Result<Arc<Values>> {
    let original = (text.locale != head.default_locale && head.values_size > 0).then_some(head.id);
    load(context, &text.revision, original.map(|id| (id, head.values_size))).await
}

/// What one version holds, in the form in which values are given.
pub async fn of_revision(context: &Context<'_>, revision: &content::Revision) -> Nullable<Json> {
    load(context, revision, None).await.map(|values| as_given(context, &values)).transpose()
}

pub fn of_text(context: &Context<'_>, text: &content::Text) -> Nullable<Json> {
    let paid = Scope::local(context).spend(text.values_size() as usize * PARSED_JSON_FACTOR);
    paid.map(|()| as_given(context, &text.values())).transpose()
}

fn as_given(context: &Context<'_>, values: &Values) -> Option<Json> {
    Some(Scope::local(context).model.as_given(values)).filter(|own| !own.is_empty()).map(|own| Json(own.into()))
}

/// `original` is the id of the article and the size of its default translation's values, where those are wanted too.
async fn load(
    context: &Context<'_>,
    revision: &content::Revision,
    original: Option<(i64, i32)>,
) -> Result<Arc<Values>> {
    let (scope, (article_id, size)) = (Scope::local(context), original.unzip());
    match (revision.values_size + size.unwrap_or(0)) as usize {
        0 => Ok(Arc::default()),
        size => {
            scope.spend(size * PARSED_JSON_FACTOR)?;
            match (revision.values.as_deref(), article_id) {
                (Some([shared, translated]), None) => {
                    Ok(Values::from_stored(shared.as_deref(), translated.as_deref()).into())
                }
                _ => scope.loaders().values.load_existing((revision.id, article_id)).await,
            }
        }
    }
}

impl OutputType for Fields {
    fn type_name() -> Cow<'static, str> {
        registry::INTERFACE.into()
    }

    fn create_type_info(registry: &mut Registry) -> String {
        registry::register(registry)
    }

    async fn resolve(&self, context: &ContextSelectionSet<'_>, field: &Positioned<Selected>) -> ServerResult<Value> {
        match context.data_unchecked::<Arc<Scope>>().model.by_id(self.type_id) {
            Some(own) => Group { of: self, own, object: None }.resolve(context, field).await,
            None => Ok(Value::Null),
        }
    }
}

impl OutputType for Group<'_> {
    fn type_name() -> Cow<'static, str> {
        Fields::type_name()
    }

    fn introspection_type_name(&self) -> Cow<'static, str> {
        registry::served_name(self.own).into()
    }

    fn create_type_info(registry: &mut Registry) -> String {
        Fields::create_type_info(registry)
    }

    async fn resolve(&self, context: &ContextSelectionSet<'_>, _: &Positioned<Selected>) -> ServerResult<Value> {
        resolve_container(context, self).await
    }
}

impl ContainerType for Group<'_> {
    async fn resolve_field(&self, context: &Context<'_>) -> ServerResult<Option<Value>> {
        let (name, scope) = (context.item.node.name.node.as_str(), Scope::local(context));
        let Some(field) = self.own.field(name) else {
            return Ok((name == TYPE_KEY).then(|| self.own.name.as_str().into()));
        };
        let stored = self.object.map_or_else(|| self.of.values.get(field), |object| field.within(object));
        let entries = Vec::from_iter(scope.model.entries(field, stored));
        let failed =
            |error| context.set_error_path(async_graphql::Error::from(error).into_server_error(context.item.pos));
        scope.count_values(context, entries.len()).map_err(failed)?;
        let all = match field.holds {
            // Boxing keeps the future of a plain value small.
            Holds::Markdown | Holds::Media | Holds::Article | Holds::Group(_) | Holds::Union(_) => {
                Box::pin(self.objects(context, field, entries)).await.map_err(failed)??
            }
            _ => entries.into_iter().map(|entry| plain(scope, field, entry)).collect::<Result<_>>().map_err(failed)?,
        };
        Ok(if field.is_list { Some(Value::List(all)) } else { all.into_iter().next() })
    }
}

impl Group<'_> {
    /// Resolves the entries that have fields of their own. A hidden article and a deleted file are left out.
    async fn objects(
        &self,
        context: &Context<'_>,
        field: &Field,
        entries: Vec<Entry<'_>>,
    ) -> Result<ServerResult<Vec<Value>>> {
        let (scope, of) = (Scope::local(context), self.of);
        let ids = entries
            .iter()
            .filter_map(|entry| if let Entry::Article(id) | Entry::Media(id) = entry { Some(*id) } else { None });
        Ok(match field.holds {
            Holds::Article => {
                let (loaders, ids) = (scope.loaders(), Vec::from_iter(ids));
                let found =
                    try_join_all(ids.iter().map(|&id| loaders.referenced.load_existing((id, of.wanted.clone()))))
                        .await?;
                // Other lists may have passed the limit while these were read.
                scope.count_values(context, 0)?;
                if !ids.is_empty() {
                    scope.rest_on(
                        ids.into_iter().chain(found.iter().map(|one| one.target_id)).map(Subject::Article).collect(),
                    );
                }
                resolve_each(
                    context,
                    field,
                    found.iter().filter_map(|one| one.article.clone()).map(Article::from).collect(),
                )
                .await
            }
            Holds::Media => {
                let ids = Vec::from_iter(ids);
                let found = try_join_all(
                    ids.into_iter().map(async |id| Media::load(context, id, Some(&of.locale)).await.transpose()),
                )
                .await?;
                resolve_each(context, field, found.into_iter().flatten().collect()).await
            }
            Holds::Markdown => {
                let texts = entries
                    .iter()
                    .filter_map(|entry| if let Entry::Plain(text) = entry { text.as_str() } else { None });
                resolve_each(context, field, texts.map(|text| Markdown(text.into())).collect()).await
            }
            _ => {
                let group = |entry| {
                    if let Entry::Group(own, object) = entry {
                        Some(Group { of, own, object: Some(object) })
                    } else {
                        None
                    }
                };
                resolve_each(context, field, entries.into_iter().filter_map(group).collect()).await
            }
        })
    }
}

async fn resolve_each<T: OutputType>(context: &Context<'_>, field: &Field, all: Vec<T>) -> ServerResult<Vec<Value>> {
    let inner = context.with_selection_set(&context.item.node.selection_set);
    match (field.is_list, all.first()) {
        (_, None) => Ok(Vec::new()),
        (false, Some(one)) => Ok(vec![one.resolve(&inner, context.item).await?]),
        (true, _) => Ok(if let Value::List(all) = all.resolve(&inner, context.item).await? { all } else { Vec::new() }),
    }
}

fn plain(scope: &Scope, field: &Field, entry: Entry) -> Result<Value> {
    Ok(match entry {
        Entry::Plain(serde_json::Value::String(name)) if matches!(field.holds, Holds::Enum(_)) => {
            Value::Enum(Name::new(name))
        }
        Entry::Plain(serde_json::Value::String(text)) => scope.spend(text.len()).map(|()| text.as_str().into())?,
        Entry::Plain(serde_json::Value::Number(number)) => Value::Number(number.clone()),
        Entry::Plain(serde_json::Value::Bool(flag)) => Value::Boolean(*flag),
        _ => Value::Null,
    })
}
