//! Connection pools, set up for each engine.

use std::{
    fs::OpenOptions,
    path::{Path, PathBuf},
    thread::available_parallelism,
    time::Duration,
};

use anyhow::{Context, bail};
use sea_orm::{
    DatabaseConnection,
    sqlx::{
        self, ConnectOptions, Connection, Row,
        pool::PoolOptions,
        postgres::{PgConnectOptions, PgConnection, PgSslMode},
        sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous},
    },
};

use super::{readers::TRUSTED_IDLE, sqlite_tuning};
use crate::domain::DAY;

/// The wait for a connection or lock. It is under a statement's time limit, so that the driver's own error is logged.
const WAIT: Duration = Duration::from_millis(3500);
const MAX_SQLITE_READERS: usize = 8;
const POSTGRES_READERS: u32 = 8;
const POSTGRES_WRITERS: u32 = 4;

pub struct Pools {
    pub readers: DatabaseConnection,
    pub watcher: DatabaseConnection,
    pub writers: DatabaseConnection,
    /// The pool for changes to the tables themselves, which wait for each other however long that takes.
    pub maintainer: DatabaseConnection,
}

pub async fn pools(url: &str) -> anyhow::Result<Pools> {
    match url.split_once(':') {
        Some(("sqlite", _)) => sqlite(url).await,
        Some(("postgres" | "postgresql", _)) => postgres(url).await,
        _ => bail!("DATABASE_URL must start with sqlite:// or postgres://, as in sqlite://perene.db"),
    }
}

/// The path of the SQLite file that `url` names, or `None` for PostgreSQL.
pub fn sqlite_file(url: &str) -> Option<PathBuf> {
    url.strip_prefix("sqlite:")?;
    Some(url.parse::<SqliteConnectOptions>().ok()?.get_filename().into())
}

/// Creates the file first, as SQLite would let everyone read it and its log. Failures are left for SQLite to report.
fn create_private(file: &Path) {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(file).ok();
}

async fn sqlite(url: &str) -> anyhow::Result<Pools> {
    let options: SqliteConnectOptions = url.parse().context("DATABASE_URL must look like sqlite://perene.db")?;
    let file = options.get_filename().to_owned();
    if url.contains(":memory:") || url.contains("mode=memory") || file == Path::new("") {
        bail!("DATABASE_URL must name a file, as in sqlite://perene.db");
    }
    create_private(&file);
    sqlite_tuning::stop_counting_memory();
    let pool = |size| {
        pool::<sqlx::Sqlite>(size).after_connect(|connection, _| Box::pin(sqlite_tuning::keep_plans(connection)))
    };
    let options = options.busy_timeout(WAIT).disable_statement_logging();
    let writing = options
        .clone()
        .create_if_missing(true)
        .foreign_keys(true)
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Full);
    // Opening is retried, since turning WAL on does not wait for a process that is doing the same.
    let mut tries_left = 20;
    let writers = loop {
        match pool(1).connect_with(writing.clone()).await {
            Err(error) if tries_left > 0 && super::failure::is_busy(&error) => tries_left -= 1,
            opened => break opened,
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    };
    let writers = writers.with_context(|| {
        format!("{} (DATABASE_URL) cannot be opened; check that its folder exists and is writable", file.display())
    })?;
    // The cache is in KiB, half the default. Indexes' inner pages fit, and the system caches the rest for all readers.
    let reading = options.pragma("query_only", "ON").pragma("cache_size", "-1000");
    // Each reader is a thread with its own page cache. One more than the cores keeps them busy during a disk wait.
    let readers = available_parallelism().map_or(2, |cores| (cores.get() + 1).min(MAX_SQLITE_READERS)) as u32;
    Ok(Pools {
        readers: pool(readers).connect_lazy_with(reading.clone()).into(),
        watcher: pool(1).connect_lazy_with(reading).into(),
        writers: writers.into(),
        // With foreign keys on, dropping a table to rebuild it deletes the rows that refer to it.
        maintainer: pool(1).idle_timeout(WAIT).connect_lazy_with(writing.foreign_keys(false).busy_timeout(DAY)).into(),
    })
}

async fn postgres(url: &str) -> anyhow::Result<Pools> {
    let options: PgConnectOptions =
        url.parse().context("DATABASE_URL must look like postgres://USER:PASSWORD@HOST:5432/DATABASE")?;
    // A stock PgBouncer refuses `extra_float_digits`, and no column holds a float.
    let options = options.application_name("perene").extra_float_digits(None).disable_statement_logging();
    let options = verifying_as_libpq(options);
    // One connection is tried directly, since a pool would retry, and then report a time-out in place of the cause.
    let unreachable = "PostgreSQL cannot be reached; check DATABASE_URL and that the server is running";
    match tokio::time::timeout(WAIT * 3, options.connect()).await.context(unreachable)? {
        Ok(mut probe) => {
            ensure_unicode(&mut probe).await?;
            probe.close().await.context(unreachable)?
        }
        Err(sqlx::Error::Database(refusal)) => bail!("PostgreSQL refuses DATABASE_URL: {}", refusal.message()),
        Err(cause) => bail!("{unreachable}: {cause}"),
    }
    let lazy = |size| pool::<sqlx::Postgres>(size).connect_lazy_with(options.clone()).into();
    let writers: DatabaseConnection = lazy(POSTGRES_WRITERS);
    Ok(Pools { readers: lazy(POSTGRES_READERS), watcher: lazy(1), maintainer: writers.clone(), writers })
}

/// Treats `sslrootcert` as libpq does. The driver would accept any certificate, and would take `system` for a file.
fn verifying_as_libpq(options: PgConnectOptions) -> PgConnectOptions {
    let url = options.to_url_lossy();
    match (url.query_pairs().find(|(name, _)| name == "sslrootcert"), options.get_ssl_mode()) {
        (None, _) | (_, PgSslMode::Disable) => options,
        // Anyone can get a certificate from the system's authorities, so the host's name must be checked too.
        (Some((_, authority)), _) if authority == "file: system" => {
            options.ssl_root_cert_from_pem(Vec::new()).ssl_mode(PgSslMode::VerifyFull)
        }
        (_, PgSslMode::VerifyFull) => options,
        _ => options.ssl_mode(PgSslMode::VerifyCa),
    }
}

/// Refuses a database that is not in UTF-8. SQL_ASCII passes too, since it stores bytes as they come.
async fn ensure_unicode(connection: &mut PgConnection) -> anyhow::Result<()> {
    let encoding: String =
        sqlx::raw_sql("SHOW server_encoding").fetch_one(connection).await?.try_get("server_encoding")?;
    if !["UTF8", "SQL_ASCII"].contains(&encoding.as_str()) {
        bail!(
            "The database at DATABASE_URL is in {encoding}, which cannot hold every language. Make one in UTF-8: createdb -E UTF8 -T template0 NAME"
        );
    }
    Ok(())
}

fn pool<Engine: sqlx::Database>(size: u32) -> PoolOptions<Engine> {
    // Testing each connection before use would double the round trips, so only one that lay idle is tested.
    PoolOptions::<Engine>::new().max_connections(size).acquire_timeout(WAIT).test_before_acquire(false).before_acquire(
        |connection, about| {
            Box::pin(async move { Ok(about.idle_for < TRUSTED_IDLE || connection.ping().await.is_ok()) })
        },
    )
}
