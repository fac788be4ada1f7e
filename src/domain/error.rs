//! Every way in which an operation can fail.

use std::fmt::Display;

use values::{LocaleError, TimeError};

use super::{Message, RequestId, message};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The cost of a query is an estimate; this bounds what it really reads.
pub const MAX_REPLY_BYTES: usize = 64 << 20;

/// `Display` is what a client may read. A `cause` is for the log alone.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Unauthenticated(Message),
    #[error("{0}")]
    Forbidden(Message),
    /// Names the kind of thing, such as "article".
    #[error("There is no such {0}. Check what you asked for, and that your token may see it.")]
    NotFound(&'static str),
    #[error("{}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join(" "))]
    Invalid(Vec<FieldError>),
    /// The request as a whole is malformed or past a limit.
    #[error("{0}")]
    Refused(String),
    #[error("{message}")]
    Conflict { field: &'static str, message: Message },
    #[error("{what} Try again in {retry_after} s.")]
    RateLimited { what: String, retry_after: u64 },
    #[error("{what} is not answering. Try again shortly.")]
    Unavailable { what: &'static str, cause: String },
    /// A setting that this needs is absent.
    #[error("{0}")]
    NotSetUp(Message),
    #[error("The server's disk is full, or cannot be written. Nothing was saved. Tell the operator.")]
    DiskFull { cause: String },
    #[error("Something went wrong on the server.")]
    Internal { cause: String },
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{field}: {problem}")]
pub struct FieldError {
    pub field: &'static str,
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
            Self::Unauthenticated(_) => "UNAUTHENTICATED",
            Self::Forbidden(_) => "FORBIDDEN",
            Self::NotFound(_) => "NOT_FOUND",
            Self::Invalid(_) | Self::Refused(_) => "VALIDATION_FAILED",
            Self::Conflict { .. } => "CONFLICT",
            Self::RateLimited { .. } => "RATE_LIMITED",
            Self::NotSetUp(_) | Self::Unavailable { .. } | Self::DiskFull { .. } => "UNAVAILABLE",
            Self::Internal { .. } => "INTERNAL",
        }
    }

    /// For a failure of a whole request.
    pub fn http_status(&self) -> u16 {
        match self {
            Self::Invalid(_) | Self::Refused(_) => 400,
            Self::Unauthenticated(_) => 401,
            Self::Forbidden(_) => 403,
            Self::NotFound(_) => 404,
            Self::Conflict { .. } => 409,
            Self::RateLimited { .. } => 429,
            Self::Internal { .. } => 500,
            Self::NotSetUp(_) | Self::Unavailable { .. } | Self::DiskFull { .. } => 503,
        }
    }

    /// What a client reads. For a bug it names the request, by which the log has the cause.
    pub fn message(&self, request_id: RequestId) -> String {
        match self {
            Self::Internal { .. } => format!("{self} Tell its operator the request id {request_id}."),
            _ => self.to_string(),
        }
    }

    /// Logs the cause, if it has one that clients do not see.
    pub fn log(&self, request_id: RequestId) {
        if let Some(cause) = self.cause() {
            tracing::error!(%request_id, code = self.code(), cause, "a request failed");
        }
    }

    pub fn reply_too_large() -> Self {
        Self::Refused(format!("The reply would be larger than {} MiB. Ask for smaller pages.", MAX_REPLY_BYTES >> 20))
    }

    pub fn internal(cause: impl Display) -> Self {
        Self::Internal { cause: cause.to_string() }
    }

    /// The first field that it is about.
    pub fn field(&self) -> Option<&'static str> {
        match self {
            Self::Invalid(fields) => fields.first().map(|bad| bad.field),
            Self::Conflict { field, .. } => Some(field),
            _ => None,
        }
    }

    /// For a value that goes by another name here.
    pub fn about(self, field: &'static str) -> Self {
        match self {
            Self::Invalid(fields) => Self::Invalid(fields.into_iter().map(|bad| FieldError { field, ..bad }).collect()),
            other => other,
        }
    }

    pub fn cause(&self) -> Option<&str> {
        match self {
            Self::Unavailable { cause, .. } | Self::DiskFull { cause } | Self::Internal { cause } => Some(cause),
            _ => None,
        }
    }

    /// One error that names every bad field. An error of another kind goes first.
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

    pub fn at(self, field: &'static str) -> Error {
        Error::Invalid(vec![FieldError { field, problem: self }])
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
