//! A write ends only the cached replies that it can have changed, and a reader's token shares the rest.

use std::{collections::BTreeSet, io::Read};

use flate2::read::GzDecoder;

use crate::{
    cache::warm,
    support::*,
    teams::sender::{self, SLUGS, Sender},
};

fn named(field: &Value) -> &Value {
    std::iter::successors(Some(&field["type"]), |kind| kind.get("ofType").filter(|inner| !inner.is_null()))
        .last()
        .unwrap()
}

fn arguments(field: &Value) -> String {
    let value = |name: &str| match name {
        "locale" => r#""ja""#,
        "id" | "articleIds" => "1",
        "dimension" => "DEVICE",
        _ => r#""one""#,
    };
    let wanted = field["args"].as_array().unwrap().iter().map(|one| (text(&one["name"]), &one["type"]["kind"]));
    let given: Vec<_> = wanted
        .filter(|(name, kind)| {
            name == "locale"
                || *kind == "NON_NULL"
                    && !["strict", "first", "days", "prefix", "orderBy", "resolved", "version"].contains(&&**name)
        })
        .map(|(name, _)| format!("{name}: {}", value(&name)))
        .collect();
    if given.is_empty() { String::new() } else { format!("({})", given.join(", ")) }
}

/// Every field of a type that is `chosen`, to a depth.
fn selection(schema: &Sender, kind: &Value, depth: usize, chosen: &dyn Fn(&Value) -> bool) -> String {
    if kind["kind"] == "INTERFACE" || kind["kind"] == "UNION" {
        let on = |own: Value| format!("... on {} {}", text(&own["name"]), selection(schema, &own, depth, chosen));
        return format!(
            "{{ __typename {} }}",
            schema.list(&text(&kind["name"]), "possibleTypes").into_iter().map(on).collect::<String>()
        );
    }
    if kind["kind"] != "OBJECT" {
        return String::new();
    }
    let fields = schema
        .list(&text(&kind["name"]), "fields")
        .into_iter()
        .filter(|field| chosen(field) && (depth > 0 || ["SCALAR", "ENUM"].contains(&&*text(&named(field)["kind"]))));
    let fields = fields.map(|field| {
        format!(
            "{}{} {}",
            text(&field["name"]),
            arguments(&field),
            selection(schema, named(&field), depth.saturating_sub(1), chosen)
        )
    });
    format!("{{ __typename {} }}", fields.collect::<String>())
}

/// Every field at the top, and each way in which an article's reply can rest on more than that article, alone.
fn questions(schema: &Sender) -> Vec<String> {
    let is_shared = |field: &Value| field["name"] != "viewerHasPinned";
    let is_own = |field: &Value| is_shared(field) && named(field)["name"] != "Article";
    let article = json!({ "kind": "OBJECT", "name": "Article" });
    let mut all =
        Vec::from_iter([1, 5, 7].map(|id| format!("article(id: {id}) {}", selection(schema, &article, 2, &is_own))));
    for field in schema.list("Article", "fields").iter().filter(|field| !is_own(field)) {
        all.push(format!(
            "article(id: 1) {{ {} {} }}",
            text(&field["name"]),
            if is_shared(field) { "{ title }" } else { "" }
        ));
    }
    all.push("article(id: 1) { cover { usedBy { title } } }".into());
    for slug in &SLUGS[..7] {
        all.push(format!(r#"articleBySlug(slug: "{slug}") {{ status canonicalSlug article {{ title }} }}"#));
    }
    all.extend(
        ["/en/live", "/en/fresh", "/old"]
            .map(|url| format!(r#"resolveUrl(url: "{url}") {{ status url article {{ title }} }}"#)),
    );
    let is_plain = |field: &Value| {
        is_shared(field)
            && !["author", "previous", "next", "related", "linkedFrom", "children", "edges"]
                .contains(&&*text(&field["name"]))
            && named(field)["name"] != "Translation"
    };
    all.extend(schema.list("Query", "fields").iter().map(|field| {
        format!("{}{} {}", text(&field["name"]), arguments(field), selection(schema, named(field), 1, &is_plain))
    }));
    all
}

#[test]
fn a_cached_server_answers_like_an_uncached_one_after_every_mutation() {
    let site = sender::site();
    let (plain, mut sender) =
        (Site::on(site.database.clone(), site.clock.clone(), &["--cache-mb=0"]), Sender::new(&site, 25));
    site.account("EDITOR").create_link(json!({ "code": "stolen", "articleId": 1 })).unwrap();
    site.admin.upload("a.png", include_bytes!("media/pictures/palette.png"));
    site.admin.update("1", json!({ "coverId": 1 })).unwrap();
    let (questions, callers) = (questions(&sender), [site.anyone.clone(), site.admin.key("READER")]);
    // The day of a key's first use is stored a moment later, which would change a reply between the two reads.
    eventually(
        || callers[1].run("{ viewer { apiKeys { lastUsedOn } } }").unwrap()["apiKeys"][0]["lastUsedOn"].is_string(),
        true,
    );
    let compare = |step: usize, sent: &str| {
        for (number, question) in questions.iter().enumerate() {
            let (caller, query) = (&callers[(step + number) % 2], json!({ "query": format!("{{ {question} }}") }));
            let truth = Client { address: plain.anyone.address, ..caller.clone() }.post(query.clone()).json();
            assert!(truth.get("data").is_some(), "{question}: {truth}");
            assert_eq!(caller.post(query).json(), truth, "after {sent}: {question}");
        }
    };
    let rare = [
        r#"labelTag(name: "one", locale: "ja", label: "ichi") { name }"#,
        r#"setAvatar(accountId: 1, mediaId: 1) { id }"#,
        r#"describeMedia(id: 1, locale: "en", alt: "A flag") { id }"#,
        r#"renameTag(name: "one", to: "uno") { name }"#,
        r#"updateArticle(id: 7, input: {tags: ["one"], coverId: 1, body: "[a](/en/live)"}) { id }"#,
        r#"renameTag(name: "uno", to: "one") { name }"#,
        r#"addOldSlug(articleId: 7, slug: "was-live") { id }"#,
        r#"updateArticle(id: 7, input: {kind: PAGE}) { id }"#,
        r#"moveArticle(id: 1, parentId: 7) { id }"#,
        r#"updateArticle(id: 7, input: {title: "Parent"}) { id }"#,
        r#"setHome(articleId: 7) { id }"#,
        r#"moveArticle(id: 2, position: 1) { id }"#,
        r#"setHome(articleId: null) { id }"#,
        r#"moveArticle(id: 1, parentId: null) { id }"#,
        r#"renameViewer(name: "Another") { id }"#,
        r#"pinArticle(articleId: 1) { created }"#,
        r#"reorderPins(articleIds: [1]) { count }"#,
        r#"stageTranslation(articleId: 1, locale: "de", input: {title: "Neu", body: "Neu"}) { __typename }"#,
        r#"applyStagedTranslation(articleId: 1, locale: "de") { __typename }"#,
        r#"correctLocale(articleId: 1, locale: "de", to: "de-AT") { id }"#,
        r#"correctLocale(articleId: 1, locale: "de-AT", to: "de") { id }"#,
        r#"stageTranslation(articleId: 1, locale: "de", input: {title: "Neuer", body: "Neuer"}) { __typename }"#,
        r#"submitForReview(articleId: 1, locale: "de") { __typename }"#,
        r#"returnForChanges(articleId: 1, locale: "de", note: "No") { __typename }"#,
        r#"discardStagedTranslation(articleId: 1, locale: "de") { __typename }"#,
        r#"withdrawTranslation(articleId: 1, locale: "de") { __typename }"#,
        r#"reportShortLink(code: "poster", reason: "Spam")"#,
        r#"resolveAbuseReport(id: 1) { __typename }"#,
        r#"updateAccount(id: 1, input: {name: "A third"}) { id }"#,
        r#"lockOutAccount(id: 2, linksSince: "2001-01-01T00:00:00Z") { id }"#,
    ];
    compare(0, "nothing");
    for (step, mutation) in rare.iter().enumerate() {
        site.admin.run(&format!("mutation {{ {mutation} }}")).unwrap();
        compare(step, mutation);
    }
    let (mut done, mut failed) = (BTreeSet::new(), Vec::new());
    let may_end_our_tokens = ["revokeApiKey", "lockOutAccount", "updateAccount"].map(Value::from);
    let only_give_a_session = ["signUp", "signIn", "changePassword", "resetPassword"].map(Value::from);
    let is_tried = |name: &Value| !may_end_our_tokens.contains(name) && !only_give_a_session.contains(name);
    for mutation in sender.mutations().iter().filter(|one| is_tried(&one["name"])) {
        if let Some((sent, _)) = (0..12).map(|_| sender.send(&site.admin, mutation)).find(|(_, answer)| answer.is_ok())
        {
            done.insert(text(&mutation["name"]));
            compare(done.len(), &sent);
        } else if rare.iter().all(|own| !own.starts_with(&format!("{}(", text(&mutation["name"])))) {
            failed.push(text(&mutation["name"]));
        }
    }
    assert_eq!(failed, [""; 0], "give each of these a call that succeeds, in `rare`");
}

#[test]
fn an_edit_leaves_the_replies_about_other_articles_cached() {
    let site = Site::new();
    let (stays, edited) = (site.admin.live("Stays"), site.admin.live("Edited"));
    let read = || {
        site.anyone.read(&stays, "html author { name } tags { name }");
        assert_eq!(
            (site.anyone.resolve("/en/stays"), site.anyone.get("/articles/by-slug/stays").status),
            ("CURRENT /en/stays".into(), 200)
        );
    };
    // Retried, because a busy machine can delay the poll, and the cache is then bypassed.
    eventually(
        || {
            warm(&site, read);
            site.admin.update(&edited, json!({ "body": rand::random::<u32>().to_string() })).unwrap();
            site.statements(read)
        },
        0,
    );
}

#[test]
fn a_readers_key_shares_the_cache_and_is_never_behind_another_server() {
    let site = Site::new();
    let (id, key, other) = (site.admin.live("Shared"), site.admin.key("READER"), Process::start(&site.database));
    eventually(|| site.statements(|| drop(key.read(&id, "title html"))), 1);
    let writer = Client { address: other.anyone.address, ..site.admin.clone() };
    for number in 0..10 {
        writer.rename(&id, &format!("Title {number}"));
        assert_eq!(key.read(&id, "title html")["title"], format!("Title {number}"));
    }
    site.admin.pin(&id).unwrap();
    let callers = [&site.anyone, &key, &site.account("READER"), &site.anyone];
    assert_eq!(
        callers.map(|client| client.read(&id, "viewerHasPinned")["viewerHasPinned"].take()),
        [NULL, true.into(), false.into(), NULL]
    );
    for _ in 0..2 {
        let [private, public] =
            [&key, &site.anyone].map(|client| client.get_graphql(&[("query", "{ locales { count } }")]));
        assert_eq!([private.header("cache-control"), private.header("etag")], ["private, no-store", ""]);
        assert!(public.header("cache-control").starts_with("public"));
    }
}

#[test]
fn long_text_is_compressed_for_those_who_accept_it_and_secrets_never_are() {
    let site = Site::new();
    site.admin.live_with(json!({ "title": "Long", "body": "Many words. ".repeat(500) }));
    let accepting = site.anyone.with("accept-encoding", "br, GZIP;q=0.5");
    for path in [
        "/graphql?query=%7Barticle(id:1)%7Bbody%7D%7D",
        "/articles/by-slug/long",
        "/feeds/en.xml",
        "/sitemap.xml",
        "/admin/console.css",
    ] {
        let (plain, gzipped, mut unpacked) =
            (site.anyone.with("accept-encoding", "gzip;q=0, *").get(path), accepting.get(path), String::new());
        GzDecoder::new(&gzipped.bytes[..]).read_to_string(&mut unpacked).unwrap();
        assert_eq!((unpacked, gzipped.header("content-encoding")), (plain.body.clone(), "gzip".into()), "{path}");
        assert!([&plain, &gzipped].iter().all(|reply| reply.header("vary").contains("Accept-Encoding")), "{path}");
        if !plain.header("etag").is_empty() {
            assert_eq!(accepting.with("if-none-match", &gzipped.header("etag")).get(path).status, 304, "{path}");
        }
    }
    let padding: String = (0..60).map(|number| format!("a{number}: expiresAt ")).collect();
    let secret = accepting.post(json!({ "query": format!(r#"mutation {{ signIn(email: "{ADMIN}", password: "{PASSWORD}") {{ token {padding} }} }}"#) }));
    for reply in [secret, accepting.get("/admin/sign-in"), accepting.post(json!({ "query": "{ __typename }" }))] {
        assert_eq!((reply.status, reply.header("content-encoding")), (200, String::new()));
    }
}

#[test]
fn a_tag_or_language_that_hundreds_have_is_listed_like_a_rare_one() {
    let site = Site::new();
    let file = site.database.folder.path().join("site.xml");
    let post = |number: usize| {
        format!(
            "<item><title>{number}</title><wp:post_id>{number}</wp:post_id><wp:post_name>p{number}</wp:post_name><wp:status>publish</wp:status>\
         <wp:post_date_gmt>{}-01-01 00:00:00</wp:post_date_gmt><wp:post_type>post</wp:post_type><category domain=\"post_tag\">{}</category></item>",
            1500 + number,
            if number.is_multiple_of(50) { "Rare" } else { "Common" }
        )
    };
    let posts: String = (1..=450).map(post).collect();
    std::fs::write(
        &file,
        format!("<rss><channel><language>en</language><wp:wxr_version>1.2</wp:wxr_version>{posts}</channel></rss>"),
    )
    .unwrap();
    assert!(site.command(&["import", "wordpress", file.to_str().unwrap()]).status.success());
    let titles =
        |tag| site.admin.titles(json!({ "filter": { "tag": tag }, "first": 2, "locale": "sw, en", "strict": true }));
    assert_eq!([titles("common"), titles("rare")], [["449", "448"], ["450", "400"]]);
}
