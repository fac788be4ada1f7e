//! Where a reply is built, and the memory that replies in flight share.
//!
//! A light request is answered where it arrives, and never waits. A heavier one first reserves room for the largest
//! reply of its lane, then waits for one of the lane's few threads. Its reply holds its room until it is sent.

use std::{sync::Arc, thread::available_parallelism, time::Duration};

use tokio::{
    runtime::Handle,
    sync::{OwnedSemaphorePermit, Semaphore},
    time::timeout,
};

use super::{REQUEST_TIME, Web, out_of_time};
use crate::{
    domain::{Actor, Error, MAX_REPLY_BYTES, Result, message},
    graphql::Weight,
};

const MIB: usize = 1 << 20;
const LONGEST_QUEUE: Duration = Duration::from_secs(10);
/// Staff wait this long at most, which leaves the rest of a request's time for the work itself.
const LONGEST_QUEUE_FOR_STAFF: Duration = Duration::from_secs(24);

pub struct Lanes {
    medium: Lane,
    large: Lane,
    /// Staff have their own room, so that strangers who leave their replies unread cannot hold up a site's build.
    large_for_staff: Lane,
}

struct Lane {
    /// The memory that the lane's replies share, with one permit for each byte.
    room: Arc<Semaphore>,
    threads: Arc<Semaphore>,
}

/// The memory reserved for one reply. Dropping the lease frees it.
pub struct Lease(OwnedSemaphorePermit);

impl Lanes {
    pub fn new() -> Self {
        let threads = |count| Arc::new(Semaphore::new(count));
        let lane = |bytes, threads| Lane { room: Arc::new(Semaphore::new(bytes)), threads };
        // Building a large reply takes a few times its size, so there is one at a time.
        let (cores, one) = (available_parallelism().map_or(2, usize::from), threads(1));
        Self {
            medium: lane(96 * MIB, threads(cores.clamp(2, 4))),
            large: lane(2 * MAX_REPLY_BYTES + 8 * MIB, one.clone()),
            large_for_staff: lane(MAX_REPLY_BYTES + 32 * MIB, one),
        }
    }
}

impl Lease {
    pub fn shrink_to(&mut self, bytes: usize) {
        drop(self.0.split(self.0.num_permits().saturating_sub(bytes)));
    }
}

/// Runs `work` on a thread of the lane for `weight`, to its end even if the client hangs up.
pub async fn run<T: Send + 'static>(
    web: &Web,
    weight: Weight,
    actor: Actor,
    work: impl Future<Output = T> + Send + 'static,
) -> Result<(T, Lease)> {
    let lane = match weight {
        Weight::Large if actor.is_staff() => &web.lanes.large_for_staff,
        Weight::Large => &web.lanes.large,
        _ => &web.lanes.medium,
    };
    let queue = async {
        let room = lane.room.clone().acquire_many_owned(weight.max_bytes() as u32).await.ok()?;
        Some((Lease(room), lane.threads.clone().acquire_owned().await.ok()?))
    };
    let patience = if actor.is_staff() { LONGEST_QUEUE_FOR_STAFF } else { LONGEST_QUEUE };
    let (lease, thread) = timeout(patience, queue)
        .await
        .ok()
        .flatten()
        .ok_or_else(|| Error::RateLimited { limit: message!("api-busy-with-replies"), retry_after: 5 })?;
    let runtime = Handle::current();
    let task = web.tasks.spawn_blocking(move || {
        let finished = runtime.block_on(async { timeout(REQUEST_TIME, work).await });
        drop(thread);
        Ok((finished.map_err(|_| out_of_time(REQUEST_TIME))?, lease))
    });
    task.await.map_err(Error::internal)?
}
