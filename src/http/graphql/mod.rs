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
    Extension,
    extract::{Request, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use media::Media;
pub use persisted::Persisted;
use request::Carrier;

use super::{
    REQUEST_TIME, Web,
    bearer::{self, Requester},
    body, graphiql,
    lanes::{self, Lease},
    out_of_time, replies,
    reply::{JSON, Refusal, Reply},
};
use crate::{
    config::ROOM_FOR_STAFF,
    domain::{Action, Error, Visit, message},
    graphql::{Operation, Outcome, Weight},
    store::{Fresh, Weigh},
};

/// Longer requests are rarely repeated, and would crowd the cache.
const MAX_CACHED_REQUEST_BYTES: usize = 16 * 1024;

/// Larger replies are not cached, since a cached reply that is left unread holds memory that no lane accounts for.
const MAX_CACHED_REPLY_BYTES: usize = 6 << 20;
/// If a body takes longer, its caller is authenticated again, so that holding it back keeps no lost rights alive.
const PROMPT_BODY: Duration = Duration::from_millis(50);

pub async fn get(State(web): State<Arc<Web>>, requester: Requester, request: Request) -> Response {
    let (parts, _) = request.into_parts();
    let carrier = Carrier::Address(&parts.uri);
    if media::wants_html(&parts.headers) && !carrier.asks_anything() {
        return graphiql::page(&web);
    }
    let reply = match Media::accepted(&parts.headers) {
        Ok(media) => answer(&web, requester, media, carrier).await,
        Err(refusal) => refusal.reply(JSON, requester.visit.id),
    };
    reply.unless_known(&parts.headers).into_response()
}

pub async fn post(State(web): State<Arc<Web>>, Extension(visit): Extension<Visit>, request: Request) -> Reply {
    answer_post(&web, visit, request).await
}

pub async fn answer_post(web: &Arc<Web>, visit: Visit, request: Request) -> Reply {
    let (parts, body) = request.into_parts();
    let mut requester = match Requester::of(web, visit, &parts).await {
        Ok(requester) => requester,
        Err(refusal) => return refusal,
    };
    let media = match media::ensure_json(&parts.headers).and_then(|()| Media::accepted(&parts.headers)) {
        Ok(media) => media,
        Err(refusal) => return refusal.reply(JSON, requester.visit.id),
    };
    let (began, room) =
        (Instant::now(), if requester.actor.allows(Action::WriteArticles) { ROOM_FOR_STAFF } else { 1 });
    let body = match body::read(body, web.app.config.max_request_bytes() * room).await {
        Ok(body) => body,
        Err(refusal) => return refusal.reply(media.content_type(), requester.visit.id),
    };
    if requester.actor.caller().is_some() && began.elapsed() > PROMPT_BODY {
        match bearer::authenticate(&web.app, &parts.headers).await {
            Ok(actor) => requester.actor = actor,
            Err(error) => return Reply::failure(error, requester.visit.id),
        }
    }
    answer(web, requester, media, Carrier::Body(&body)).await
}

/// A cache hit is answered from the request's raw bytes, before any GraphQL work.
async fn answer(web: &Arc<Web>, requester: Requester, media: Media, carrier: Carrier<'_>) -> Reply {
    let is_short = carrier.bytes().len() <= MAX_CACHED_REQUEST_BYTES;
    let key = [&[b'g', media as u8, carrier.is_get().into()], carrier.bytes()];
    // The lease is kept apart from the reply, so that the cache's copy does not hold it.
    let mut lease = None;
    let room = &mut lease;
    let compute = move || async move { run(web, requester, media, carrier, room).await.unwrap_or_else(Fresh::Private) };
    replies::answer(web, requester.actor, is_short.then_some(&key[..]), compute).await.holding(lease)
}

async fn run(
    web: &Arc<Web>,
    requester: Requester,
    media: Media,
    carrier: Carrier<'_>,
    lease: &mut Option<Lease>,
) -> Result<Fresh<Reply>, Reply> {
    let mut least = Weight::Light;
    loop {
        let (mut operation, is_registering) = prepare(web, requester, media, carrier).await?;
        operation.weight = operation.weight.max(least);
        let (weight, is_mutation) = (operation.weight, operation.is_mutation);
        let (owned, is_get) = (web.clone(), carrier.is_get());
        let work = async move {
            let outcome = owned.engine.execute(operation, requester.actor, requester.visit).await;
            let has_outgrown = !is_mutation && weight < Weight::Large && outcome.text_bytes > weight.max_bytes();
            (!has_outgrown).then(|| present(&owned, media, is_get, outcome))
        };
        let finished = match weight {
            Weight::Light if is_mutation => to_its_end(web, work).await.map(|fresh| (fresh, None)),
            Weight::Light => Ok((work.await, None)),
            _ => {
                lanes::run(web, weight, requester.actor, Box::pin(work)).await.map(|(fresh, room)| (fresh, Some(room)))
            }
        };
        match finished.map_err(|error| failure(error, requester, media))? {
            (None, _) => least = weight.next(),
            (Some(fresh), room) => {
                *lease = room;
                return Ok(match fresh {
                    // A request that registers a query has to reach us again, should the query be evicted.
                    Fresh::KeepFor(reply, _) if is_registering || reply.bytes() > MAX_CACHED_REPLY_BYTES => {
                        Fresh::Once(reply)
                    }
                    fresh => fresh,
                });
            }
        }
    }
}

/// The operation, and whether the request registers its query.
async fn prepare(
    web: &Arc<Web>,
    requester: Requester,
    media: Media,
    carrier: Carrier<'_>,
) -> Result<(Operation, bool), Reply> {
    let id = requester.visit.id;
    let refuse = |refusal: Refusal| refusal.reply(media.content_type(), id);
    let mut request = carrier.parse(&web.app).await.map_err(refuse)?;
    let is_registering = match web.persisted.resolve(&mut request).map_err(refuse)? {
        persisted::Found::Unknown => return Err(persisted::not_found(media.content_type())),
        found => found == persisted::Found::Registered,
    };
    let (owned, bytes) = (web.clone(), request.query.len().max(carrier.bytes().len()));
    let prepared = web.app.compute_on(bytes, move || owned.engine.prepare(request)).await;
    match prepared.map_err(|error| failure(error, requester, media))? {
        Err(error) => Err(Reply::graphql(media.status(false), media.content_type(), &Outcome::refused(error, id))),
        Ok(operation) if operation.is_mutation && carrier.is_get() => {
            let refusal = Refusal::new(StatusCode::METHOD_NOT_ALLOWED, message!("api-mutation-over-get"));
            Err(refuse(refusal).with(header::ALLOW, "POST"))
        }
        Ok(operation) => Ok((operation, is_registering)),
    }
}

fn present(web: &Web, media: Media, is_get: bool, outcome: Outcome) -> Fresh<Reply> {
    let reply = Reply::graphql(media.status(outcome.executed), media.content_type(), &outcome);
    if outcome.is_private {
        Fresh::Private(reply)
    } else if outcome.response.is_err() {
        Fresh::Once(reply)
    } else {
        Fresh::KeepFor(if is_get { reply.public(web) } else { reply }, outcome.subjects)
    }
}

fn failure(error: Error, requester: Requester, media: Media) -> Reply {
    match error {
        Error::RateLimited { .. } => Reply::failure(error, requester.visit.id),
        _ => Reply::graphql(media.status(false), media.content_type(), &Outcome::failed(error, requester.visit.id)),
    }
}

/// Runs `work` in a task of its own, so that a client that hangs up cannot stop a mutation halfway through its fields.
async fn to_its_end<T: Send + 'static>(web: &Web, work: impl Future<Output = T> + Send + 'static) -> Result<T, Error> {
    let task = web.tasks.spawn(tokio::time::timeout(REQUEST_TIME - Duration::from_secs(1), Box::pin(work)));
    task.await.map_err(Error::internal)?.map_err(|_| out_of_time(REQUEST_TIME))
}
