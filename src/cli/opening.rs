//! How far a command may change the database that it opens.

use anyhow::{bail, ensure};

use crate::{config::Config, domain::Clock, features::App, store::sqlite_file};

const EMPTY: &str = "The database is empty. Check DATABASE_URL, which by default is perene.db in the current folder";
const BEHIND: &str = "The database is from an earlier release, and a command that only reads does not upgrade it. \
                      Back it up with `perene backup FILE`, and then start `perene serve` once";

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// Makes the database, or upgrades it.
    Create,
    /// Upgrades a database that holds data.
    Write,
    /// Makes the tables of an empty database, and upgrades no other.
    DryRun,
    /// Needs data, in the tables of the current release.
    Read,
    /// Needs data, in the tables of any release.
    Backup,
}

pub async fn with_app<T>(
    config: Config,
    access: Access,
    work: impl AsyncFnOnce(&App) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    // A command run in the wrong folder must not create an empty database there.
    ensure!(!access.needs_data() || sqlite_file(config.database_url.expose()).is_none_or(|file| file.exists()), EMPTY);
    let mut app = App::connect(config, Clock::default()).await?;
    let outcome = match prepare(&mut app, access).await {
        Ok(()) => work(&app).await,
        Err(error) => Err(error),
    };
    app.close().await;
    outcome
}

impl Access {
    fn needs_data(self) -> bool {
        matches!(self, Self::Write | Self::Read | Self::Backup)
    }
}

async fn prepare(app: &mut App, access: Access) -> anyhow::Result<()> {
    match (access, app.holds_data().await?) {
        (_, false) if access.needs_data() => bail!(EMPTY),
        (Access::Backup, _) => Ok(()),
        (Access::Read | Access::DryRun, true) if !app.is_up_to_date().await? => bail!(BEHIND),
        _ => {
            app.upgrade().await?;
            Ok(app.recall_address_settings().await?)
        }
    }
}
