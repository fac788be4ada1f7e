//! Writes to sessions, keys and passwords. Only staff's emit events, so readers' writes hold up no one else.

use crate::{
    domain::{Actor, Event, Result},
    features::App,
    store::{Lock, Write},
};

pub fn lock(actor: Actor) -> Result<Lock> {
    Ok(if actor.is_staff() { Lock::State } else { Lock::Account(actor.signed_in()?.id) })
}

pub async fn write(app: &App, actor: Actor) -> Result<Write> {
    app.write_as(actor, lock(actor)?).await
}

pub fn emit(write: &mut Write, event: Event) {
    if write.may_emit() && write.actor().is_staff() {
        write.emit(event);
    }
}
