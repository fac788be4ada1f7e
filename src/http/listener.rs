//! Accepts connections, bounds what each may hold up, and ends them gracefully.

use std::{convert::Infallible, net::IpAddr, pin::pin, sync::Arc, time::Duration};

use axum::body::Body;
use futures_util::FutureExt;
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    net::{TcpListener, TcpStream},
    time::timeout,
};
use tokio_util::sync::CancellationToken;

use super::{REQUEST_TIME, Site};
use crate::features::App;

/// Also how long an idle connection is kept.
const HEADER_TIME: Duration = Duration::from_secs(10);
const MAX_HEADER_BYTES: usize = 64 * 1024;
const LINGER: Duration = Duration::from_secs(2);

/// Serves until `stop` is cancelled and the requests in flight are answered.
pub async fn serve(listener: TcpListener, app: Arc<App>, stop: CancellationToken) {
    let site = Site::new(app);
    let tasks = &site.web.tasks;
    while let Some(accepted) = stop.run_until_cancelled(listener.accept()).await {
        match accepted {
            Ok((stream, peer)) => drop(tasks.spawn(converse(stream, peer.ip(), site.clone(), stop.child_token()))),
            Err(cause) => {
                // Most often there is no file descriptor left, and trying again at once would spin.
                tracing::warn!(%cause, "a connection could not be accepted");
                tokio::time::sleep(Duration::from_millis(250)).await;
            }
        }
    }
    drop(listener);
    tasks.close();
    if timeout(REQUEST_TIME, tasks.wait()).await.is_err() {
        tracing::warn!(connections = tasks.len(), "stopping without waiting longer for slow clients");
    }
}

async fn converse(mut stream: TcpStream, peer: IpAddr, site: Site, stop: CancellationToken) {
    stream.set_nodelay(true).ok();
    // Drops a client that stops reading its reply.
    #[cfg(target_os = "linux")]
    socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(REQUEST_TIME)).ok();
    {
        let service = service_fn(|request: hyper::Request<_>| {
            site.clone().answer(peer, request.map(Body::new)).map(Ok::<_, Infallible>)
        });
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(HEADER_TIME)
            .max_buf_size(MAX_HEADER_BYTES)
            .serve_connection(TokioIo::new(&mut stream), service);
        let mut connection = pin!(connection);
        // A connection's error is its client's doing, and nothing to log.
        if stop.run_until_cancelled(connection.as_mut()).await.is_none() {
            connection.as_mut().graceful_shutdown();
            connection.await.ok();
        }
    }
    // Closing with unread input resets the connection, which can destroy a refusal before the client reads it.
    stop.run_until_cancelled(timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink()))).await;
}
