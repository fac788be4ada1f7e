//! Short names for the operations that many tests need.

use super::{Answer, Client, Reply, Value, client::call, each, json, text};

pub const ARTICLE: &str = "id articleId status locale title slug url summary body metadata publishedAt updatedAt \
                           slugHistory { oldSlug locale tombstoned }";
const TRANSLATION: &str = "id locale title slug slugIsCustom summary version updatedAt";
const LINK: &str = "code shortUrl destination label active status expiresAt clicks";

/// `input`, with a body unless it has one.
fn with_body(mut input: Value) -> Value {
    input.as_object_mut().unwrap().entry("body").or_insert("Text.".into());
    input
}

impl Client {
    pub fn create(&self, input: Value) -> Answer {
        self.mutate("createArticle", json!({ "input": with_body(input) }), ARTICLE)
    }

    /// A new draft's id.
    pub fn draft(&self, title: &str) -> String {
        text(&self.create(json!({ "title": title })).unwrap()["id"])
    }

    /// A new published article's id.
    pub fn live(&self, title: &str) -> String {
        self.live_with(json!({ "title": title }))
    }

    pub fn live_with(&self, input: Value) -> String {
        text(&self.publish(&text(&self.create(input).unwrap()["id"])).unwrap()["id"])
    }

    /// A new published page's id.
    pub fn page(&self, title: &str, parent: Option<&str>) -> String {
        text(&self.publish(&self.draft_page(title, parent)).unwrap()["id"])
    }

    pub fn draft_page(&self, title: &str, parent: Option<&str>) -> String {
        let input =
            call("createArticle", &json!({ "input": { "title": title, "body": "", "parentId": parent } }), "id");
        text(&self.run(&format!("mutation {{ {} }}", input.replacen("{", "{kind: PAGE, ", 1))).unwrap()["id"])
    }

    pub fn move_under(&self, id: &str, parent: Option<&str>) -> Answer {
        self.mutate("moveArticle", json!({ "id": id, "parentId": parent }), "slug position")
    }

    pub fn set_home(&self, id: Option<&str>) -> Answer {
        self.mutate("setHome", json!({ "articleId": id }), "url")
    }

    pub fn slug(&self, id: &str) -> String {
        text(&self.read(id, "slug")["slug"])
    }

    pub fn update(&self, id: &str, input: Value) -> Answer {
        self.mutate("updateArticle", json!({ "id": id, "input": input }), ARTICLE)
    }

    /// The new slug.
    pub fn rename(&self, id: &str, title: &str) -> String {
        text(&self.update(id, json!({ "title": title })).unwrap()["slug"])
    }

    pub fn upsert(&self, id: &str, locale: &str, input: Value) -> Answer {
        self.mutate(
            "upsertTranslation",
            json!({ "articleId": id, "locale": locale, "input": with_body(input) }),
            TRANSLATION,
        )
    }

    /// The translation's slug.
    pub fn translate(&self, id: &str, locale: &str, title: &str) -> String {
        text(&self.upsert(id, locale, json!({ "title": title })).unwrap()["slug"])
    }

    pub fn publish(&self, id: &str) -> Answer {
        self.mutate("publishArticle", json!({ "id": id }), ARTICLE)
    }

    pub fn publish_at(&self, id: &str, at: &str) -> Answer {
        self.mutate("publishArticle", json!({ "id": id, "at": at }), ARTICLE)
    }

    pub fn unpublish(&self, id: &str) -> Answer {
        self.mutate("unpublishArticle", json!({ "id": id }), ARTICLE)
    }

    pub fn delete(&self, id: &str, heir: Option<&str>) -> Answer {
        self.mutate("deleteArticle", json!({ "id": id, "redirectTo": heir }), "")
    }

    pub fn restore(&self, id: &str) -> Answer {
        self.mutate("restoreArticle", json!({ "id": id }), ARTICLE)
    }

    pub fn tombstone(&self, slug: &str) -> Answer {
        self.mutate("tombstoneSlug", json!({ "slug": slug }), ARTICLE)
    }

    pub fn article(&self, id: &str) -> Value {
        self.read(id, ARTICLE)
    }

    pub fn read(&self, id: &str, selection: &str) -> Value {
        self.query("article", json!({ "id": id }), selection).unwrap()
    }

    pub fn read_by_slug(&self, slug: &str, selection: &str) -> Value {
        self.query("articleBySlug", json!({ "slug": slug }), &format!("article {{ {selection} }}")).unwrap()["article"]
            .take()
    }

    pub fn lookup(&self, slug: &str, locale: Option<&str>) -> Value {
        let selection = format!("status redirect permanent canonicalSlug article {{ {ARTICLE} }}");
        self.query("articleBySlug", json!({ "slug": slug, "locale": locale }), &selection).unwrap()
    }

    /// "null", "GONE", or the status and the canonical slug.
    pub fn whereabouts(&self, slug: &str) -> String {
        self.whereabouts_in(slug, None)
    }

    pub fn whereabouts_in(&self, slug: &str, locale: Option<&str>) -> String {
        let found = self.lookup(slug, locale);
        let words = [found["status"].as_str().or(Some("null")), found["canonicalSlug"].as_str()];
        words.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// "null", "GONE", or the status and the address, without the main host. A redirect that is not permanent is "FOUND".
    pub fn resolve(&self, url: &str) -> String {
        self.resolve_in(url, None)
    }

    pub fn resolve_in(&self, url: &str, locale: Option<&str>) -> String {
        let found = self.query("resolveUrl", json!({ "url": url, "locale": locale }), "status permanent url").unwrap();
        let status = if found["status"] == "MOVED" && found["permanent"] == false {
            Some("FOUND")
        } else {
            found["status"].as_str()
        };
        [status.or(Some("null")), found["url"].as_str()]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" ")
            .replace(" https://www.example.com/", " /")
    }

    /// `to` is an address, an article's id, or "gone".
    pub fn redirect(&self, from: &str, to: &str) -> Answer {
        let input = match to {
            "gone" => json!({ "from": from, "gone": true }),
            id if id.parse::<u32>().is_ok() => json!({ "from": from, "articleId": id }),
            _ => json!({ "from": from, "to": to }),
        };
        self.mutate("setRedirect", json!({ "input": input }), "from status url")
    }

    pub fn upload(&self, name: &str, bytes: &[u8]) -> Reply {
        self.try_send(reqwest::Method::POST, &format!("/media?name={name}"), bytes.to_vec()).unwrap()
    }

    /// What this server has at the path of a whole address.
    pub fn fetch(&self, url: &Value) -> Reply {
        self.get(url::Url::parse(&text(url)).unwrap().path())
    }

    pub fn titles(&self, arguments: Value) -> Vec<String> {
        each(&self.query("articles", arguments, "nodes { title }").unwrap()["nodes"], "/title")
    }

    pub fn pin(&self, id: &str) -> Answer {
        self.mutate("pinArticle", json!({ "articleId": id }), "created pin { position } list { count }")
    }

    pub fn unpin(&self, id: &str) -> Answer {
        self.mutate("unpinArticle", json!({ "articleId": id }), "count")
    }

    pub fn reorder(&self, ids: &[String]) -> Answer {
        self.mutate("reorderPins", json!({ "articleIds": ids }), "count")
    }

    /// The pinned ids, after checking that positions have no gap.
    pub fn pins(&self) -> Vec<String> {
        let list = self.run("{ pins { count pins { position articleId } } }").unwrap();
        let pins = list["pins"].as_array().unwrap();
        assert!(pins.iter().zip(1..).all(|(pin, position)| pin["position"] == position), "{list}");
        assert_eq!(list["count"], pins.len());
        each(&list["pins"], "/articleId")
    }

    pub fn create_link(&self, input: Value) -> Answer {
        self.mutate("createShortLink", json!({ "input": input }), LINK)
    }

    /// A new link's code.
    pub fn shorten(&self, destination: &str) -> String {
        text(&self.create_link(json!({ "destination": destination })).unwrap()["code"])
    }

    pub fn update_link(&self, code: &str, input: Value) -> Answer {
        self.mutate("updateShortLink", json!({ "code": code, "input": input }), LINK)
    }

    pub fn switch(&self, code: &str, on: bool) -> Answer {
        self.mutate(if on { "activateShortLink" } else { "deactivateShortLink" }, json!({ "code": code }), LINK)
    }

    pub fn link(&self, code: &str) -> Value {
        self.query("shortLink", json!({ "code": code }), LINK).unwrap()
    }

    /// Where a 302 leads, or else the status.
    pub fn visit(&self, code: &str) -> String {
        let reply = self.get(&format!("/{code}"));
        if reply.status == 302 { reply.header("location") } else { reply.status.to_string() }
    }

    /// A client with a new key of this account.
    pub fn key(&self, role: &str) -> Self {
        let key = self.mutate("createApiKey", json!({ "name": "test", "role": role }), "token").unwrap();
        self.with_token(&text(&key["token"]))
    }

    pub fn update_account(&self, id: &str, input: Value) -> Answer {
        self.mutate("updateAccount", json!({ "id": id, "input": input }), "email name role disabled")
    }
}
