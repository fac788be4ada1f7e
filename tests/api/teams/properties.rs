//! What no mutation may do, whatever its arguments.

use std::collections::BTreeSet;

use super::{
    sender::{SLUGS, Sender, site},
    translator,
};
use crate::support::*;

const TEXTS: &str = "locale title slug summary body metadata version outdated updatedAt";

#[test]
fn whatever_someone_who_may_not_publish_sends_every_anonymous_answer_stays() {
    let mut succeeded = BTreeSet::new();
    for seed in 0..2 {
        let site = site();
        let agent =
            site.admin.run(r#"mutation { createApiKey(name: "agent", role: ADMIN, mayPublish: false) { token } }"#);
        let callers = [
            site.anyone.with_token(&text(&agent.unwrap()["token"])),
            site.account_with("EDITOR", json!({ "mayPublish": false })),
        ];
        let all = format!(
            "nodes {{ id publishedAt updatedAt author {{ name bio }} tags {{ name label(locale: \"ja\") }} slugHistory {{ oldSlug }} translations {{ {TEXTS} }} }}"
        );
        let lookups: String = SLUGS
            .iter()
            .enumerate()
            .map(|(n, slug)| format!("a{n}: articleBySlug(slug: \"{slug}\") {{ status canonicalSlug }} "))
            .collect();
        let query = json!({ "query": format!("{{ {lookups} redirects {{ nodes {{ from url }} }} articles {{ {all} }} changes(first: 100) {{ nodes {{ type }} }} }}") });
        // A reader's token is never answered stale. What is scheduled will be public too.
        let reader = site.account("READER");
        let scheduled = || site.admin.run(&format!("{{ articles(filter: {{status: [SCHEDULED]}}) {{ {all} }} }}"));
        let due = || site.database.column("SELECT locale FROM staged_translations WHERE apply_at IS NOT NULL");
        let public = || {
            (
                reader.post(query.clone()).body,
                ["poster", "follow"].map(|code| site.anyone.visit(code)),
                scheduled(),
                due(),
            )
        };

        let (before, mut sender) = (public(), Sender::new(&site, seed));
        for mutation in sender.mutations().iter().cycle().take(sender.mutations().len() * 15) {
            let (sent, answer) = sender.send(&callers[seed as usize], mutation);
            if answer.is_ok() {
                succeeded.insert(text(&mutation["name"]));
                assert_eq!(public(), before, "seed {seed}: {sent}");
            }
        }
        let proposer = &callers[seed as usize];
        proposer.delete(&proposer.draft("Own"), None).unwrap();
        assert_eq!(public(), before);
    }
    let proposals = ["createArticle", "updateArticle", "stageTranslation", "submitForReview"];
    assert!(proposals.iter().all(|name| succeeded.contains(*name)), "{succeeded:?}");
}

#[test]
fn a_translator_never_reads_or_changes_a_locale_that_is_not_theirs() {
    let site = site();
    let (translator, mut sender, mut changes) = (translator(&site, true), Sender::new(&site, 0), 0);
    let not_theirs = "WHERE article_id <= 7 AND (locale <> 'ja' OR article_id = 7)";
    let stored = || {
        let parts = [("translations", "revision_id"), ("staged_translations", "version"), ("tasks", "state")];
        let rows = parts.map(|(table, column)| {
            format!("SELECT '{table} ' || article_id || locale || {column} FROM {table} {not_theirs}")
        });
        let heads = "SELECT id || status || default_locale || author_id || sort_at FROM articles WHERE id <= 7";
        site.database.column(&format!("{} UNION {heads} ORDER BY 1", rows.join(" UNION ")))
    };
    let unsaved = "{ locale title source { title } }";
    let read = format!(
        "{{ articles(filter: {{status: [DRAFT, SCHEDULED, PUBLISHED, DELETED]}}) {{ nodes {{ articleId title defaultLocale \
        stagedTranslations {unsaved} setAsideTranslations {unsaved} translations {{ locale revisions {{ nodes {{ title }} }} }} }} }} }}"
    );
    let before = stored();
    for mutation in sender.mutations().iter().cycle().take(sender.mutations().len() * 15) {
        let (sent, answer) = sender.send(&translator, mutation);
        if answer.is_err() {
            continue;
        }
        changes += 1;
        assert_eq!(stored(), before, "{sent}");
        let seen = translator.run(&read).unwrap();
        for article in
            seen["nodes"].as_array().unwrap().iter().filter(|one| text(&one["articleId"]).parse::<u32>().unwrap() <= 7)
        {
            assert!(
                ["1", "6", "7"].contains(&&*text(&article["articleId"])) && !article.to_string().contains("Embargoed"),
                "{sent}: {article}"
            );
            for own in article["translations"].as_array().unwrap() {
                assert_eq!(
                    own["revisions"] != NULL,
                    own["locale"] == "ja" && article["defaultLocale"] != "ja",
                    "{sent}: {article}"
                );
            }
        }
    }
    assert!(changes > 30, "{changes}");
}
