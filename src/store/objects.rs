//! Where the bytes of files are: a folder or S3. All that belongs to one file lies under its key.

use std::{
    fs,
    io::{self, Write},
    ops::Range,
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, ensure};
use futures_util::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use object_store::{
    GetOptions, ObjectStore, ObjectStoreExt, RetryConfig, aws::AmazonS3Builder, buffered::BufWriter,
    local::LocalFileSystem, path::Path, prefix::PrefixStore,
};
use pictures::Bytes;

use super::connect::sqlite_file;
use crate::domain::{Error, Result, media::is_key};

/// The smallest part that S3 accepts in a multipart upload.
const PART_BYTES: usize = 5 << 20;
/// The object that names the database which may erase from the store.
const OWNER: &str = "owner";
/// A folder without room for this much counts as full.
const PROBE: &[u8] = &[0; 256 << 10];

pub type Parts = BoxStream<'static, Result<Bytes>>;

#[derive(Clone)]
pub struct Objects {
    store: Arc<dyn ObjectStore>,
    folder: Option<PathBuf>,
}

/// An object that appears whole when it is finished, or not at all.
pub struct Writer(BufWriter);

/// A read that is under way.
struct Download {
    store: Arc<dyn ObjectStore>,
    path: Path,
    e_tag: Option<String>,
    /// The offset at which the current request began.
    requested_from: u64,
    rest: Range<u64>,
    parts: BoxStream<'static, object_store::Result<Bytes>>,
}

impl Objects {
    /// Opens the store; `None` on PostgreSQL without a setting. A folder is made when it is first written to.
    pub fn open(setting: Option<&str>, database_url: &str) -> anyhow::Result<Option<Self>> {
        let folder = match (setting.filter(|setting| !setting.is_empty()), sqlite_file(database_url)) {
            (Some(address), _) if address.starts_with("s3://") => return Self::bucket(address).map(Some),
            (Some(folder), _) => {
                ensure!(!folder.contains("://"), "it must be a folder, or s3://bucket/prefix");
                folder.into()
            }
            (None, Some(file)) => file.with_file_name("media"),
            (None, None) => return Ok(None),
        };
        // The path goes through a URL, which resolves `..` even in a path that does not exist yet.
        let url = url::Url::from_file_path(std::path::absolute(&folder)?).ok().context("it is no path")?;
        let url = url::Url::parse(url.as_str())?;
        let store = PrefixStore::new(LocalFileSystem::new().with_fsync(true), Path::from_url_path(url.path())?);
        Ok(Some(Self { store: Arc::new(store), folder: url.to_file_path().ok() }))
    }

    fn bucket(address: &str) -> anyhow::Result<Self> {
        let retry = RetryConfig { max_retries: 3, retry_timeout: Duration::from_secs(10), ..Default::default() };
        let bucket = AmazonS3Builder::from_env().with_url(address).with_retry(retry).build()?;
        let prefix = Path::from_url_path(url::Url::parse(address)?.path())?;
        Ok(Self { store: Arc::new(PrefixStore::new(bucket, prefix)), folder: None })
    }

    pub fn folder(&self) -> Option<&std::path::Path> {
        self.folder.as_deref()
    }

    pub async fn put(&self, key: &str, name: &str, bytes: Bytes) -> Result<()> {
        self.store.put(&path(key, name), bytes.into()).await.map(drop).map_err(failure)
    }

    pub fn writer(&self, key: &str, name: &str) -> Writer {
        Writer(BufWriter::with_capacity(self.store.clone(), path(key, name), PART_BYTES).with_max_concurrency(2))
    }

    /// An object's length in bytes, or `None` where it is absent.
    pub async fn size(&self, key: &str, name: &str) -> Result<Option<u64>> {
        Ok(unless_absent(self.store.head(&path(key, name)).await)?.map(|found| found.size))
    }

    pub async fn whole(&self, key: &str, name: &str) -> Result<Bytes> {
        self.store.get(&path(key, name)).await.map_err(failure)?.bytes().await.map_err(failure)
    }

    /// Streams an object, or a range of it. The parts keep coming however slowly they are read.
    pub async fn read(&self, key: &str, name: &str, range: Option<Range<u64>>) -> Result<Parts> {
        let download = Download::begin(self.store.clone(), path(key, name), range, None).await?;
        Ok(stream::try_unfold(download, Download::next_part).boxed())
    }

    /// Removes what lies under `key`. S3 is told the `names`, so that it needs no right to list.
    pub async fn remove(&self, key: &str, names: impl Iterator<Item = String>) -> Result<()> {
        // On disk the key's whole folder is removed, since a killed process can leave a file half written.
        if let Some(folder) = &self.folder {
            return match tokio::fs::remove_dir_all(folder.join(key)).await {
                Err(error) if error.kind() != io::ErrorKind::NotFound => Err(failure(error)),
                _ => Ok(()),
            };
        }
        let paths: Vec<_> = names.map(|name| Ok(path(key, &name))).collect();
        let removed = self.store.delete_stream(stream::iter(paths).boxed());
        removed.map(unless_not_found).try_for_each(|_| async { Ok(()) }).await
    }

    pub async fn owner(&self) -> Result<Option<Bytes>> {
        match unless_absent(self.store.get(&OWNER.into()).await)? {
            Some(found) => found.bytes().await.map(Some).map_err(failure),
            None => Ok(None),
        }
    }

    pub async fn set_owner(&self, owner: String) -> Result<()> {
        self.store.put(&OWNER.into(), owner.into()).await.map(drop).map_err(failure)
    }

    /// Whether the store is known to hold no file. A store that may not be listed does not count as empty.
    pub async fn is_empty(&self) -> bool {
        let is_a_files = |found: &object_store::ObjectMeta| found.location.parts().any(|part| is_key(part.as_ref()));
        let mut files = self.store.list(None).try_filter(|found| std::future::ready(is_a_files(found)));
        files.next().await.is_none()
    }

    /// Fails where a folder is full or read-only. The trial file has no name, so nothing is left of it.
    pub async fn ensure_writable(&self) -> Result<()> {
        let Some(folder) = self.folder.clone() else { return Ok(()) };
        let write = move || fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(folder)?.write_all(PROBE));
        tokio::task::spawn_blocking(write).await.map_err(Error::internal)?.map_err(failure)
    }
}

impl Download {
    async fn begin(
        store: Arc<dyn ObjectStore>,
        path: Path,
        range: Option<Range<u64>>,
        if_match: Option<String>,
    ) -> Result<Self> {
        let options = GetOptions { range: range.map(Into::into), if_match, ..Default::default() };
        let found = store.get_opts(&path, options).await.map_err(failure)?;
        let (e_tag, rest) = (found.meta.e_tag.clone(), found.range.clone());
        Ok(Self { store, path, e_tag, requested_from: rest.start, rest, parts: found.into_stream() })
    }

    /// A slow reader outlasts the time limit of one request, and S3's patience with an idle connection.
    /// So a request that breaks off is followed by one for the rest, unless it gave nothing.
    async fn next_part(mut self) -> Result<Option<(Bytes, Self)>> {
        while !self.rest.is_empty() {
            match self.parts.try_next().await {
                Ok(Some(part)) => {
                    self.rest.start += part.len() as u64;
                    return Ok(Some((part, self)));
                }
                Ok(None) => break,
                Err(error) if self.rest.start == self.requested_from => return Err(failure(error)),
                Err(_) => self = Self::begin(self.store, self.path, Some(self.rest), self.e_tag).await?,
            }
        }
        Ok(None)
    }
}

impl Writer {
    pub async fn write(&mut self, bytes: Bytes) -> Result<()> {
        let outcome = self.0.put(bytes).await.map_err(failure);
        if outcome.is_err() {
            self.abandon().await;
        }
        outcome
    }

    pub async fn finish(mut self) -> Result<()> {
        tokio::io::AsyncWriteExt::shutdown(&mut self.0).await.map_err(failure)
    }

    pub async fn abandon(&mut self) {
        self.0.abort().await.ok();
    }
}

fn path(key: &str, name: &str) -> Path {
    Path::from_iter([key, name])
}

/// Takes a 403 for absence too, since that is how S3 answers a caller who may not list the bucket.
fn unless_absent<T>(outcome: object_store::Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(object_store::Error::PermissionDenied { .. }) => Ok(None),
        other => unless_not_found(other),
    }
}

fn unless_not_found<T>(outcome: object_store::Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(object_store::Error::NotFound { .. }) => Ok(None),
        other => other.map(Some).map_err(failure),
    }
}

pub fn failure(error: impl std::error::Error + 'static) -> Error {
    use io::ErrorKind::{FileTooLarge, PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
    let mut causes = std::iter::successors(Some(&error as &dyn std::error::Error), |&error| error.source());
    let is_unwritable = |cause: &io::Error| {
        matches!(cause.kind(), StorageFull | QuotaExceeded | FileTooLarge | ReadOnlyFilesystem | PermissionDenied)
    };
    match causes.any(|cause| cause.downcast_ref().is_some_and(is_unwritable)) {
        true => Error::DiskFull { cause: error.to_string() },
        false => Error::Unavailable { what: "The media store", cause: error.to_string() },
    }
}
