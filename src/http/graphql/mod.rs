//! The GraphQL endpoint.
//!
//! async-graphql-axum's own handler ignores the body limit, and runs batches of any size and mutations over GET.

mod media;
mod persisted;
mod request;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    extract::{Request, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use media::Media;
pub use persisted::Persisted;
use request::Source;

use super::{
    REQUEST_TIME, Web,
    bearer::{self, Requester},
    body, graphiql, out_of_time,
    reply::{JSON, Refusal, Reply},
};
use crate::{
    domain::Error,
    graphql::{Operation, Outcome},
    store::Fresh,
};

/// Longer requests are rarely repeated, and would crowd the cache.
const MAX_CACHED_REQUEST_BYTES: usize = 16 * 1024;

/// A caller whose body took longer is looked up again, so that holding it back keeps no rights alive.
const PROMPT_BODY: Duration = Duration::from_millis(50);

pub async fn get(State(web): State<Arc<Web>>, requester: Requester, request: Request) -> Response {
    let (parts, _) = request.into_parts();
    let source = Source::Address(&parts.uri);
    if media::wants_html(&parts.headers) && !source.asks_anything() {
        return graphiql::page(&web);
    }
    let reply = match Media::accepted(&parts.headers) {
        Ok(media) => answer(&web, requester, media, source).await,
        Err(refusal) => refusal.reply(JSON, requester.visit.id),
    };
    reply.unless_known(&parts.headers).into_response()
}

pub async fn post(State(web): State<Arc<Web>>, mut requester: Requester, request: Request) -> Reply {
    let (parts, body) = request.into_parts();
    let media = match media::ensure_json(&parts.headers).and_then(|()| Media::accepted(&parts.headers)) {
        Ok(media) => media,
        Err(refusal) => return refusal.reply(JSON, requester.visit.id),
    };
    let began = Instant::now();
    let body = match body::read(body, web.app.config.max_request_bytes()).await {
        Ok(body) => body,
        Err(refusal) => return refusal.reply(media.content_type(), requester.visit.id),
    };
    if requester.actor.caller().is_some() && began.elapsed() > PROMPT_BODY {
        match bearer::authenticate(&web.app, &parts.headers).await {
            Ok(actor) => requester.actor = actor,
            Err(error) => return Reply::failure(error, requester.visit.id),
        }
    }
    answer(&web, requester, media, Source::Body(&body)).await
}

/// A cache hit is answered from the request's raw bytes, before any GraphQL work.
async fn answer(web: &Arc<Web>, requester: Requester, media: Media, source: Source<'_>) -> Reply {
    let may_share = requester.actor.caller().is_none() && source.bytes().len() <= MAX_CACHED_REQUEST_BYTES;
    let generation = web.app.content_generation().filter(|_| may_share);
    let key = [&[b'g', media as u8, source.is_get().into()], source.bytes()];
    let compute = || async {
        run(web, requester, media, source)
            .await
            .unwrap_or_else(|refusal| Fresh::Private(refusal.reply(media.content_type(), requester.visit.id)))
    };
    web.replies.get(generation, &key, compute).await
}

async fn run(web: &Arc<Web>, requester: Requester, media: Media, source: Source<'_>) -> Result<Fresh<Reply>, Refusal> {
    let id = requester.visit.id;
    let mut request = source.parse().await?;
    let registered = match web.persisted.resolve(&mut request)? {
        persisted::Found::Unknown => return Ok(Fresh::Private(persisted::not_found(media.content_type()))),
        found => found == persisted::Found::Registered,
    };
    let outcome = match web.engine.prepare(request) {
        Err(error) => Outcome::refused(error, id),
        Ok(operation) if operation.is_mutation && source.is_get() => {
            let refusal = Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "Send a mutation with POST.");
            return Ok(Fresh::Private(refusal.reply(media.content_type(), id).with(header::ALLOW, "POST")));
        }
        Ok(operation) if operation.is_mutation => mutate(web, requester, operation).await,
        Ok(operation) => web.engine.execute(operation, requester.actor, requester.visit).await,
    };
    let reply = Reply::graphql(media.status(outcome.executed), media.content_type(), &outcome);
    if outcome.is_private || requester.actor.caller().is_some() {
        return Ok(Fresh::Private(reply));
    }
    if outcome.response.is_err() {
        return Ok(Fresh::Once(reply));
    }
    let reply = if source.is_get() { reply.public(web) } else { reply };
    // A request that registers a query has to reach us again, should the query be evicted.
    Ok(if registered { Fresh::Once(reply) } else { Fresh::Keep(reply) })
}

/// Runs in a task of its own, so that a client that hangs up cannot stop it halfway through its fields.
async fn mutate(web: &Arc<Web>, requester: Requester, operation: Operation) -> Outcome {
    let owned = web.clone();
    let task = web.tasks.spawn(async move {
        let execute = owned.engine.execute(operation, requester.actor, requester.visit);
        tokio::time::timeout(REQUEST_TIME - Duration::from_secs(1), execute).await.map_err(|_| out_of_time())
    });
    let finished = task.await.unwrap_or_else(|panic| Err(Error::internal(panic)));
    finished.unwrap_or_else(|error| Outcome::failed(error, requester.visit.id))
}
