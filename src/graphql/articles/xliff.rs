//! Files for translation tools.

use async_graphql::{Context, Enum, ID, Object};

use super::unsaved::StagedTranslation;
use crate::{
    domain::{Result, units::xliff::Version},
    features::articles::elsewhere::xliff,
    graphql::{limits::cost, scalars::Nullable, scope::Scope},
};

/// A version of the OASIS standard.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
enum XliffVersion {
    /// Every tool reads it.
    #[graphql(name = "V1_2")]
    One,
    /// Its articles must have one default locale.
    #[graphql(name = "V2_0")]
    Two,
}

#[derive(Default)]
pub struct Queries;

#[Object(name = "XliffQueries")]
impl Queries {
    /// The originals of at most 100 articles, for those who may write `locale`. A unit that has not changed since it was
    /// translated comes with its translation.
    #[graphql(directive = cost::apply(100000))]
    async fn xliff(
        &self,
        context: &Context<'_>,
        article_ids: Vec<ID>,
        locale: String,
        #[graphql(default_with = "XliffVersion::One")] version: XliffVersion,
    ) -> Nullable<String> {
        let (scope, ids) = (Scope::of(context), Vec::from_iter(article_ids.iter().map(|id| id.as_str())));
        let version = if version == XliffVersion::One { Version::One } else { Version::Two };
        let export = xliff::of_ids(&scope.app, scope.actor, &ids, &locale, version).await;
        Some(export.and_then(|own| scope.spend(own.xml.len()).map(|()| own.xml)))
    }
}

#[derive(Default)]
pub struct Mutations;

#[Object(name = "XliffMutations")]
impl Mutations {
    /// Stages each article of a file that came back, and submits it. It takes all of them or none.
    async fn import_xliff(&self, context: &Context<'_>, xliff: String) -> Result<Vec<StagedTranslation>> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        let files = xliff::read(app, *actor, xliff.into_bytes()).await?;
        Ok(xliff::import_all(app, *actor, files).await?.into_iter().map(StagedTranslation).collect())
    }
}
