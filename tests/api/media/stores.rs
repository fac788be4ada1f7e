//! The same promises on a folder and on an S3, with two servers on each.

use std::{
    fs,
    io::{Read, Write},
    net::TcpStream,
    process::Command,
    sync::Mutex,
    time::Duration,
};

use reqwest::Method;

use super::{delete, pdf, png, read, stored};
use crate::support::*;

pub struct Store {
    settings: Vec<(&'static str, String)>,
    s3: Option<Neighbour>,
    folder: tempfile::TempDir,
}

impl Store {
    pub fn folder() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { settings: vec![("PERENE_MEDIA_STORE", folder.path().display().to_string())], s3: None, folder }
    }

    pub fn s3() -> Self {
        let s3 =
            Neighbour::start("exec moto_server -p $(cat config) >/dev/null 2>&1", |address| address.port().to_string());
        assert_eq!(s3.client.send(Method::PUT, "/bucket", "").status, 200);
        let fixed = [
            ("PERENE_MEDIA_STORE", "s3://bucket/site"),
            ("AWS_ALLOW_HTTP", "true"),
            ("AWS_ACCESS_KEY_ID", "a"),
            ("AWS_SECRET_ACCESS_KEY", "b"),
        ];
        let mut settings = fixed.map(|(name, value)| (name, value.to_owned())).to_vec();
        settings.push(("AWS_ENDPOINT", format!("http://{}", s3.client.address)));
        Self { settings, s3: Some(s3), ..Self::folder() }
    }

    pub fn command(&self, database: &Database) -> Command {
        let mut command = perene(database);
        command.envs(self.settings.clone());
        command
    }

    pub fn serve(&self, database: &Database) -> Process {
        Process::run(database, &mut self.command(database))
    }

    /// Originals and sizes, without the object that names the owner.
    pub fn objects(&self) -> usize {
        match &self.s3 {
            Some(s3) => {
                let list = s3.client.get("/bucket?list-type=2").body;
                list.matches("<Key>site/").count() - list.matches("<Key>site/owner<").count()
            }
            None => walkdir::WalkDir::new(&self.folder)
                .min_depth(2)
                .into_iter()
                .flatten()
                .filter(|one| one.file_type().is_file())
                .count(),
        }
    }
}

macro_rules! on_both {
    ($($test:ident),+) => {$(
        mod $test {
            #[test]
            fn on_a_folder() {
                super::$test($crate::media::stores::Store::folder);
            }

            #[test]
            #[ignore = "needs moto_server"]
            fn on_s3() {
                super::$test($crate::media::stores::Store::s3);
            }
        }
    )+};
}
pub(super) use on_both;

on_both!(two_servers_share_files_and_sizes, a_kill_loses_no_acknowledged_file, a_backup_brings_the_originals_back);

fn two_servers_share_files_and_sizes(store: fn() -> Store) {
    let (store, database) = (store(), Database::new());
    let servers = [store.serve(&database), store.serve(&database)];
    let (admins, long) = (servers.each_ref().map(Process::admin), pdf(12 << 20));
    let files = together(0..6, |at| stored(&admins[at % 2], "a.png", &png(900)));
    assert!(files.iter().all(|file| file["id"] == files[0]["id"]) && store.objects() == 1);
    let url = &read(&admins[0], &files[0], "url(width: 300)")["url"];
    let sizes = together(0..16, |at| admins[at % 2].fetch(url));
    assert!(sizes.iter().all(|one| one.status == 200 && one.bytes == sizes[0].bytes) && store.objects() == 2);

    for (bytes, other) in [(&long, &servers[1].anyone), (&pdf(300), &servers[0].anyone)] {
        let url = &stored(&admins[0], "a.pdf", bytes)["url"];
        let (whole, part) = (other.fetch(url), |range| other.with("range", range).fetch(url));
        assert!(whole.bytes == *bytes && whole.header("cache-control") == "public, max-age=31536000, immutable");
        assert_eq!(other.with("if-none-match", &whole.header("etag")).fetch(url).status, 304);
        assert_eq!(
            (part("bytes=10-19").bytes, part("bytes=-3").bytes),
            (bytes[10..20].into(), bytes[bytes.len() - 3..].into())
        );
        assert_eq!(
            ["bytes=0-99999999", "bytes=99999999-", "bytes=0-1,5-6", "pages=1"].map(|range| part(range).status),
            [206, 416, 200, 200]
        );
        assert_eq!(other.with("range", "bytes=0-1").with("if-range", "\"old\"").fetch(url).status, 200);
    }
    assert_eq!((delete(&admins[0], &files[0]), store.objects()), ("ok".into(), 2));
    eventually(|| admins[1].fetch(url).status, 410);
}

fn a_kill_loses_no_acknowledged_file(store: fn() -> Store) {
    let (store, database, acknowledged) = (store(), Database::new(), Mutex::new(Vec::new()));
    for round in 1..=3 {
        let server = store.serve(&database);
        let admin = server.admin();
        together(0..5, |thread| {
            if thread == 0 {
                eventually(|| acknowledged.lock().unwrap().len() >= 5 * round, true);
                return server.signal("KILL");
            }
            for bytes in std::iter::repeat_with(|| pdf(100_000)) {
                let Ok(reply) = admin.try_send(Method::POST, "/media", bytes.clone()) else { return };
                acknowledged.lock().unwrap().push((reply.json()["url"].clone(), bytes));
            }
        });
    }
    database.execute("UPDATE media_strays SET noted_at = 0");
    let server = store.serve(&database);
    eventually(|| database.count("media_strays"), 0);
    assert!(acknowledged.lock().unwrap().iter().all(|(url, bytes)| server.anyone.fetch(url).bytes == *bytes));
    let keys = database.column("SELECT key FROM media");
    assert!(keys.iter().all(|key| server.anyone.get(&format!("/media/{key}/file.pdf")).status == 200));
    assert_eq!(store.objects(), keys.len());
}

fn a_backup_brings_the_originals_back(store: fn() -> Store) {
    let ((source, from), (target, to)) = ((store(), Database::new()), (store(), Database::sqlite()));
    let admin_of = source.serve(&from);
    let files = [pdf(6 << 20), png(900)].map(|bytes| (stored(&admin_of.admin(), "a", &bytes), bytes));
    let [whole, bare, cut] = ["whole", "bare", "cut"].map(|name| from.folder.path().join(name));
    succeeds(source.command(&from).arg("backup").arg(&whole).output().unwrap());
    succeeds(source.command(&from).args(["backup", "--without-media"]).arg(&bare).output().unwrap());
    assert!(fs::metadata(bare).unwrap().len() < 100_000);

    let bytes = fs::read(&whole).unwrap();
    fs::write(&cut, &bytes[..bytes.len() - 20]).unwrap();
    fails(target.command(&to).arg("restore").arg(&cut).output().unwrap());
    fails(source.command(&to).arg("restore").arg(&cut).output().unwrap());
    assert_eq!([source.objects(), target.objects()], [2, 0]);
    assert!(succeeds(target.command(&to).arg("restore").arg(&whole).output().unwrap()).contains("and 2 files"));
    let server = target.serve(&to);
    assert!(files.iter().all(|(file, bytes)| server.anyone.fetch(&file["url"]).bytes == *bytes));
}

#[test]
fn a_store_that_is_down_or_full_or_a_client_that_leaves_fails_one_upload() {
    let database = Database::new();
    let mut away = perene(&database);
    away.envs([
        ("PERENE_MEDIA_STORE", "s3://bucket"),
        ("AWS_ALLOW_HTTP", "true"),
        ("AWS_ACCESS_KEY_ID", "a"),
        ("AWS_SECRET_ACCESS_KEY", "b"),
    ]);
    away.env("AWS_ENDPOINT", format!("http://{}", free_address()));
    for (mut command, cause) in
        [(away, "media store is not answering"), (limited(&database, "trap '' XFSZ; ulimit -f 8192"), "disk is full")]
    {
        let server = Process::run(&database, &mut command);
        let admin = server.admin();
        let mut stream = TcpStream::connect_timeout(&admin.address, Duration::from_secs(9)).unwrap();
        write!(
            stream,
            "POST /media HTTP/1.1\r\nHost: a\r\nAuthorization: {}\r\nContent-Length: 99\r\n\r\n%PDF-1.4",
            admin.headers[0].1
        )
        .unwrap();
        drop(stream);
        let reply = admin.upload("a.pdf", &pdf((4 << 20) + 5000));
        assert!(reply.status == 503 && reply.body.contains(cause), "{}", reply.body);
        assert_eq!(server.anyone.article(&admin.live(cause))["title"], cause);
    }
    assert_eq!(database.count("media"), 0);
}

#[test]
fn only_sqlite_has_a_store_by_default() {
    let database = Database::new();
    let reply =
        Process::run(&database, perene(&database).env_remove("PERENE_MEDIA_STORE")).admin().upload("a.png", &png(9));
    let (is_refused, has_folder) =
        (reply.body.contains("PERENE_MEDIA_STORE"), database.folder.path().join("media").exists());
    assert_eq!((is_refused, has_folder), (database.is_postgres(), !database.is_postgres()));
}

#[test]
#[ignore = "needs moto_server"]
fn a_download_from_s3_lasts_as_long_as_its_reader_reads() {
    let (store, database, film) = (Store::s3(), Database::new(), pdf(45 << 20));
    let url = text(&stored(&store.serve(&database).admin(), "a.pdf", &film)["url"]);
    let server = Process::run(&database, store.command(&database).env("AWS_TIMEOUT", "2s"));
    let mut stream = TcpStream::connect(server.anyone.address).unwrap();
    write!(stream, "GET {} HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n", &url[url.find("/media/").unwrap()..])
        .unwrap();
    let mut reply = vec![0; 1 << 20];
    stream.read_exact(&mut reply).unwrap();
    // The request to S3 runs out meanwhile.
    std::thread::sleep(Duration::from_secs(3));
    stream.read_to_end(&mut reply).unwrap();
    assert!(reply.ends_with(&film), "{} bytes: {}", reply.len(), server.log());
}

#[test]
#[ignore = "needs moto_server and nginx"]
fn s3_needs_no_right_to_list() {
    let (store, database) = (Store::s3(), Database::new());
    // As S3 does without s3:ListBucket, it answers 403 to a listing, and for an object that is absent.
    let rules = format!(
        "if ($arg_prefix) {{ return 403; }} location @hidden {{ return 403; }}
         location / {{ proxy_pass http://{}; proxy_intercept_errors on; error_page 404 = @hidden; }}",
        store.s3.as_ref().unwrap().client.address
    );
    let strict = Neighbour::nginx("", &rules);
    let endpoint = format!("http://{}", strict.client.address);
    let server = Process::run(&database, store.command(&database).env("AWS_ENDPOINT", endpoint));
    let (admin, file) = (server.admin(), stored(&server.admin(), "a.png", &png(900)));
    assert_eq!((admin.fetch(&read(&admin, &file, "url(width: 300)")["url"]).status, store.objects()), (200, 2));
    assert_eq!((delete(&admin, &file), store.objects()), ("ok".into(), 0));
}

#[test]
fn a_server_whose_folder_takes_no_file_is_not_ready() {
    let database = Database::new();
    let server = Process::start(&database);
    assert_eq!(server.anyone.get("/readyz").status, 200);
    let folder = database.folder.path().join("media");
    fs::remove_dir_all(&folder).and_then(|()| fs::write(&folder, "")).unwrap();
    eventually(|| server.anyone.get("/readyz").status, 503);
    fs::remove_file(&folder).unwrap();
    eventually(|| server.anyone.get("/readyz").status, 200);
}
