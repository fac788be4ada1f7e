//! Two settings of SQLite that have no pragma.
#![expect(unsafe_code, reason = "sqlx does not wrap these calls")]

use std::{ffi::c_int, ptr, sync::Once};

use libsqlite3_sys::{SQLITE_CONFIG_MEMSTATUS, SQLITE_DBCONFIG_ENABLE_QPSG, sqlite3_config, sqlite3_db_config};
use sea_orm::sqlx::{self, SqliteConnection};

/// Turns off SQLite's count of its memory, which takes one mutex for every allocation on every connection.
pub fn stop_counting_memory() {
    static ONCE: Once = Once::new();
    // SAFETY: the option takes one int. Every connection is opened after this, and `Once` makes other threads wait.
    // Where SQLite is in use already, the call changes nothing and returns an error.
    ONCE.call_once(|| _ = unsafe { sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0 as c_int) });
}

/// Keeps query plans, since the bundled SQLite otherwise parses and plans a statement again for each new value.
pub async fn keep_plans(connection: &mut SqliteConnection) -> sqlx::Result<()> {
    let mut handle = connection.lock_handle().await?;
    let database = handle.as_raw_handle().as_ptr();
    // SAFETY: the handle is open and locked. The option takes an int, and a pointer for the result that may be null.
    unsafe { sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_QPSG, 1 as c_int, ptr::null_mut::<c_int>()) };
    Ok(())
}
