//! The second factor, with codes from oathtool.

use std::{process::Command, sync::Arc, time::Duration};

use super::{NEW, link, works};
use crate::{
    console::{Page, sign_in},
    support::*,
};

const STEP: Duration = Duration::from_secs(30);

/// The code that an app shows this many steps from now.
fn code(site: &Site, secret: &str, steps: i64) -> String {
    let at = format!("@{}", site.clock.now().0 / 1000 + steps * 30);
    succeeds(Command::new("oathtool").args(["--totp", "-b", secret, "--now", &at]).output().unwrap()).trim().into()
}

/// Returns the secret and the recovery codes. The clock is then at the start of a step whose neighbours are unused.
fn switch_on(site: &Site, person: &Client) -> (String, Vec<String>) {
    let setup = person.mutate("beginSecondFactor", json!({ "password": PASSWORD }), "secret").unwrap();
    let secret = text(&setup["secret"]);
    let codes = person.mutate("confirmSecondFactor", json!({ "code": code(site, &secret, 0) }), "").unwrap();
    site.clock.advance(STEP * 3 - Duration::from_millis((site.clock.now().0 % 30_000).unsigned_abs()));
    (secret, each(&codes, ""))
}

fn enter(client: &Client, email: &str, code: Option<&str>) -> Answer {
    client.mutate("signIn", json!({ "email": email, "password": PASSWORD, "code": code }), "token")
}

#[test]
#[ignore = "needs oathtool"]
fn a_code_is_good_for_one_step_either_way_and_works_once_on_any_server() {
    let site = Site::new();
    let (other, person) = (Site::on(Arc::clone(&site.database), site.clock.clone(), &[]), site.account("EDITOR"));
    let (laptop, key) = (site.anyone.sign_in(&person.email, PASSWORD), person.key("EDITOR"));
    assert_eq!(key.mutate("beginSecondFactor", json!({ "password": PASSWORD }), "secret").code(), "FORBIDDEN");
    let (secret, recovery) = switch_on(&site, &person);
    assert_eq!(([&person, &laptop, &key].map(works), recovery.len()), ([true, false, true], 10));
    assert_eq!(enter(&site.anyone, &person.email, None).unwrap_err()["extensions"]["secondFactor"], true);

    let at_once = |code: &str| {
        tally(&together([&site, &other, &site, &other], |at| enter(&at.anyone, &person.email, Some(code))), "ok")
    };
    let once = |steps| enter(&site.anyone, &person.email, Some(&code(&site, &secret, steps))).is_ok();
    assert_eq!([-2, 2, -1].map(once), [false, false, true]);
    assert_eq!([at_once(&code(&site, &secret, 1)), at_once(&recovery[0].to_uppercase().replace('-', " "))], [1, 1]);
    assert!(!site.database.column("SELECT details FROM events WHERE details IS NOT NULL").concat().contains(&secret));
}

#[test]
#[ignore = "needs oathtool"]
fn ten_wrong_codes_close_the_account_for_a_quarter_of_an_hour() {
    let site = Site::new();
    let person = site.account("AUTHOR");
    let (_, recovery) = switch_on(&site, &person);
    let wrong = Vec::from_iter((0..11).map(|_| enter(&site.anyone, &person.email, Some("wrong")).code()));
    assert_eq!(wrong[9..], ["UNAUTHENTICATED", "RATE_LIMITED"]);
    assert_eq!(enter(&site.anyone, &person.email, Some(&recovery[0])).code(), "RATE_LIMITED");
    site.clock.advance(HOUR / 4);
    enter(&site.anyone, &person.email, Some(&recovery[0])).unwrap();
}

#[test]
#[ignore = "needs oathtool"]
fn a_password_link_and_a_form_that_signs_in_again_both_need_the_code() {
    let site = Site::new();
    let person = site.account("EDITOR");
    let shorten = Page::open(&sign_in(&site, &person.email), "/admin/links").button("Shorten");
    let (_, recovery) = switch_on(&site, &person);

    let ended = Page::of(&site.anyone, shorten.send(&site.anyone, &[("destination", "https://example.com/typed")]));
    let mut typed = vec![("sign_in_email", &*person.email), ("sign_in_password", PASSWORD)];
    let asked = ended.press("Sign in and send it", &typed);
    assert_eq!((asked.status, site.database.count("links")), (401, 0));
    typed.push(("sign_in_factor", &recovery[0]));
    assert_eq!(asked.press("Sign in and send it", &typed).value("destination"), "https://example.com/typed");

    let token = link(&site, &person.id);
    let reset = |code: Option<&str>| {
        site.anyone.mutate("resetPassword", json!({ "token": token, "password": NEW, "code": code }), "token").code()
    };
    assert_eq!(
        [None, Some(&*recovery[0]), Some(&recovery[1])].map(reset),
        ["UNAUTHENTICATED", "UNAUTHENTICATED", "ok"]
    );
}

#[test]
#[ignore = "needs oathtool"]
fn it_is_removed_by_its_owner_with_a_code_by_an_admins_session_and_by_a_lock_out() {
    let site = Site::new();
    let [own, helped, stolen] = [(); 3].map(|()| site.account("EDITOR"));
    let [(_, recovery), ..] = [&own, &helped, &stolen].map(|person| switch_on(&site, person));
    let remove = |client: &Client, person: &Client, code: Option<&str>| {
        client.mutate("removeSecondFactor", json!({ "accountId": person.id, "code": code }), "id").code()
    };
    assert_eq!(
        [
            remove(&own, &own, None),
            remove(&own, &helped, Some(&recovery[0])),
            remove(&site.admin.key("ADMIN"), &own, None)
        ],
        [INVALID, "FORBIDDEN", "FORBIDDEN"]
    );
    assert_eq!([remove(&own, &own, Some(&recovery[0])), remove(&site.admin, &helped, None)], ["ok"; 2]);
    assert_eq!(
        [&own, &helped, &stolen].map(|person| enter(&site.anyone, &person.email, None).is_ok()),
        [true, true, false]
    );
    site.admin.mutate("lockOutAccount", json!({ "id": stolen.id }), "id").unwrap();
    assert_eq!(site.database.count("second_factors"), 0);
}

#[test]
#[ignore = "needs oathtool"]
fn where_staff_need_one_a_password_alone_gives_a_readers_rights() {
    let site = Site::new();
    let person = site.account("EDITOR");
    let key = person.key("EDITOR");
    let site = site.restart(&["--second-factor=staff"], |_| {});
    let [person, key] = [person, key].map(|client| Client { address: site.anyone.address, ..client });
    let write = |client: &Client| client.create(json!({ "title": "One" })).code();
    assert_eq!([write(&person), write(&key)], ["FORBIDDEN", "ok"]);
    let wider_key = person.mutate("createApiKey", json!({ "name": "way round", "role": "EDITOR" }), "token");
    assert!(wider_key.is_err());
    switch_on(&site, &person);
    assert_eq!(write(&person), "ok");
}
