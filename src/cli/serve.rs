//! `perene serve`.

use std::io::Write;

use crate::{
    config::Config,
    domain::Clock,
    features::{
        App,
        accounts::{self, FirstAdmin},
        demo, media,
    },
    server::{self, Server},
};

#[derive(clap::Args, Default)]
pub struct Options {
    /// Fill an empty database with examples, and an editor and a translator whose password is public
    #[arg(long)]
    demo: bool,
}

pub async fn run(config: Config, options: Options) -> anyhow::Result<()> {
    let stop_signal = stop_signal()?;
    let (server, banner) = start(config, options, Clock::default()).await?;
    // A closed standard output is no reason to stop serving.
    writeln!(std::io::stdout(), "{banner}").ok();
    tracing::info!(address = %server.address(), "serving");
    stop_signal.await;
    tracing::info!("stopping");
    server.stop().await;
    Ok(())
}

/// Returns the server and its banner.
pub async fn start(config: Config, options: Options, clock: Clock) -> anyhow::Result<(Server, String)> {
    if let Some(folder) = config.graphiql_assets.as_ref().filter(|folder| !folder.join("graphiql").is_dir()) {
        anyhow::bail!(
            "PERENE_GRAPHIQL_ASSETS must name a node_modules folder with graphiql in it, not {}",
            folder.display()
        );
    }
    let (listener, app) = server::bind(config, clock).await?;
    ensure_first_admin(&app).await?;
    media::ownership::claim_at_start(&app).await;
    let has_demo = options.demo && demo::fill(&app).await?;
    let local = format!("http://{}", app.config.listen);
    let mut lines = vec![
        format!("Perene {} is listening on {local}", env!("CARGO_PKG_VERSION")),
        format!("  GraphQL and GraphiQL  {local}/graphql"),
        format!("  Console               {local}/admin"),
        format!("  Short links           {}", app.addresses.short_link("", "CODE")),
    ];
    if has_demo {
        lines.push(format!("  Demo editor           {}, password \"{}\"", demo::EMAIL, demo::PASSWORD));
        lines.push(format!("  Demo translator       {}, the same password", demo::TRANSLATOR_EMAIL));
        lines.push("That password is public: keep this database off the internet.".into());
    } else if options.demo {
        lines.push("The database is not empty, so the demo was not added.".into());
    }
    Ok((Server::run(listener, app).await?, lines.join("\n")))
}

/// A generated password goes to standard output, at once and only once, and never to the log.
pub async fn ensure_first_admin(app: &App) -> anyhow::Result<()> {
    if let Some(FirstAdmin { email, generated_password: Some(password) }) = accounts::create_first_admin(app).await? {
        println!("Made the first admin. Note the password, which is shown only now.");
        println!("  {email}, password \"{password}\"");
    }
    Ok(())
}

/// Listens from the moment of the call, so that no signal is missed while the server starts.
#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { tokio::signal::ctrl_c().await.unwrap_or_default() })
}
