//! The deadline of a connection, which follows what it is doing.

use std::{
    io::{self, IoSlice},
    pin::Pin,
    sync::{Mutex, MutexGuard, PoisonError},
    task::{Context, Poll, ready},
    time::Duration,
};

use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::TcpStream,
    time::Instant,
};

use super::REQUEST_TIME;
use crate::domain::DAY;

const HEADER_TIME: Duration = Duration::from_secs(10);
/// A reply holds memory until it is read, so a client must read it at least this fast.
const MIN_BYTES_A_SECOND: u32 = 8192;

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// Nothing has arrived yet.
    New,
    ReadingHeaders,
    /// A handler is running. The request has its own time limits.
    Answering,
    Sending,
    Idle,
}

pub struct Watchdog {
    idle_time: Duration,
    state: Mutex<(Phase, Instant)>,
}

/// A stream that tells its watchdog what passes.
pub struct Watched<'a>(pub &'a mut TcpStream, pub &'a Watchdog);

impl Watchdog {
    pub fn new(idle_time: Duration) -> Self {
        Self { idle_time, state: Mutex::new((Phase::New, Instant::now() + HEADER_TIME)) }
    }

    /// The phase, and when it must end.
    pub fn state(&self) -> (Phase, Instant) {
        *self.lock()
    }

    pub fn enter(&self, phase: Phase) {
        let time = match phase {
            Phase::New | Phase::ReadingHeaders => HEADER_TIME,
            Phase::Answering => DAY,
            Phase::Sending => REQUEST_TIME,
            Phase::Idle => self.idle_time,
        };
        *self.lock() = (phase, Instant::now() + time);
    }

    fn note_write(&self, outcome: Poll<io::Result<usize>>) -> Poll<io::Result<usize>> {
        // A write while idle is the next part of a streamed reply.
        if self.state().0 == Phase::Idle {
            self.enter(Phase::Sending);
        }
        if let (Poll::Ready(Ok(bytes)), (Phase::Sending, deadline)) = (&outcome, &mut *self.lock()) {
            let earned = Duration::from_secs(*bytes as u64) / MIN_BYTES_A_SECOND;
            *deadline = (*deadline + earned).min(Instant::now() + REQUEST_TIME);
        }
        outcome
    }

    fn lock(&self) -> MutexGuard<'_, (Phase, Instant)> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl AsyncRead for Watched<'_> {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        ready!(Pin::new(&mut *self.0).poll_read(context, buffer))?;
        if buffer.filled().len() > before && matches!(self.1.state().0, Phase::New | Phase::Idle) {
            self.1.enter(Phase::ReadingHeaders);
        }
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Watched<'_> {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.1.note_write(Pin::new(&mut *self.0).poll_write(context, bytes))
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        parts: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        self.1.note_write(Pin::new(&mut *self.0).poll_write_vectored(context, parts))
    }

    /// Without this, hyper would copy each reply into a buffer of its own.
    fn is_write_vectored(&self) -> bool {
        true
    }

    /// hyper flushes once it has written all that it holds.
    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        if self.1.state().0 == Phase::Sending {
            self.1.enter(Phase::Idle);
        }
        Pin::new(&mut *self.0).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.0).poll_shutdown(context)
    }
}
