//! Takes a file in: finds what it is, checks it, and takes out its camera data. Nothing is stored yet.

use std::{fmt::Display, pin::pin, time::Duration};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use futures_util::{Stream, StreamExt};
use pictures::{Bytes, HEAD_BYTES, Kind};
use sha2::{Digest, Sha256};
use tokio::{
    fs::File,
    io::{AsyncReadExt, AsyncSeekExt, AsyncWriteExt},
};

use super::workshop::refusal;
use crate::{
    domain::{Error, Problem, Result, message},
    features::App,
    store::objects::failure,
};

const LONGEST_SILENCE: Duration = Duration::from_secs(30);

/// It waits in a file without a name, so that a slow store holds no memory and a crash leaves nothing.
pub struct Received {
    pub kind: Kind,
    pub(super) file: File,
    pub(super) bytes: u64,
    pub(super) digest: String,
    pub(super) dimensions: Option<(u32, u32)>,
    pub(super) is_resizable: bool,
}

/// `claimed` is a length that was given beforehand.
pub async fn receive(
    app: &App,
    claimed: u64,
    parts: impl Stream<Item = Result<Bytes, impl Display>>,
) -> Result<Received> {
    app.objects()?;
    ensure_within_limit(app, claimed)?;
    let (mut file, mut parts) = (File::from_std(tempfile::tempfile().map_err(failure)?), pin!(parts));
    let (mut head, mut kind, mut bytes, mut digest) = (Vec::new(), None, 0, Sha256::new());
    let cut_off = || Problem::invalid(message!("upload-cut-off")).at("file");
    while let Some(part) = tokio::time::timeout(LONGEST_SILENCE, parts.next()).await.map_err(|_| cut_off())? {
        let part = part.map_err(|_| cut_off())?;
        bytes += part.len() as u64;
        ensure_within_limit(app, bytes)?;
        if kind.is_none() {
            head.extend(&part[..part.len().min(HEAD_BYTES)]);
            kind = (head.len() >= HEAD_BYTES).then(|| Kind::of(&head)).transpose().map_err(refusal)?;
        }
        digest.update(&part);
        file.write_all(&part).await.map_err(failure)?;
    }
    let kind = kind.map_or_else(|| Kind::of(&head), Ok).map_err(refusal)?;
    let digest = URL_SAFE_NO_PAD.encode(digest.finalize());
    let mut received = Received { kind, file, bytes, digest, dimensions: None, is_resizable: false };
    received.rewind().await?;
    if kind.is_image() {
        received.clean(app).await?;
    }
    Ok(received)
}

impl Received {
    async fn clean(&mut self, app: &App) -> Result<()> {
        let (bench, kind) = (app.media.workshop.bench().await?, self.kind);
        let mut whole = Vec::with_capacity(self.bytes as usize);
        self.file.read_to_end(&mut whole).await.map_err(failure)?;
        let clean = move || {
            let cleaned = pictures::clean(kind, whole.into())?;
            let needed = if cleaned.is_resizable { pictures::memory_needed(kind, &cleaned.bytes, (1, 1))? } else { 0 };
            Ok((URL_SAFE_NO_PAD.encode(Sha256::digest(&cleaned.bytes)), needed, cleaned))
        };
        let (digest, needed, cleaned) = bench.run(2 * self.bytes, clean).await?;
        if cleaned.is_resizable {
            let bytes = cleaned.bytes.clone();
            bench.run(needed, move || pictures::check(kind, &bytes)).await?;
        }
        (self.dimensions, self.is_resizable) = (cleaned.dimensions, cleaned.is_resizable);
        if digest != self.digest {
            (self.digest, self.bytes) = (digest, cleaned.bytes.len() as u64);
            self.rewind().await?;
            self.file.set_len(0).await.map_err(failure)?;
            self.file.write_all(&cleaned.bytes).await.map_err(failure)?;
        }
        self.rewind().await
    }

    async fn rewind(&mut self) -> Result<()> {
        // A write's error shows only at the next call.
        self.file.flush().await.map_err(failure)?;
        self.file.rewind().await.map(drop).map_err(failure)
    }
}

fn ensure_within_limit(app: &App, bytes: u64) -> Result<(), Error> {
    let max = app.config.max_upload_bytes();
    let too_large =
        || Problem::limit(max as usize, message!("file-too-large", max = app.config.max_upload_mb)).at("file");
    if bytes > max { Err(too_large()) } else { Ok(()) }
}
