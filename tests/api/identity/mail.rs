//! Invitations and resets, through a real mail server.

use std::fs;

use super::reset;
use crate::{
    console::{Page, sign_in_at},
    support::*,
};

/// Two servers of one site, and their mail server.
struct Post {
    servers: [Process; 2],
    database: Database,
    _mail_server: Neighbour,
}

impl Post {
    fn new() -> Self {
        let database = Database::new();
        let folder = database.folder.path().display();
        let program = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/api/identity/mail_server.py");
        let script = format!("{CERTIFICATES} && cp authority.crt {folder} && exec python3 {program} {folder}/mails");
        let mail_server = Neighbour::start(&script, |address| address.port().to_string());
        let mut command = perene(&database);
        command.env("PERENE_SMTP_URL", format!("smtp://cms:a/b@c@localhost:{}", mail_server.client.address.port()));
        command.envs([
            ("PERENE_MAIL_FROM", "cms@example.com"),
            ("PERENE_PUBLIC_URL", "https://lk.example.com"),
            ("SSL_CERT_FILE", "authority.crt"),
            ("PERENE_PASSWORD_URL", "https://a.example/{token}"),
        ]);
        Self { servers: [(); 2].map(|()| Process::run(&database, &mut command)), database, _mail_server: mail_server }
    }

    fn mails(&self) -> Vec<Value> {
        let log = fs::read_to_string(self.database.folder.path().join("mails")).unwrap_or_default();
        log.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    /// Waits for the mail at this place, and returns its text.
    fn letter(&self, place: usize) -> String {
        eventually(|| self.mails().len() > place, true);
        text(&self.mails()[place]["text"]).replace("\r\n", "\n").replace("=\n", "")
    }

    fn invite(&self, email: &str, name: &str) {
        let input = json!({ "email": email, "name": name, "role": "AUTHOR" });
        self.servers[0].admin().mutate("createAccount", json!({ "input": input }), "id").unwrap();
    }

    fn follow(&self, letter: &str) -> Answer {
        reset(
            &self.servers[1].anyone,
            regex::Regex::new(r"perene_password_\w+").unwrap().find(letter).unwrap().as_str(),
        )
    }
}

#[test]
#[ignore = "needs aiosmtpd"]
fn mail_goes_through_starttls_three_times_an_hour_and_names_stay_text() {
    let post = Post::new();
    post.invite("new@example.com", "A\r\nBcc: <x@example.net>");
    let (letter, mail) = (post.letter(0), post.mails().remove(0));
    assert_eq!(
        json!([mail["greeting"], mail["password"], mail["to"]]),
        json!(["lk.example.com", "a/b@c", ["new@example.com"]])
    );
    assert!(!letter.contains("\nBcc"), "{letter}");
    post.follow(&letter).unwrap();

    let ask = |at: usize| {
        let email = if at < 6 { ADMIN } else { "no@example.com" };
        post.servers[at % 2].anyone.mutate("requestPasswordReset", json!({ "email": email }), "")
    };
    assert_eq!(tally(&together(0..8, ask), "ok"), 8);
    eventually(|| post.database.column("SELECT 'due' FROM mails WHERE next_attempt_at IS NOT NULL").len(), 0);
    assert_eq!(post.mails().len(), 4);
}

#[test]
#[ignore = "needs aiosmtpd"]
fn a_refused_invitation_is_shown_and_a_corrected_address_gets_one_in_the_admins_language() {
    let post = Post::new();
    post.invite("unknown@example.com", "Ana");
    let given_up = "SELECT CAST(attempts AS TEXT) FROM mails WHERE failure IS NOT NULL AND next_attempt_at IS NULL";
    eventually(|| post.database.column(given_up), ["1"]);
    let browser = sign_in_at(&post.servers[0].anyone, ADMIN);
    let page = Page::open(&browser, "/admin/accounts?edit=2");
    assert!(page.html.contains("No such user") && page.html.contains("Send the mail again"));
    page.press("Português", &[]).press("Salvar", &[("email", "ana@example.com")]);
    assert!(post.letter(0).contains("senha"), "{}", post.letter(0));
    post.follow(&post.letter(0)).unwrap();
}

#[test]
#[ignore = "needs aiosmtpd"]
fn a_link_stays_alive_when_the_mail_server_does_not_say_whether_it_took_the_mail() {
    let post = Post::new();
    post.invite("silent@example.com", "Ana");
    eventually(|| post.database.column("SELECT failure FROM mails WHERE failure IS NOT NULL").len(), 1);
    post.follow(&post.letter(0)).unwrap();
}

#[test]
#[ignore = "needs aiosmtpd"]
fn a_lock_out_ends_the_links_that_went_to_an_address_that_the_account_gave_someone() {
    let (post, thiefs) = (Post::new(), "thief@bücher.example");
    let (admin, anyone) = (post.servers[0].admin(), &post.servers[0].anyone);
    let input = json!({ "email": "stolen@example.com", "name": "Stolen", "role": "ADMIN", "password": PASSWORD });
    admin.mutate("createAccount", json!({ "input": input }), "id").unwrap();
    anyone.sign_in("stolen@example.com", PASSWORD).update_account("1", json!({ "email": thiefs })).unwrap();
    anyone.mutate("requestPasswordReset", json!({ "email": thiefs }), "").unwrap();
    let letter = post.letter(0);
    assert_eq!(post.mails()[0]["to"][0], "thief@xn--bcher-kva.example");
    admin.mutate("lockOutAccount", json!({ "id": 2 }), "id").unwrap();
    assert_eq!(post.follow(&letter).code(), "UNAUTHENTICATED");
}

#[test]
fn a_mail_waits_for_a_server_that_is_down() {
    let site = Site::with(&[&format!("--smtp-url=smtp://{}", free_address()), "--mail-from=cms@example.com"]);
    site.anyone.mutate("requestPasswordReset", json!({ "email": ADMIN }), "").unwrap();
    let state = || (site.database.column("SELECT CAST(attempts AS TEXT) FROM mails"), site.database.count("tokens"));
    eventually(state, (vec!["1".into()], 1));
    site.clock.advance(HOUR / 60);
    eventually(state, (vec!["2".into()], 1));
}
