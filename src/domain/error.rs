//! Every way in which an operation can fail.

use std::{borrow::Cow, fmt::Display};

use http::StatusCode;
use values::{LocaleError, TimeError};

use super::{Message, RequestId, message};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The largest reply. A query's cost is only an estimate, so this bounds what it really reads.
pub const MAX_REPLY_BYTES: usize = 64 << 20;

/// `Display` is what a client may read, in English. A `cause` is for the log alone.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", self.message())]
pub enum Error {
    Unauthenticated(Message),
    /// The password was right, and the second factor's code is missing or wrong.
    NeedsCode(Message),
    Forbidden(Message),
    /// Names the kind of thing, such as "article".
    NotFound(&'static str),
    Invalid(Vec<FieldError>),
    /// The request as a whole is malformed or past a limit.
    Refused(Message),
    Conflict {
        field: &'static str,
        message: Message,
    },
    RateLimited {
        limit: Message,
        retry_after: u64,
    },
    /// Names the service, such as "The database".
    Unavailable {
        what: &'static str,
        cause: String,
    },
    /// The operation needs a setting that is absent.
    NotSetUp(Message),
    DiskFull {
        cause: String,
    },
    Internal {
        cause: String,
    },
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{field}: {problem}")]
pub struct FieldError {
    /// The field's name, or a value's path.
    pub field: Cow<'static, str>,
    pub problem: Problem,
}

/// What is wrong with one value.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Problem {
    pub kind: ProblemKind,
    pub message: Message,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum ProblemKind {
    Required,
    TooLong(usize),
    TooShort(usize),
    Invalid,
    NotAllowed,
    Limit(usize),
}

impl Error {
    pub fn code(&self) -> &'static str {
        match self {
            Self::Unauthenticated(_) | Self::NeedsCode(_) => "UNAUTHENTICATED",
            Self::Forbidden(_) => "FORBIDDEN",
            Self::NotFound(_) => "NOT_FOUND",
            Self::Invalid(_) | Self::Refused(_) => "VALIDATION_FAILED",
            Self::Conflict { .. } => "CONFLICT",
            Self::RateLimited { .. } => "RATE_LIMITED",
            Self::NotSetUp(_) | Self::Unavailable { .. } | Self::DiskFull { .. } => "UNAVAILABLE",
            Self::Internal { .. } => "INTERNAL",
        }
    }

    /// The status of a request that fails as a whole with this error.
    pub fn http_status(&self) -> StatusCode {
        match self {
            Self::Invalid(_) | Self::Refused(_) => StatusCode::BAD_REQUEST,
            Self::Unauthenticated(_) | Self::NeedsCode(_) => StatusCode::UNAUTHORIZED,
            Self::Forbidden(_) => StatusCode::FORBIDDEN,
            Self::NotFound(_) => StatusCode::NOT_FOUND,
            Self::Conflict { .. } => StatusCode::CONFLICT,
            Self::RateLimited { .. } => StatusCode::TOO_MANY_REQUESTS,
            Self::Internal { .. } => StatusCode::INTERNAL_SERVER_ERROR,
            Self::NotSetUp(_) | Self::Unavailable { .. } | Self::DiskFull { .. } => StatusCode::SERVICE_UNAVAILABLE,
        }
    }

    pub fn message(&self) -> Message {
        match self {
            Self::Unauthenticated(message)
            | Self::NeedsCode(message)
            | Self::Forbidden(message)
            | Self::Refused(message)
            | Self::NotSetUp(message)
            | Self::Conflict { message, .. } => message.clone(),
            Self::NotFound(what) => message!("not-found", what = what),
            Self::Invalid(fields) => {
                message!("api-words", words = Vec::from_iter(fields.iter().map(ToString::to_string)).join(" "))
            }
            Self::RateLimited { limit, retry_after } => {
                message!("rate-limited", limit = limit, seconds = retry_after, minutes = retry_after.div_ceil(60))
            }
            Self::Unavailable { what, .. } => message!("unavailable", what = what),
            Self::DiskFull { .. } => message!("disk-full"),
            Self::Internal { .. } => message!("api-internal"),
        }
    }

    /// The message for a request's client. For a bug it gives the request's id, under which the log has the cause.
    pub fn message_for(&self, id: RequestId) -> Message {
        if matches!(self, Self::Internal { .. }) { message!("internal", id = id) } else { self.message() }
    }

    /// A refusal whose wording comes from another program.
    pub fn refused_with(words: impl Display) -> Self {
        Self::Refused(message!("api-words", words = words))
    }

    /// Logs the cause, if it has one that clients do not see.
    pub fn log(&self, request_id: RequestId) {
        if let Some(cause) = self.cause() {
            tracing::error!(%request_id, code = self.code(), cause, "a request failed");
        }
    }

    pub fn reply_too_large() -> Self {
        Self::Refused(message!("api-reply-too-large", max = MAX_REPLY_BYTES >> 20))
    }

    pub fn internal(cause: impl Display) -> Self {
        Self::Internal { cause: cause.to_string() }
    }

    /// The first field that the error is about.
    pub fn field(&self) -> Option<&str> {
        match self {
            Self::Invalid(fields) => fields.first().map(|bad| &*bad.field),
            Self::Conflict { field, .. } => Some(field),
            _ => None,
        }
    }

    /// Renames the field of a validation error or a conflict, for a caller that knows the value by another name.
    pub fn about(self, field: &'static str) -> Self {
        match self {
            Self::Invalid(fields) => {
                Self::Invalid(fields.into_iter().map(|bad| FieldError { field: field.into(), ..bad }).collect())
            }
            Self::Conflict { message, .. } => Self::Conflict { field, message },
            other => other,
        }
    }

    pub fn cause(&self) -> Option<&str> {
        match self {
            Self::Unavailable { cause, .. } | Self::DiskFull { cause } | Self::Internal { cause } => Some(cause),
            _ => None,
        }
    }

    /// Merges errors into one that names every bad field. If any error is of another kind, it is returned instead.
    pub fn merge(errors: impl IntoIterator<Item = Option<Self>>) -> Self {
        let mut all = Vec::new();
        for error in errors.into_iter().flatten() {
            match error {
                Self::Invalid(fields) => all.extend(fields),
                other => return other,
            }
        }
        Self::Invalid(all)
    }
}

impl Problem {
    pub fn required() -> Self {
        Self { kind: ProblemKind::Required, message: message!("required") }
    }

    pub fn too_long(max: usize) -> Self {
        Self { kind: ProblemKind::TooLong(max), message: message!("too-long", max = max) }
    }

    pub fn too_short(min: usize) -> Self {
        Self { kind: ProblemKind::TooShort(min), message: message!("too-short", min = min) }
    }

    pub fn invalid(message: Message) -> Self {
        Self { kind: ProblemKind::Invalid, message }
    }

    pub fn not_allowed(message: Message) -> Self {
        Self { kind: ProblemKind::NotAllowed, message }
    }

    pub fn limit(max: usize, message: Message) -> Self {
        Self { kind: ProblemKind::Limit(max), message }
    }

    pub fn at(self, field: impl Into<Cow<'static, str>>) -> Error {
        Error::Invalid(vec![FieldError { field: field.into(), problem: self }])
    }
}

impl From<LocaleError> for Problem {
    fn from(error: LocaleError) -> Self {
        Self::invalid(match error {
            LocaleError::Malformed => message!("locale-malformed"),
            LocaleError::Misspelt(locale) => message!("locale-misspelt", locale = locale),
        })
    }
}

impl From<TimeError> for Problem {
    fn from(_: TimeError) -> Self {
        Self::invalid(message!("time-malformed"))
    }
}

/// Names the field that a parsed value came from.
pub trait Field<T> {
    fn field(self, name: &'static str) -> Result<T>;
}

impl<T, E: Into<Problem>> Field<T> for Result<T, E> {
    fn field(self, name: &'static str) -> Result<T> {
        self.map_err(|problem| problem.into().at(name))
    }
}

impl<T, E: Into<Problem>> Field<Option<T>> for Option<Result<T, E>> {
    fn field(self, name: &'static str) -> Result<Option<T>> {
        self.transpose().field(name)
    }
}

/// Binds each name to its parsed value, or returns one error with every bad field.
macro_rules! parse_all {
    ($($name:ident = $parsed:expr),+ $(,)?) => {
        let ($($name,)+) = match ($($parsed,)+) {
            ($(Ok($name),)+) => ($($name,)+),
            ($($name,)+) => return Err($crate::domain::Error::merge([$($name.err()),+])),
        };
    };
}
pub(crate) use parse_all;
