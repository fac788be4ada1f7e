//! Wires the parts together, and takes them down in the right order.

use std::{net::SocketAddr, sync::Arc};

use anyhow::Context;
use tokio::{net::TcpListener, task::JoinHandle};
use tokio_util::sync::CancellationToken;

use crate::{config::Config, domain::Clock, features::App, http, jobs::Jobs};

/// A running server.
pub struct Server {
    app: Arc<App>,
    stop: CancellationToken,
    serving: JoinHandle<()>,
    jobs: Jobs,
}

/// Binds first, so that a port of 0 is known before any address is built from it.
/// Connections wait in the backlog until [`Server::run`].
pub(crate) async fn bind(mut config: Config, clock: Clock) -> anyhow::Result<(TcpListener, App)> {
    let listener = TcpListener::bind(config.listen)
        .await
        .with_context(|| format!("{} cannot be bound; choose another address with PERENE_LISTEN", config.listen))?;
    config.listen = listener.local_addr()?;
    Ok((listener, App::open(config, clock).await?))
}

impl Server {
    pub(crate) async fn run(listener: TcpListener, app: App) -> anyhow::Result<Self> {
        let (app, stop) = (Arc::new(app), CancellationToken::new());
        let jobs = Jobs::start(app.clone()).await?;
        let serving = tokio::spawn(http::serve(listener, app.clone(), stop.clone()));
        Ok(Self { app, stop, serving, jobs })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.app.config.listen
    }

    /// Answers the requests in flight, writes the clicks that they counted, and closes the database.
    pub async fn stop(self) {
        self.stop.cancel();
        self.serving.await.ok();
        self.jobs.stop().await;
        self.app.close().await;
    }
}
