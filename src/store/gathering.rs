//! Look-ups that different requests make at the same moment share one statement.
//!
//! A statement starts after all of its askers have asked, so none gets an older answer than it would alone.

use std::sync::{
    Mutex, MutexGuard, PoisonError,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use tokio::sync::oneshot;

use crate::domain::Result;

/// The look-ups that wait for a statement. Only those of the same `Shape` share one.
pub struct Gathering<Shape, Row> {
    waiting: Mutex<Vec<Asker<Shape, Row>>>,
    tickets: AtomicU64,
}

struct Asker<Shape, Row> {
    ticket: u64,
    shape: Shape,
    key: String,
    answer: oneshot::Sender<Result<Option<Row>>>,
}

impl<Shape: Clone + PartialEq, Row: Clone> Gathering<Shape, Row> {
    pub const MOST: usize = 16;

    pub fn new() -> Self {
        Self { waiting: Mutex::default(), tickets: AtomicU64::new(0) }
    }

    /// Finds the row that has `key`. `read` fetches the rows of several keys, at most [`Self::MOST`].
    /// Others may wait for this request, so it must have nothing else to do meanwhile.
    pub async fn find<F>(
        &self,
        shape: Shape,
        key: &str,
        key_of: fn(&Row) -> &str,
        read: impl Fn(Vec<String>) -> F,
    ) -> Result<Option<Row>>
    where
        F: Future<Output = Result<Vec<Row>>>,
    {
        loop {
            let (ticket, (answer, answered)) = (self.tickets.fetch_add(1, Relaxed), oneshot::channel());
            self.waiting().push(Asker { ticket, shape: shape.clone(), key: key.into(), answer });
            // A yield is enough: the runtime comes back as soon as the requests that have arrived have had their turn.
            tokio::task::yield_now().await;
            if let Some(askers) = self.take(ticket) {
                let rows = Box::pin(read(askers.iter().map(|asker| asker.key.clone()).collect())).await;
                hand_out(askers, rows, key_of);
            }
            // No answer means that the request which was reading for this one has gone, so the loop asks again.
            if let Ok(row) = answered.await {
                return row;
            }
        }
    }

    /// Takes this asker and others of its shape off the queue. `None` where another request has taken it already.
    fn take(&self, ticket: u64) -> Option<Vec<Asker<Shape, Row>>> {
        let mut waiting = self.waiting();
        waiting.retain(|asker| !asker.answer.is_closed());
        let own = waiting.extract_if(.., |asker| asker.ticket == ticket).next()?;
        let mut askers: Vec<_> =
            waiting.extract_if(.., |other| other.shape == own.shape).take(Self::MOST - 1).collect();
        askers.push(own);
        Some(askers)
    }

    fn waiting(&self) -> MutexGuard<'_, Vec<Asker<Shape, Row>>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn hand_out<Shape, Row: Clone>(
    mut askers: Vec<Asker<Shape, Row>>,
    mut rows: Result<Vec<Row>>,
    key_of: fn(&Row) -> &str,
) {
    while let Some(Asker { key, answer, .. }) = askers.pop() {
        let is_last = askers.iter().all(|other| other.key != key);
        let own = rows.as_mut().map_err(|error| error.clone()).map(|rows| {
            let at = rows.iter().position(|row| key_of(row) == key)?;
            Some(if is_last { rows.swap_remove(at) } else { rows[at].clone() })
        });
        answer.send(own).ok();
    }
}

#[cfg(test)]
mod tests {
    use std::{cell::RefCell, future::pending};

    use futures_util::{FutureExt, future::join_all};

    use super::*;
    use crate::domain::Error;

    type Words = Gathering<bool, String>;

    #[tokio::test]
    async fn each_gets_its_own_row_from_few_reads_of_its_own_shape() {
        let (words, reads) = (&Words::new(), &RefCell::new(Vec::new()));
        let ask = |(shape, key): (bool, String)| async move {
            let read = |keys: Vec<String>| async move {
                reads.borrow_mut().push((shape, keys.len()));
                if shape {
                    Err(Error::NotFound("shape"))
                } else {
                    Ok(keys.into_iter().filter(|key| key != "3").collect())
                }
            };
            words.find(shape, &key, String::as_str, read).await.ok()
        };
        let keys = || (0..20).map(|number| (number % 10).to_string());
        let found = join_all(keys().map(|key| (false, key)).chain([(true, "1".into())]).map(ask)).await;
        assert_eq!(found, Vec::from_iter(keys().map(|key| Some((key != "3").then_some(key))).chain([None])));
        assert_eq!(*reads.borrow(), [(false, 16), (false, 4), (true, 1)]);
    }

    #[tokio::test]
    async fn a_request_that_goes_leaves_those_that_it_took_along_to_ask_again() {
        let words = Words::new();
        let mut going = Box::pin(words.find(false, "a", String::as_str, |_| pending()));
        let mut staying = Box::pin(words.find(false, "b", String::as_str, |keys| async { Ok(keys) }));
        for _ in 0..2 {
            assert!(going.as_mut().now_or_never().is_none() && staying.as_mut().now_or_never().is_none());
        }
        drop(going);
        assert_eq!(staying.await.unwrap().unwrap(), "b");
    }
}
