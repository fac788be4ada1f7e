//! Where the bytes of files are: a folder or S3. All that belongs to one file lies under its key.

use std::{io, ops::Range, path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Context, ensure};
use futures_util::{StreamExt, TryStreamExt, stream::BoxStream};
use object_store::{
    GetOptions, ObjectStore, ObjectStoreExt, RetryConfig, aws::AmazonS3Builder, buffered::BufWriter,
    local::LocalFileSystem, path::Path, prefix::PrefixStore,
};
use pictures::Bytes;
use sea_orm::sqlx::sqlite::SqliteConnectOptions;

use crate::domain::{Error, Result};

/// S3's least.
const PART_BYTES: usize = 5 << 20;

pub type Parts = BoxStream<'static, Result<Bytes>>;

#[derive(Clone)]
pub struct Objects {
    store: Arc<dyn ObjectStore>,
    folder: Option<PathBuf>,
}

/// An object that appears whole when it is finished, or not at all.
pub struct Writer(BufWriter);

impl Objects {
    /// `None` on PostgreSQL without a setting. A folder is made when it is first written to.
    pub fn open(setting: Option<&str>, database_url: &str) -> anyhow::Result<Option<Self>> {
        let folder = match setting.filter(|setting| !setting.is_empty()) {
            Some(address) if address.starts_with("s3://") => return Self::bucket(address).map(Some),
            Some(folder) => {
                ensure!(!folder.contains("://"), "it must be a folder, or s3://bucket/prefix");
                folder.into()
            }
            None if database_url.starts_with("sqlite:") => {
                database_url.parse::<SqliteConnectOptions>()?.get_filename().with_file_name("media")
            }
            None => return Ok(None),
        };
        // Through a URL, which resolves `..` in a path that is not there yet.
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

    pub async fn put(&self, key: &str, name: &str, bytes: Bytes) -> Result<()> {
        self.store.put(&path(key, name), bytes.into()).await.map(drop).map_err(failure)
    }

    pub fn writer(&self, key: &str, name: &str) -> Writer {
        Writer(BufWriter::with_capacity(self.store.clone(), path(key, name), PART_BYTES).with_max_concurrency(2))
    }

    /// `None` where it is absent.
    pub async fn size(&self, key: &str, name: &str) -> Result<Option<u64>> {
        match self.store.head(&path(key, name)).await {
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            found => found.map(|found| Some(found.size)).map_err(failure),
        }
    }

    pub async fn whole(&self, key: &str, name: &str) -> Result<Bytes> {
        self.store.get(&path(key, name)).await.map_err(failure)?.bytes().await.map_err(failure)
    }

    pub async fn read(&self, key: &str, name: &str, range: Option<Range<u64>>) -> Result<Parts> {
        let options = GetOptions { range: range.map(Into::into), ..Default::default() };
        let found = self.store.get_opts(&path(key, name), options).await.map_err(failure)?;
        Ok(found.into_stream().map_err(failure).boxed())
    }

    pub async fn remove_all(&self, key: &str) -> Result<()> {
        // A listing hides what a killed process left half written.
        if let Some(folder) = &self.folder {
            return match tokio::fs::remove_dir_all(folder.join(key)).await {
                Err(error) if error.kind() != io::ErrorKind::NotFound => Err(failure(error)),
                _ => Ok(()),
            };
        }
        let paths = self.store.list(Some(&key.into())).map_ok(|found| found.location).boxed();
        self.store.delete_stream(paths).try_for_each(|_| async { Ok(()) }).await.map_err(failure)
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

pub fn failure(error: impl std::error::Error + 'static) -> Error {
    let mut causes = std::iter::successors(Some(&error as &dyn std::error::Error), |&error| error.source());
    let is_full = |cause: &io::Error| {
        matches!(cause.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge)
    };
    match causes.any(|cause| cause.downcast_ref().is_some_and(is_full)) {
        true => Error::DiskFull { cause: error.to_string() },
        false => Error::Unavailable { what: "The media store", cause: error.to_string() },
    }
}
