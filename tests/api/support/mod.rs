//! Servers, databases and clients for tests. Calls block, so that tests read from top to bottom.

mod client;
mod database;
mod held;
mod neighbour;
mod process;
mod site;
mod stand_in;
mod verbs;

use std::{
    fmt::Debug,
    sync::{
        LazyLock,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

pub use client::{Answer, Client, Outcome, Reply};
pub use database::Database;
pub use neighbour::{CERTIFICATES, Neighbour, free_address};
pub use process::{Process, fails, limited, perene, succeeds};
pub use serde_json::{Value, json};
pub use site::Site;
pub use stand_in::StandIn;
use tokio::runtime::Runtime;

pub const ADMIN: &str = "admin@example.com";
pub const PASSWORD: &str = "a long passphrase for tests";
pub const INVALID: &str = "VALIDATION_FAILED";
pub const HOUR: Duration = Duration::from_secs(3600);
pub const NULL: Value = Value::Null;

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

/// Raises a flag when dropped, so that threads that wait for it also end when a test fails.
pub struct Raise<'a>(pub &'a AtomicBool);

impl Drop for Raise<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// The rows of a file of cases, without its header.
pub fn cases(table: &str) -> Vec<Vec<&str>> {
    table.lines().skip(1).map(|line| line.split('\t').collect()).collect()
}

/// Runs `work` on every item at the same moment.
pub fn together<T: Send, R: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    thread::scope(|scope| {
        let threads: Vec<_> = items.into_iter().map(|item| scope.spawn(|| work(item))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

/// Waits for a background job. The deadline is only there to end a test that fails.
#[track_caller]
pub fn eventually<T: PartialEq<E> + Debug, E: Debug>(read: impl Fn() -> T, expected: E) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while Instant::now() < deadline {
        if read() == expected {
            return;
        }
        thread::sleep(Duration::from_millis(25));
    }
    assert_eq!(read(), expected);
}

/// The time that is `ahead` of now, as the API takes it.
pub fn after(ahead: Duration) -> String {
    (chrono::Utc::now() + ahead).to_rfc3339()
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("not text: {value}")).into()
}

/// The text at `pointer` in each item of a list.
pub fn each(list: &Value, pointer: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| text(item.pointer(pointer).unwrap())).collect()
}

/// How many of `answers` have this error code, or "ok".
pub fn tally(answers: &[Answer], code: &str) -> usize {
    answers.iter().filter(|answer| answer.code() == code).count()
}
