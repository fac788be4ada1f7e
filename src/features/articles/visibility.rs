//! The one rule for who sees an article. Every statement that reads articles, as `a`, includes it.

use super::Head;
use crate::{
    domain::{Actor, Error, Result, Role, message},
    features::editable_by,
    store::{Sql, sql},
};

/// Published articles, and the drafts and scheduled ones that `actor` may edit.
pub fn visible(actor: Actor) -> Sql {
    if actor.is(Role::Author) { sql!("(? AND a.status <> 'deleted')", visible_or_deleted(actor)) } else { public() }
}

/// The same, with the deleted articles that `actor` may restore.
pub fn visible_or_deleted(actor: Actor) -> Sql {
    if actor.is(Role::Author) { sql!("(? OR ?)", public(), editable(actor)) } else { public() }
}

pub fn public() -> Sql {
    sql!("a.status = 'published'")
}

pub fn editable(actor: Actor) -> Sql {
    editable_by(actor, "a.author_id")
}

/// For an article that `actor` can see.
pub fn ensure_editable(actor: Actor, head: &Head) -> Result<()> {
    if actor.may_edit(head.author.id) { Ok(()) } else { Err(Error::Forbidden(message!("article-not-yours"))) }
}
