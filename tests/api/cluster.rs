//! Tests that stop PostgreSQL, and so run a cluster of their own.
#![cfg(unix)]

use std::{
    process::Command,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    thread,
};

use tempfile::TempDir;

use crate::support::*;

struct Cluster {
    folder: TempDir,
    port: u16,
}

impl Cluster {
    fn new() -> Self {
        let cluster = Self { folder: TempDir::new().unwrap(), port: free_address().port() };
        cluster.shell(&format!("initdb -D data -U postgres -A trust -E UTF8 --no-sync && cd data && {CERTIFICATES}"));
        cluster.start();
        cluster
    }

    fn start(&self) {
        self.shell(&format!("pg_ctl -D data -l log -w -o '-h 127.0.0.1 -p {} -k \"\" -c ssl=on' start", self.port));
    }

    /// PostgreSQL refuses to run as root.
    fn shell(&self, script: &str) {
        let wrapper = r#"export PATH="$TEST_POSTGRES_BIN:$PATH"
            if [ "$(id -u)" = 0 ]; then chown postgres . && exec runuser -u postgres -- sh -c "$0"; else exec sh -c "$0"; fi"#;
        succeeds(Command::new("sh").args(["-c", wrapper, script]).current_dir(&self.folder).output().unwrap());
    }

    fn sql(&self, statement: &str) {
        self.shell(&format!("psql -h 127.0.0.1 -p {} -U postgres -v ON_ERROR_STOP=1 -c \"{statement}\"", self.port));
    }

    fn serve(&self, scratch: &Database, mode: &str) -> Command {
        let mut command = perene(scratch);
        command.env("DATABASE_URL", format!("postgres://postgres@127.0.0.1:{}/postgres?sslmode={mode}", self.port));
        command
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.shell("pg_ctl -D data -m immediate stop || true");
    }
}

#[test]
#[ignore = "needs PostgreSQL's programs in TEST_POSTGRES_BIN"]
fn the_server_outlives_postgres_being_stopped_or_frozen_under_load() {
    let (cluster, scratch) = (Cluster::new(), Database::sqlite());
    let server = Process::run(&scratch, &mut cluster.serve(&scratch, "disable"));
    let (admin, anyone) = (server.admin(), &server.anyone);
    let (code, _) = (admin.shorten("https://example.com/"), admin.live("Stored"));
    // A child may end by itself before its signal arrives.
    let signal_all = |name| {
        format!(
            "m=$(head -1 data/postmaster.pid); kill -{name} $m; kill -{name} $(cat /proc/$m/task/$m/children) || true"
        )
    };
    let outages: [(String, &dyn Fn()); 2] = [
        ("pg_ctl -D data -m fast stop".into(), &|| cluster.start()),
        (signal_all("STOP"), &|| cluster.shell(&signal_all("CONT"))),
    ];
    let redirects = AtomicUsize::new(0);
    for (begin, end) in outages {
        let (done, before) = (AtomicBool::new(false), redirects.load(Relaxed));
        let during = thread::scope(|scope| {
            let _done = Raise(&done);
            scope.spawn(|| {
                while !done.load(Relaxed) {
                    match anyone.get(&format!("/{code}")).status {
                        302 => drop(redirects.fetch_add(1, Relaxed)),
                        status => assert_eq!(status, 503),
                    }
                }
            });
            eventually(|| redirects.load(Relaxed) > before + 20, true);

            cluster.shell(&begin);
            let ready = anyone.get("/readyz").status;
            let read = admin.query("articleBySlug", json!({ "slug": "stored" }), "status").code();
            let during = (ready, anyone.get("/healthz").status, read, admin.create(json!({ "title": "Lost" })).code());
            end();

            during
        });
        assert_eq!(during, (503, 200, "UNAVAILABLE".into(), "UNAVAILABLE".into()));
        eventually(|| admin.create(json!({ "title": "Back" })).code(), "ok");
        eventually(
            || admin.query("shortLink", json!({ "code": code }), "clicks"),
            Ok(json!({ "clicks": redirects.load(Relaxed) })),
        );
    }
}

#[test]
#[ignore = "needs PostgreSQL's programs in TEST_POSTGRES_BIN"]
fn a_click_counts_once_where_its_commit_outlasts_the_servers_patience() {
    let (cluster, scratch) = (Cluster::new(), Database::sqlite());
    let server = Process::run(&scratch, &mut cluster.serve(&scratch, "disable"));
    let admin = server.admin();
    let code = admin.shorten("https://example.com/");
    let slow_commit = "CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(5); RETURN NULL; END';
        CREATE CONSTRAINT TRIGGER dawdle AFTER INSERT ON link_days INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION dawdle()";
    cluster.sql(slow_commit);
    server.anyone.visit(&code);
    eventually(|| admin.get("/metrics").body.contains("perene_unwritten_clicks 0"), true);
    assert!(server.log().contains("writing clicks"), "{}", server.log());
    assert_eq!(admin.link(&code)["clicks"], 1);
}

#[test]
#[ignore = "needs PostgreSQL's programs in TEST_POSTGRES_BIN"]
fn connections_use_tls_and_a_certificate_is_checked_when_asked() {
    let (cluster, scratch) = (Cluster::new(), Database::sqlite());
    cluster.shell("echo 'hostssl all all 127.0.0.1/32 trust' > data/pg_hba.conf && pg_ctl -D data reload");
    Process::run(&scratch, &mut cluster.serve(&scratch, "require")).admin().draft("Encrypted");
    assert!(fails(cluster.serve(&scratch, "disable").output().unwrap()).contains("no encryption"));
    assert!(fails(cluster.serve(&scratch, "verify-full").output().unwrap()).contains("certificate"));

    let authority = |name| cluster.folder.path().join(format!("data/{name}.crt")).display().to_string();
    let trusting = |name| cluster.serve(&scratch, &format!("require&sslrootcert={}", authority(name)));
    assert!(fails(trusting("other").output().unwrap()).contains("certificate"));
    Process::run(&scratch, &mut trusting("authority"));
    Process::run(&scratch, cluster.serve(&scratch, "verify-ca").env("SSL_CERT_FILE", authority("authority")));

    let by_system = |name| {
        let mut command = cluster.serve(&scratch, "verify-full&sslrootcert=system&host=localhost");
        command.env("SSL_CERT_FILE", authority(name));
        command
    };
    assert!(fails(by_system("other").output().unwrap()).contains("certificate"));
    Process::run(&scratch, &mut by_system("authority"));
}

#[test]
#[ignore = "needs PostgreSQL's programs in TEST_POSTGRES_BIN"]
fn a_databases_own_isolation_level_changes_nothing_and_its_encoding_must_hold_every_language() {
    let (cluster, scratch) = (Cluster::new(), Database::sqlite());
    cluster.sql("ALTER DATABASE postgres SET default_transaction_isolation = 'serializable'");
    let server = Process::run(&scratch, &mut cluster.serve(&scratch, "disable"));
    let admin = server.admin();
    together(0..20, |_| admin.live("Same"));

    let in_encoding = |encoding: &str| {
        cluster.sql(&format!("CREATE DATABASE {encoding} ENCODING '{encoding}' LOCALE 'C' TEMPLATE template0"));
        cluster.serve(&scratch, &format!("disable&dbname={encoding}"))
    };
    assert!(fails(in_encoding("latin1").output().unwrap()).contains("is in LATIN1"));
    let bytes = Process::run(&scratch, &mut in_encoding("sql_ascii"));
    assert_eq!(bytes.admin().translate(&bytes.admin().live("Tokyo"), "ja", "東京"), "東京");
}

#[test]
#[ignore = "needs pgbouncer, and PostgreSQL's programs in TEST_POSTGRES_BIN"]
fn a_stock_pgbouncer_serves_in_session_mode() {
    let (cluster, scratch) = (Cluster::new(), Database::sqlite());
    let script =
        r#"echo '"postgres" ""' > users; [ "$(id -u)" = 0 ] && set -- -u postgres; exec pgbouncer -q "$@" config"#;
    let bouncer = Neighbour::start(script, |address| {
        format!(
            "[databases]\npostgres = host=127.0.0.1 port={}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {}\n\
             unix_socket_dir =\nauth_type = trust\nauth_file = users\n",
            cluster.port,
            address.port()
        )
    });
    let url = format!("postgres://postgres@{}/postgres", bouncer.client.address);
    let server = Process::run(&scratch, perene(&scratch).env("DATABASE_URL", url));
    let admin = server.admin();
    together(0..20, |n| assert_eq!(admin.article(&admin.live(&format!("Pooled {n}")))["slug"], format!("pooled-{n}")));
}
