//! The cache of finished replies, and who may be answered from it.

use super::{Web, reply::Reply};
use crate::{
    domain::{Actor, EditScope},
    store::Fresh,
};

/// A reader's token is answered like no token, where that makes no difference. `compute` gives the reply as the public
/// would get it, unless it says that it is personal or private.
pub async fn answer<F>(web: &Web, actor: Actor, key: Option<&[&[u8]]>, compute: impl FnOnce() -> F) -> Reply
where
    F: Future<Output = Fresh<Reply>>,
{
    let stamp = web.app.content_stamp().filter(|_| key.is_some() && actor.edit_scope() == EditScope::None);
    let key = key.unwrap_or_default();
    if actor.caller().is_none() {
        return web.replies.get(stamp, key, compute).await;
    }
    // Readers do not wait for each other, since the same request is often personal.
    let reply = match web.replies.peek(stamp, key).filter(|reply| !reply.is_personal) {
        Some(reply) => reply,
        None => {
            let fresh = Box::pin(compute()).await;
            web.replies.put(stamp.filter(|_| !fresh.value().is_personal), key, fresh)
        }
    };
    reply.private()
}
