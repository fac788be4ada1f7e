//! Takes a file in: finds what it is, checks it, and takes out its camera data. Nothing is stored yet.

use std::{
    fmt::Display,
    io::{self, Read, Seek},
    pin::pin,
    time::Duration,
};

use futures_util::{Stream, StreamExt};
use pictures::{Bytes, FILM_MEMORY, Fault, Format, HEAD_BYTES, Kind, Soundness};
use sha2::{Digest, Sha256};
use tokio::{
    fs::File,
    io::{AsyncReadExt, AsyncSeekExt, AsyncWriteExt},
};

use super::{stored::digest_text, workshop::refusal};
use crate::{
    domain::{Error, Problem, Result, media::Size, message},
    features::App,
    store::objects::{Parts, failure},
};

const LONGEST_SILENCE: Duration = Duration::from_secs(30);

/// A received file. It waits in an unnamed temporary file, so a slow store holds no memory and a crash leaves nothing.
pub struct Received {
    pub kind: Kind,
    pub(super) file: File,
    pub(super) bytes: u64,
    pub(super) digest: String,
    /// The digest of the file as it came, with its metadata.
    pub(super) digest_before: String,
    pub(super) dimensions: Option<(u32, u32)>,
    pub(super) is_resizable: bool,
}

/// Where a file comes from. A stored one has an address already, so it is cleaned where an upload would be refused.
#[derive(Clone, Copy, PartialEq)]
enum Arrival {
    Upload,
    Store,
}

/// Receives, checks and cleans an upload. `claimed` is the length that its sender gave beforehand.
pub async fn receive(
    app: &App,
    name: &str,
    claimed: u64,
    parts: impl Stream<Item = Result<Bytes, impl Display>>,
) -> Result<Received> {
    app.objects()?;
    ensure_within_limit(app, claimed)?;
    let (mut spool, mut parts, mut head, mut kind) = (Spool::new()?, pin!(parts), Vec::new(), None);
    let cut_off = || Problem::invalid(message!("upload-cut-off")).at("file");
    while let Some(part) = tokio::time::timeout(LONGEST_SILENCE, parts.next()).await.map_err(|_| cut_off())? {
        let part = part.map_err(|_| cut_off())?;
        ensure_within_limit(app, spool.bytes + part.len() as u64)?;
        if kind.is_none() {
            head.extend(&part[..part.len().min(HEAD_BYTES)]);
            kind = (head.len() >= HEAD_BYTES).then(|| Kind::of(name, &head)).transpose().map_err(refusal)?;
        }
        spool.write(&part).await?;
    }
    let kind = kind.map_or_else(|| Kind::of(name, &head), Ok).map_err(refusal)?;
    spool.clean(app, kind, Arrival::Upload).await
}

/// Cleans a stored original by today's rules, whatever its length. A picture past today's limits loses only its sizes.
pub(super) async fn clean_again(app: &App, kind: Kind, mut parts: Parts) -> Result<Received> {
    let mut spool = Spool::new()?;
    while let Some(part) = parts.next().await {
        spool.write(&part?).await?;
    }
    spool.clean(app, kind, Arrival::Store).await
}

/// A file that is still arriving.
struct Spool {
    file: File,
    bytes: u64,
    digest: Sha256,
}

impl Spool {
    fn new() -> Result<Self> {
        Ok(Self { file: File::from_std(tempfile::tempfile().map_err(failure)?), bytes: 0, digest: Sha256::new() })
    }

    async fn write(&mut self, part: &[u8]) -> Result<()> {
        self.bytes += part.len() as u64;
        self.digest.update(part);
        self.file.write_all(part).await.map_err(failure)
    }

    async fn clean(self, app: &App, kind: Kind, arrival: Arrival) -> Result<Received> {
        let (file, bytes, digest) = (self.file, self.bytes, digest_text(self.digest));
        let digest_before = digest.clone();
        let mut received = Received { kind, file, bytes, digest, digest_before, dimensions: None, is_resizable: false };
        received.rewind().await?;
        if kind.is_image() {
            received.clean_picture(app, arrival).await?;
        } else if kind.may_be_film() {
            received.clean_film(app, arrival).await?;
        } else if kind.is_text() && !received.with_file(app, 0, |file| pictures::is_utf8(file)).await? {
            return Err(Problem::invalid(message!("text-not-utf8")).at("file"));
        }
        received.rewind().await.map(|()| received)
    }
}

impl Received {
    async fn clean_picture(&mut self, app: &App, arrival: Arrival) -> Result<()> {
        let (bench, kind) = (app.media.workshop.bench().await?, self.kind);
        let mut whole = Vec::with_capacity(self.bytes as usize);
        self.file.read_to_end(&mut whole).await.map_err(failure)?;
        let clean = move || {
            let mut cleaned = pictures::clean(kind, whole.into())?;
            let needed = match memory_to_check(kind, &cleaned) {
                Err(Fault::SideTooLong | Fault::TooHeavy) if arrival == Arrival::Store => {
                    cleaned.is_resizable = false;
                    0
                }
                needed => needed?,
            };
            Ok((digest_text(Sha256::new_with_prefix(&cleaned.bytes)), needed, cleaned))
        };
        let (digest, needed, cleaned) = bench.run(pictures::memory_to_clean(kind, self.bytes), clean).await?;
        // A stored picture was checked when it came, and cleaning does not touch its pixels.
        if cleaned.is_resizable && arrival == Arrival::Upload {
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
        Ok(())
    }

    async fn clean_film(&mut self, app: &App, arrival: Arrival) -> Result<()> {
        let kind = self.kind;
        let clean = move |file: &mut std::fs::File| Ok((pictures::clean_film(kind, file)?, digest_of(file)?));
        let (soundness, digest) = self.with_file(app, FILM_MEMORY, clean).await?;
        if soundness == Soundness::Damaged && arrival == Arrival::Upload {
            return Err(Problem::invalid(message!("film-damaged")).at("file"));
        }
        self.digest = digest;
        Ok(())
    }

    /// Runs blocking `work` on the file, with `bytes` of the memory budget.
    async fn with_file<T: Send + 'static>(
        &self,
        app: &App,
        bytes: u64,
        work: impl FnOnce(&mut std::fs::File) -> io::Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut file = self.file.try_clone().await.map_err(failure)?.into_std().await;
        app.media.workshop.bench().await?.run(bytes, move || Ok(work(&mut file))).await?.map_err(failure)
    }

    pub(super) async fn rewind(&mut self) -> Result<()> {
        // Flush first, since a write's error shows only at the next call.
        self.file.flush().await.map_err(failure)?;
        self.file.rewind().await.map(drop).map_err(failure)
    }
}

/// The memory needed to check a picture. It refuses a picture of which any size could not be made.
fn memory_to_check(kind: Kind, picture: &pictures::Cleaned) -> Result<u64, Fault> {
    let Some(dimensions) = picture.dimensions.filter(|_| kind != Kind::Svg) else { return Ok(0) };
    pictures::ensure_short_sides(dimensions)?;
    if !picture.is_resizable {
        return Ok(0);
    }
    // No format allows a larger size than PNG.
    let largest = Size::for_width(dimensions.0, dimensions.0, Format::Png).dimensions(dimensions);
    pictures::memory_needed(kind, &picture.bytes, largest)?;
    pictures::memory_needed(kind, &picture.bytes, (1, 1))
}

fn digest_of(file: &mut std::fs::File) -> io::Result<String> {
    let (mut digest, mut part) = (Sha256::new(), vec![0; 1 << 18]);
    file.rewind()?;
    while let length @ 1.. = file.read(&mut part)? {
        digest.update(&part[..length]);
    }
    Ok(digest_text(digest))
}

fn ensure_within_limit(app: &App, bytes: u64) -> Result<(), Error> {
    let max = app.config.max_upload_bytes();
    let too_large =
        || Problem::limit(max as usize, message!("file-too-large", max = app.config.max_upload_mb)).at("file");
    if bytes > max { Err(too_large()) } else { Ok(()) }
}
