//! The manual's examples run, and its links lead somewhere.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use regex::Regex;

use crate::support::*;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn pages() -> Vec<(PathBuf, String)> {
    let own = fs::read_dir(format!("{ROOT}/docs")).unwrap().map(|file| file.unwrap().path());
    let others = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "examples/astro/README.md"];
    let all = own.chain(others.map(|name| Path::new(ROOT).join(name)));
    let all = all.filter(|path| path.extension().is_some_and(|kind| kind == "md"));
    all.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The shell commands under a heading, up to the next.
fn commands(page: &str, heading: &str) -> String {
    let section = page.split_once(heading).unwrap().1.split("\n##").next().unwrap();
    section.split("```sh\n").skip(1).map(|block| block.split("```").next().unwrap()).collect()
}

/// Runs a script where `perene` is the binary with this database's settings.
fn shell(database: &Database, script: &str) -> String {
    let (binary, mut shell) = (perene(database), Command::new("sh"));
    shell.envs(binary.get_envs().filter_map(|(name, value)| Some((name, value?)))).current_dir(&database.folder);
    let script = format!("perene() {{ \"$0\" \"$@\"; }}\n{script}");
    succeeds(shell.args(["-ec", &script]).arg(binary.get_program()).output().unwrap())
}

#[test]
fn each_pages_graphql_runs_on_the_demo_and_answers_as_shown() {
    let example = Regex::new(r"```graphql\n((?:\{|mutation)[^`]*)```(?:\s*```json\n([^`]*)```)?").unwrap();
    let mut compared = 0;
    for (path, page) in pages().into_iter().filter(|(_, page)| example.is_match(page)) {
        let site = Site::with(&["--demo"]);
        for found in example.captures_iter(&page) {
            let answer = site.admin.run(&found[1]).unwrap_or_else(|error| panic!("{path:?}: {error}"));
            assert_ne!(answer, NULL, "{path:?}: {}", &found[1]);
            // The example of an event is one entry of a list, with a made-up time.
            if let Some(shown) = found.get(2).filter(|_| !path.ends_with("events.md")) {
                assert_eq!(answer, serde_json::from_str::<Value>(shown.as_str()).unwrap(), "{path:?}");
                compared += 1;
            }
        }
    }
    assert!(compared >= 6, "{compared}");
}

#[test]
#[ignore = "needs curl"]
fn the_readmes_tour_prints_what_it_shows() {
    let database = Database::new();
    let server = Process::run(&database, perene(&database).args(["serve", "--demo"]));
    let tour = commands(include_str!("../../README.md"), "## A short tour").replace("cargo run -q --", "perene");
    let tour = Regex::new("(localhost|127.0.0.1):8000").unwrap().replace_all(&tour, server.anyone.address.to_string());
    let printed = shell(&database, &tour);
    let shown = Vec::from_iter(tour.lines().filter_map(|line| line.strip_prefix("# ")));
    assert_eq!(Vec::from_iter(printed.lines().filter(|line| shown.contains(line))), shown, "{printed}");
}

#[test]
#[cfg(unix)]
fn a_test_copy_of_production_has_its_accounts_and_files() {
    let site = Site::with(&["--demo"]);
    let script = commands(include_str!("../../docs/production.md"), "### Make a test copy of production");
    assert!(shell(&site.database, &script).contains("demo@example.com"));
    assert!(fs::read_dir(site.database.folder.path().join("trial/media")).unwrap().count() >= 5);
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let (link, dropped) = (Regex::new(r"\]\(([^):#]*)(?:#([^)]+))?\)").unwrap(), Regex::new(r"[^\w -]").unwrap());
    let mut broken = Vec::new();
    for (path, page) in pages() {
        for found in link.captures_iter(&page) {
            let name = percent_encoding::percent_decode_str(&found[1]).decode_utf8().unwrap();
            let target = if name.is_empty() { path.clone() } else { path.with_file_name(&*name) };
            let has_heading = |anchor: regex::Match| {
                let page = fs::read_to_string(&target).unwrap().to_lowercase();
                let mut headings = page.lines().filter(|line| line.starts_with('#'));
                headings.any(|line| dropped.replace_all(line, "").trim().replace(' ', "-") == anchor.as_str())
            };
            if !target.exists() || !found.get(2).is_none_or(has_heading) {
                broken.push(format!("{path:?}: {}", &found[0]));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
