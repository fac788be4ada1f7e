//! Tells an outage of the database from a bug in this program.

use sea_orm::{DbErr, RuntimeErr, sqlx};

use crate::domain::Error;

const SQLITE_BUSY: i32 = 5;
/// SQLite's busy, locked, out of memory, read-only, interrupted, I/O error, full, cannot open and lock protocol.
const SQLITE_OUTAGES: &[i32] = &[SQLITE_BUSY, 6, 7, 8, 9, 10, 13, 14, 15];
/// PostgreSQL's classes: connection, transaction state (a read-only standby), authorisation, no such database,
/// rollback, resources, lock not available, operator intervention and system error.
const POSTGRES_OUTAGES: &[&str] = &["08", "25", "28", "3D", "40", "53", "55", "57", "58"];

/// SQLite's full, failed write (as past a quota) and shared memory that cannot grow; PostgreSQL's disk full.
const DISK_FULL: &[&str] = &["13", "778", "4874", "53100"];

impl From<DbErr> for Error {
    fn from(error: DbErr) -> Self {
        if is_disk_full(&error) {
            return Self::DiskFull { cause: error.to_string() };
        }
        let is_outage = match &error {
            DbErr::ConnectionAcquire(_) | DbErr::Conn(_) => true,
            DbErr::Exec(RuntimeErr::SqlxError(cause)) | DbErr::Query(RuntimeErr::SqlxError(cause)) => is_outage(cause),
            _ => false,
        };
        let cause = error.to_string();
        if is_outage { Self::Unavailable { what: "The database", cause } } else { Self::Internal { cause } }
    }
}

pub fn is_disk_full(error: &DbErr) -> bool {
    let (DbErr::Exec(RuntimeErr::SqlxError(cause))
    | DbErr::Query(RuntimeErr::SqlxError(cause))
    | DbErr::Conn(RuntimeErr::SqlxError(cause))) = error
    else {
        return false;
    };
    cause.as_database_error().and_then(|error| error.code()).is_some_and(|code| DISK_FULL.contains(&&*code))
}

pub fn is_busy(error: &sqlx::Error) -> bool {
    sqlite_code(error) == Some(SQLITE_BUSY)
}

fn is_outage(error: &sqlx::Error) -> bool {
    use sqlx::Error::*;
    match (error, sqlite_code(error)) {
        (_, Some(code)) => SQLITE_OUTAGES.contains(&code),
        (Database(error), _) => error.code().is_some_and(|code| POSTGRES_OUTAGES.iter().any(|c| code.starts_with(c))),
        (Io(_) | Tls(_) | Protocol(_) | PoolTimedOut | PoolClosed | WorkerCrashed, _) => true,
        _ => false,
    }
}

/// SQLite's primary result code, which is the low byte of the extended one.
fn sqlite_code(error: &sqlx::Error) -> Option<i32> {
    let error = error.as_database_error()?;
    error.try_downcast_ref::<sqlx::sqlite::SqliteError>()?;
    error.code()?.parse::<i32>().ok().map(|code| code & 0xff)
}
