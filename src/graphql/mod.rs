//! The GraphQL schema. Resolvers hand their arguments to a feature, and hold no rule.

mod accounts;
mod articles;
mod documents;
mod engine;
mod errors;
mod escapes;
mod events;
mod fields;
mod limits;
mod links;
mod loader;
mod loaders;
mod media;
mod model;
mod omitted;
mod paging;
mod pins;
mod redirects;
mod scalars;
mod scope;
mod webhooks;

use async_graphql::{EmptySubscription, MergedObject, SchemaBuilder};
pub use engine::{Engine, Operation, Outcome};
pub use limits::Weight;

type Schema = async_graphql::Schema<Query, Mutation, EmptySubscription>;

/// Reads. What is absent, or hidden from the caller, is `null`.
#[derive(MergedObject, Default)]
struct Query(
    articles::Queries,
    articles::delivery::Queries,
    articles::editorial::Queries,
    articles::tasks::Queries,
    articles::tag::Queries,
    articles::tree::Queries,
    articles::xliff::Queries,
    model::Queries,
    redirects::Queries,
    media::Queries,
    pins::Queries,
    links::Queries,
    links::moderation::Queries,
    accounts::Queries,
    events::Queries,
    webhooks::Queries,
);

/// Writes. One that fails changes nothing, and stops those after it.
#[derive(MergedObject, Default)]
struct Mutation(
    articles::Mutations,
    articles::editorial::Mutations,
    articles::tasks::Mutations,
    articles::tag::Mutations,
    articles::tree::Mutations,
    articles::xliff::Mutations,
    model::Mutations,
    redirects::Mutations,
    media::Mutations,
    pins::Mutations,
    links::Mutations,
    links::moderation::Mutations,
    accounts::Mutations,
    accounts::access::Mutations,
    webhooks::Mutations,
);

fn schema() -> SchemaBuilder<Query, Mutation, EmptySubscription> {
    Schema::build(Query::default(), Mutation::default(), EmptySubscription).limit_recursive_depth(limits::MAX_NESTING)
}

pub fn sdl(model: crate::domain::model::Model) -> String {
    fields::with_model(&model.into(), || schema().finish())
        .sdl_with_options(async_graphql::SDLExportOptions::new().use_space_ident().indent_width(2))
}
