//! The types of columns. They lie beneath both the entities and the rules, so that the rules need not know the tables.
//!
//! This crate is internal to Perene: its items are no stable interface.

mod event_type;
mod locale;
mod time;
mod words;

pub use event_type::{ChangeType, EventType};
pub use locale::{Locale, LocaleError};
pub use time::{DAY, HOUR, Time, TimeError};
pub use words::{
    AttemptOutcome, Channel, ClickDimension, Kind, Quota, ReturnCause, Role, Status, TaskState, TokenKind,
};
