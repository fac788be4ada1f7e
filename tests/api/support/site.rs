//! A server in this process, on a clock that the test can move.

use std::{process::Output, sync::Arc};

use perene::{Clock, Server};

use super::{ADMIN, Client, Database, PASSWORD, RUNTIME, Value, json, perene, text};

const DEFAULTS: &[&str] = &[
    "--listen=127.0.0.1:0",
    "--public-url=https://lk.example.com",
    "--article-url=https://www.example.com/{locale}/{slug}",
    "--rate-limit=0",
    "--articles-per-hour=0",
    "--links-per-hour=0",
];

pub struct Site {
    pub admin: Client,
    pub anyone: Client,
    pub clock: Clock,
    server: Option<Server>,
    pub database: Arc<Database>,
}

impl Site {
    pub fn new() -> Self {
        Self::with(&[])
    }

    /// Each flag is `--name=value`.
    pub fn with(flags: &[&str]) -> Self {
        Self::on(Arc::new(Database::new()), Clock::default(), flags)
    }

    pub fn on(database: Arc<Database>, clock: Clock, flags: &[&str]) -> Self {
        let own = [format!("--database-url={}", database.url), format!("--admin-password={PASSWORD}")];
        let store = format!("--media-store={}/media", database.folder.path().display());
        let name = |flag: &str| flag.split('=').next().unwrap().to_owned();
        let defaults = DEFAULTS
            .iter()
            .copied()
            .chain([store.as_str()])
            .filter(|default| flags.iter().all(|flag| name(flag) != name(default)));
        let flags: Vec<_> = defaults.chain(own.iter().map(String::as_str)).chain(flags.iter().copied()).collect();
        let server = RUNTIME.block_on(perene::start(&flags, clock.clone())).unwrap();
        let anyone = Client::new(server.address());
        Self { admin: anyone.sign_in(ADMIN, PASSWORD), anyone, clock, server: Some(server), database }
    }

    /// Stops the server, runs `meanwhile`, and starts another on the same database and clock.
    pub fn restart(self, flags: &[&str], meanwhile: impl FnOnce(&Clock)) -> Self {
        let (database, clock) = (self.database.clone(), self.clock.clone());
        drop(self);
        meanwhile(&clock);
        Self::on(database, clock, flags)
    }

    /// A new account with this role, signed in.
    pub fn account(&self, role: &str) -> Client {
        self.account_with(role, json!({}))
    }

    pub fn account_with(&self, role: &str, mut input: Value) -> Client {
        let email = format!("{}-{:08x}@example.com", role.to_lowercase(), rand::random::<u32>());
        for (name, value) in [("email", &*email), ("name", role), ("password", PASSWORD), ("role", role)] {
            input[name] = value.into();
        }
        self.admin.mutate("createAccount", json!({ "input": input }), "id").unwrap();
        self.anyone.sign_in(&email, PASSWORD)
    }

    /// Runs the binary on this site's database.
    pub fn command(&self, words: &[&str]) -> Output {
        perene(&self.database).args(words).output().unwrap()
    }

    /// How many SQL statements `work` takes.
    pub fn statements(&self, work: impl FnOnce()) -> u64 {
        let read = || self.metric("perene_sql_statements_total");
        let (first, second) = (read(), read());
        work();
        // Reading the metric takes statements itself.
        (read() - second).saturating_sub(second - first)
    }

    pub fn metric(&self, name: &str) -> u64 {
        let metrics = self.admin.get("/metrics").body;
        let value = metrics.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
        value.unwrap_or_else(|| panic!("no {name} in {metrics}")).parse().unwrap()
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        RUNTIME.block_on(self.server.take().unwrap().stop());
    }
}

impl Client {
    pub fn sign_in(&self, email: &str, password: &str) -> Self {
        let session =
            self.mutate("signIn", json!({ "email": email, "password": password }), "token account { id }").unwrap();
        Self { id: text(&session["account"]["id"]), email: email.into(), ..self.with_token(&text(&session["token"])) }
    }
}
