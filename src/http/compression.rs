//! gzip, for text that holds no secret. Beside a secret, a reply's compressed length would let others guess it.

use std::{
    io::Write,
    sync::{Arc, OnceLock},
};

use axum::{
    body::{Body, Bytes, HttpBody},
    http::{HeaderMap, HeaderValue, StatusCode, header},
    response::Response,
};
use flate2::{Compression, write::GzEncoder};
use futures_util::{StreamExt, stream};

use crate::{
    domain::{Error, Result},
    features::App,
};

pub const MIN_BYTES: usize = 1024;
/// A longer reply is compressed lightly, and takes no turn from the short work of other requests.
const LONG_BYTES: usize = 256 << 10;
/// The content types of our own scripts and styles, compressed as they are sent. No upload is served as one of these.
const STREAMED: [&str; 2] = ["text/css", "text/javascript"];

/// Marks a response whose body may be compressed. All copies of a cached reply share the result.
#[derive(Clone)]
pub struct Compressible {
    pub plain: Bytes,
    pub gzipped: Arc<OnceLock<Bytes>>,
}

/// Marks a response whose body is compressed as it is sent, and the 304 that stands for it.
#[derive(Clone)]
pub struct Streamed;

/// A compressed body that keeps the plain one alive, because that holds the lane's memory lease until all is sent.
struct Sending {
    gzipped: Bytes,
    _plain: Bytes,
}

impl AsRef<[u8]> for Sending {
    fn as_ref(&self) -> &[u8] {
        &self.gzipped
    }
}

pub fn is_accepted(request: &HeaderMap) -> bool {
    let entries = || {
        request
            .get_all(header::ACCEPT_ENCODING)
            .into_iter()
            .filter_map(|line| line.to_str().ok())
            .flat_map(|line| line.split(','))
    };
    let weight = |wanted: &str| {
        entries().find_map(|entry| {
            let (name, parameter) = entry.split_once(';').unwrap_or((entry, "q=1"));
            name.trim().eq_ignore_ascii_case(wanted).then(|| parameter.rsplit('=').next()?.trim().parse::<f32>().ok())
        })
    };
    weight("gzip").or_else(|| weight("*")).flatten().is_some_and(|weight| weight > 0.0)
}

pub async fn apply(app: &Arc<App>, is_accepted: bool, mut response: Response) -> Response {
    let whole = response.extensions_mut().remove::<Compressible>();
    if whole.is_none() {
        if !is_streamed_text(&response) {
            return response;
        }
        response.headers_mut().append(header::VARY, HeaderValue::from_static("Accept-Encoding"));
    }
    if !is_accepted {
        return response;
    }
    // The ETag is made weak, since a strong one would promise the same bytes as the plain reply has.
    if let Some(etag) = response.headers_mut().get_mut(header::ETAG)
        && let Ok(weak) = HeaderValue::from_bytes(&[b"W/", etag.as_bytes()].concat())
    {
        *etag = weak;
    }
    if response.status() == StatusCode::NOT_MODIFIED {
        return response;
    }
    let body = match whole {
        Some(whole) => match Box::pin(whole.compressed(app)).await {
            Ok(body) => body,
            Err(_) => return response,
        },
        None => streamed(app.clone(), std::mem::take(response.body_mut())),
    };
    *response.body_mut() = body;
    let headers = response.headers_mut();
    headers.remove(header::CONTENT_LENGTH);
    headers.insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
    response
}

impl Compressible {
    async fn compressed(self, app: &App) -> Result<Body> {
        let (plain, known) = (self.plain.clone(), self.gzipped.get().cloned());
        let work = move || self.gzipped.get_or_init(|| gzip(&self.plain)).clone();
        let gzipped = match known {
            Some(gzipped) => gzipped,
            None if plain.len() > LONG_BYTES => tokio::task::spawn_blocking(work).await.map_err(Error::internal)?,
            None => app.compute_on(plain.len(), work).await?,
        };
        Ok(Bytes::from_owner(Sending { gzipped, _plain: plain }).into())
    }
}

fn gzip(plain: &[u8]) -> Bytes {
    let mut encoder =
        GzEncoder::new(Vec::new(), if plain.len() > LONG_BYTES { Compression::fast() } else { Compression::default() });
    encoder.write_all(plain).and_then(|()| encoder.finish()).expect("writing to memory").into_boxed_slice().into()
}

fn is_streamed_text(response: &Response) -> bool {
    let is_text = |kind: &HeaderValue| STREAMED.iter().any(|own| kind.as_bytes().starts_with(own.as_bytes()));
    response.extensions().get::<Streamed>().is_some()
        || response.headers().get(header::CONTENT_TYPE).is_some_and(is_text)
            && response.body().size_hint().exact().is_none_or(|bytes| bytes > MIN_BYTES as u64)
}

fn streamed(app: Arc<App>, body: Body) -> Body {
    let start = (body.into_data_stream(), GzEncoder::new(Vec::new(), Compression::fast()), app);
    Body::from_stream(stream::try_unfold(Some(start), |state| async move {
        let Some((mut parts, mut encoder, app)) = state else { return Result::<_>::Ok(None) };
        let Some(part) = parts.next().await.transpose().map_err(Error::internal)? else {
            return Ok(Some((encoder.finish().map_err(Error::internal)?, None)));
        };
        let mut encoder = app
            .compute_on(part.len(), move || encoder.write_all(&part).map(|()| encoder))
            .await?
            .map_err(Error::internal)?;
        Ok(Some((std::mem::take(encoder.get_mut()), Some((parts, encoder, app)))))
    }))
}
