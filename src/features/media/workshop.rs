//! Where pictures are decoded: off the async threads, within one budget of memory, and each size once.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    thread::available_parallelism,
};

use futures_util::future::{BoxFuture, FutureExt, Shared};
use pictures::{BUDGET_MIB, Bytes, Fault};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::stored::Media;
use crate::{
    domain::{Error, Problem, Result, media::Size, message},
    store::objects::Objects,
};

/// Each bench holds a whole file in memory beside the budget, so their number is bounded.
const MAX_BENCHES: usize = 4;

pub struct Workshop {
    benches: Arc<Semaphore>,
    budget: Arc<Semaphore>,
    under_way: Mutex<HashMap<String, Shared<BoxFuture<'static, Result<Bytes>>>>>,
}

/// The right to hold one file in memory and to work on it. The work keeps it when a client hangs up.
#[derive(Clone)]
pub struct Bench {
    budget: Arc<Semaphore>,
    place: Arc<OwnedSemaphorePermit>,
}

impl Default for Workshop {
    fn default() -> Self {
        let benches = Semaphore::new(available_parallelism().map_or(1, usize::from).min(MAX_BENCHES)).into();
        Self { benches, budget: Semaphore::new(BUDGET_MIB as usize).into(), under_way: Mutex::default() }
    }
}

impl Workshop {
    pub async fn bench(&self) -> Result<Bench> {
        let place = self.benches.clone().acquire_owned().await.map_err(Error::internal)?;
        Ok(Bench { budget: self.budget.clone(), place: place.into() })
    }

    /// Makes a size and stores it as `name`. Those who ask meanwhile get the same bytes.
    pub async fn make(self: &Arc<Self>, objects: &Objects, media: &Media, size: Size, name: &str) -> Result<Bytes> {
        let id = format!("{}/{name}", media.key);
        let start = || {
            let (own, objects, media, name, id) =
                (self.clone(), objects.clone(), media.clone(), name.to_owned(), id.clone());
            let task = tokio::spawn(async move {
                let made = own.resize(&objects, &media, size, &name).await;
                own.under_way.lock().unwrap_or_else(PoisonError::into_inner).remove(&id);
                made
            });
            task.map(|joined| joined.map_err(Error::internal)?).boxed().shared()
        };
        let making = self
            .under_way
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(id.clone())
            .or_insert_with(start)
            .clone();
        making.await
    }

    async fn resize(&self, objects: &Objects, media: &Media, size: Size, name: &str) -> Result<Bytes> {
        let bench = self.bench().await?;
        // Another server may have been quicker.
        if objects.size(&media.key, name).await?.is_some() {
            return objects.whole(&media.key, name).await;
        }
        let (kind, wanted) = (media.kind, size.dimensions(media.dimensions.unwrap_or((1, 1))));
        let original = objects.whole(&media.key, media.object).await?;
        if original.len() as u64 != media.bytes {
            return Err(media.damaged());
        }
        let header = original.clone();
        let needed = bench.run(0, move || pictures::memory_needed(kind, &header, wanted)).await?;
        let make = move || {
            let pixels = giving_memory_back(|| pictures::resize(kind, &original, wanted))?;
            pictures::encode(pixels, wanted, size.format)
        };
        let made: Bytes = bench.run(needed, make).await?.into();
        drop(bench);
        objects.put(&media.key, name, made.clone()).await.map(|()| made)
    }
}

impl Bench {
    /// Runs `work` with `bytes` of the memory budget. Work that needs more than the budget gets all of it.
    /// A panic in `work` fails this request alone.
    pub async fn run<T: Send + 'static>(
        &self,
        bytes: u64,
        work: impl FnOnce() -> Result<T, Fault> + Send + 'static,
    ) -> Result<T> {
        let mebibytes = bytes.div_ceil(1 << 20).min(BUDGET_MIB.into()) as u32;
        let held =
            (self.budget.clone().acquire_many_owned(mebibytes).await.map_err(Error::internal)?, self.place.clone());
        tokio::task::spawn_blocking(move || (giving_memory_back(work), held).0)
            .await
            .map_err(Error::internal)?
            .map_err(refusal)
    }
}

/// The allocator keeps freed memory for a second, in which the next step's would come on top of it and pass the budget.
fn giving_memory_back<T>(work: impl FnOnce() -> T) -> T {
    let result = work();
    mimalloc::collect(true);
    result
}

pub fn refusal(fault: Fault) -> Error {
    match fault {
        Fault::Unsupported(Some("heif" | "heic")) => Problem::not_allowed(message!("file-is-heic")),
        Fault::Unsupported(Some(kind)) => {
            Problem::not_allowed(message!("file-kind-refused", kind = kind.to_uppercase()))
        }
        Fault::Unsupported(None) => Problem::not_allowed(message!("file-kind-unknown")),
        Fault::Damaged => Problem::invalid(message!("picture-damaged")),
        Fault::TooManyPixels => Problem::invalid(message!("picture-too-large", max = pictures::MAX_MEGAPIXELS)),
        Fault::SideTooLong => Problem::invalid(message!("picture-side-too-long", max = pictures::MAX_SIDE)),
        Fault::TooHeavy => Problem::invalid(message!("picture-too-heavy")),
    }
    .at("file")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panic_fails_one_piece_of_work_and_gives_its_room_back() {
        let workshop = Workshop::default();
        for _ in 0..=MAX_BENCHES {
            let failed = workshop.bench().await.unwrap().run::<()>(u64::MAX, || panic!("a decoder's bug")).await;
            assert_eq!(failed.unwrap_err().code(), "INTERNAL");
        }
        assert_eq!(workshop.bench().await.unwrap().run(u64::MAX, || Ok(7)).await.unwrap(), 7);
    }
}
