//! Gives every error in a reply its `extensions`.

use async_graphql::{ErrorExtensionValues, ServerError, Value, parser, value};

use crate::domain::{Error, FieldError, ProblemKind, RequestId};

const MAX_ERRORS: usize = 100;
const MAX_MESSAGE_BYTES: usize = 2000;

pub fn whole_request(error: Error) -> Box<ServerError> {
    let async_graphql::Error { message, source, .. } = error.into();
    Box::new(ServerError { source, ..ServerError::new(message, None) })
}

/// Keeps the parser's verdict and position, and drops its drawing of the line, which may hold a password.
pub fn syntax(error: parser::Error) -> Box<ServerError> {
    let mut error = ServerError::from(error);
    let verdict = error.message.lines().last().unwrap_or_default().trim_start_matches([' ', '=']);
    error.message = format!("The query cannot be parsed: {verdict}.");
    Box::new(error)
}

pub fn present(errors: &mut Vec<ServerError>, id: RequestId) {
    errors.truncate(MAX_ERRORS);
    let mut logged = false;
    for error in errors.iter_mut().filter(|error| error.extensions.is_none()) {
        error.message.truncate(error.message.floor_char_boundary(MAX_MESSAGE_BYTES));
        // An error that is not ours is async-graphql's complaint about the request.
        let ours = error.source::<Error>().cloned().unwrap_or_else(|| Error::refused_with(&error.message));
        if ours.cause().is_some() && !std::mem::replace(&mut logged, true) {
            ours.log(id);
        }
        error.message = ours.message_for(id).to_string();
        error.extensions = Some(extensions(&ours, id));
    }
}

fn extensions(error: &Error, id: RequestId) -> ErrorExtensionValues {
    let mut values = ErrorExtensionValues::default();
    values.set("code", error.code());
    match error {
        Error::Invalid(fields) => {
            values.set("fields", fields.iter().map(field).collect::<Vec<_>>());
            for field in fields {
                if let ProblemKind::Limit(max) = field.problem.kind {
                    values.set("max", max);
                }
            }
        }
        Error::NeedsCode(_) => values.set("secondFactor", true),
        Error::Refused(_) => values.set("fields", Value::List(Vec::new())),
        Error::RateLimited { retry_after, .. } => values.set("retryAfter", *retry_after),
        Error::Unavailable { .. } | Error::DiskFull { .. } | Error::Internal { .. } => {
            values.set("requestId", id.to_string())
        }
        _ => {}
    }
    values
}

fn field(FieldError { field, problem }: &FieldError) -> Value {
    value!({ "field": &**field, "code": <&str>::from(problem.kind), "message": problem.to_string() })
}
