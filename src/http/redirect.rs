//! `GET /{code}`: the short-link redirect.

use std::sync::Arc;

use axum::{
    Extension,
    extract::{Request, State},
    http::{StatusCode, header},
    response::{Html, IntoResponse, Response},
};

use super::{Web, reply::Reply, visitors};
use crate::{
    domain::{ShortCode, Visit},
    features::links::{self, clicks},
};

pub async fn get(State(web): State<Arc<Web>>, Extension(visit): Extension<Visit>, request: Request) -> Response {
    let (request, _) = request.into_parts();
    let route = match ShortCode::asked(ShortCode::trim_punctuation(&request.uri.path()[1..])) {
        Some(code) => links::follow(&web.app, &code).await,
        None => Ok(None),
    };
    match route {
        Ok(Some(route)) => {
            if visitors::is_person(&request) {
                clicks::count(&web.app, route.id);
            }
            (StatusCode::FOUND, [(header::LOCATION, route.destination.as_str()), (header::CACHE_CONTROL, "no-store")])
                .into_response()
        }
        Ok(None) => (StatusCode::NOT_FOUND, Html("<!doctype html><title>Not found</title><p>This link does not work."))
            .into_response(),
        Err(error) => Reply::failure(error, visit.id).into_response(),
    }
}
