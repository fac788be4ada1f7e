//! Accepts connections, bounds what each may hold up, and ends them gracefully.

use std::{convert::Infallible, future::poll_fn, net::IpAddr, pin::pin, sync::Arc, task::Poll, time::Duration};

use axum::body::Body;
use futures_util::FutureExt;
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::{
    net::{TcpListener, TcpStream},
    time::{Instant, sleep, sleep_until, timeout},
};
use tokio_util::sync::CancellationToken;

use super::{
    REQUEST_TIME, Service,
    watchdog::{Phase, Watchdog, Watched},
};
use crate::features::App;

const MAX_HEADER_BYTES: usize = 64 * 1024;
const LINGER: Duration = Duration::from_secs(2);
/// How long a connection that is asked to end waits for a request that may be on its way.
const GRACE: Duration = Duration::from_millis(500);

/// Serves until `stop` is cancelled and the requests in flight are answered.
pub async fn serve(listener: TcpListener, app: Arc<App>, stop: CancellationToken) {
    let site = Arc::new(Service::new(app));
    let (tasks, mut give_way) = (&site.web.tasks, stop.child_token());
    while let Some(accepted) = stop.run_until_cancelled(listener.accept()).await {
        match accepted {
            Ok((stream, peer)) => drop(tasks.spawn(converse(stream, peer.ip(), site.clone(), give_way.child_token()))),
            Err(cause) if cause.kind() == std::io::ErrorKind::ConnectionAborted => {}
            Err(cause) => {
                // Most often there is no file descriptor left. Idle connections end now, and others after their reply.
                tracing::warn!(%cause, "a connection could not be accepted, so idle ones are closed");
                std::mem::replace(&mut give_way, stop.child_token()).cancel();
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
    drop(listener);
    tasks.close();
    if timeout(REQUEST_TIME, tasks.wait()).await.is_err() {
        tracing::warn!(connections = tasks.len(), "stopping without waiting longer for slow clients");
    }
}

async fn converse(mut stream: TcpStream, peer: IpAddr, site: Arc<Service>, end: CancellationToken) {
    stream.set_nodelay(true).ok();
    // Frees the kernel's own buffer for a client that stops reading.
    #[cfg(target_os = "linux")]
    socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(REQUEST_TIME)).ok();

    if answer_requests(&mut stream, peer, &site, &end).await {
        // Closing with unread input resets the connection, which can destroy a refusal before the client reads it.
        end.run_until_cancelled(timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink()))).await;
    }
}

/// Returns whether the connection ended in time. A connection error is the client's doing, and is not logged.
async fn answer_requests(stream: &mut TcpStream, peer: IpAddr, site: &Service, end: &CancellationToken) -> bool {
    let watchdog = &Watchdog::new(Duration::from_secs(site.web.app.config.idle_seconds.into()));
    let service = service_fn(|request: hyper::Request<_>| {
        watchdog.enter(Phase::Answering);
        site.answer(peer, request.map(Body::new)).map(|response| {
            watchdog.enter(Phase::Sending);
            Ok::<_, Infallible>(response)
        })
    });
    let io = TokioIo::new(Watched(stream, watchdog));
    let connection = http1::Builder::new().max_buf_size(MAX_HEADER_BYTES).serve_connection(io, service);
    let (mut connection, mut asked_to_end) = (pin!(connection), pin!(end.cancelled()));
    let (mut alarm, mut grace_ends, mut is_closing) = (pin!(sleep_until(watchdog.state().1)), None, false);

    poll_fn(|context| {
        loop {
            if connection.as_mut().poll(context).is_ready() {
                return Poll::Ready(true);
            }
            if grace_ends.is_none() && asked_to_end.as_mut().poll(context).is_ready() {
                grace_ends = Some(Instant::now() + GRACE);
            }
            let (phase, mut deadline) = watchdog.state();
            let awaits_request = matches!(phase, Phase::New | Phase::ReadingHeaders);
            if let Some(grace_ends) = grace_ends.filter(|_| awaits_request) {
                deadline = deadline.min(grace_ends);
            }
            // Most requests only move the deadline on, and leave the timer alone.
            if deadline < alarm.deadline() || deadline > alarm.deadline() && alarm.is_elapsed() {
                alarm.as_mut().reset(deadline);
            }
            let is_late = alarm.as_mut().poll(context).is_ready();
            if is_late && deadline > alarm.deadline() {
                continue;
            }
            // A streamed reply may only seem idle, so the shutdown is graceful and lets it finish.
            if !is_closing && (is_late && phase == Phase::Idle || grace_ends.is_some() && !awaits_request) {
                connection.as_mut().graceful_shutdown();
                is_closing = true;
                if phase == Phase::Idle {
                    watchdog.enter(Phase::Sending);
                }
                continue;
            }
            return if is_late { Poll::Ready(false) } else { Poll::Pending };
        }
    })
    .await
}
