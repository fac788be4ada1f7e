//! `/feeds/{locale}.xml`: the newest articles of one language, as Atom.

use std::sync::Arc;

use axum::{
    Extension,
    extract::{Path, State},
    http::{HeaderMap, StatusCode},
};

use super::{Web, lanes, reply::Reply, xml::Xml};
use crate::{
    domain::{Actor, Error, Locale, Result, Time, Visit},
    features::{App, articles, content::Article, media},
    graphql::Weight,
    store::Fresh,
};

const ENTRIES: i32 = 50;

pub async fn get(
    State(web): State<Arc<Web>>,
    Extension(visit): Extension<Visit>,
    Path(file): Path<String>,
    headers: HeaderMap,
) -> Reply {
    let Some(locale) = file.strip_suffix(".xml").and_then(|locale| Locale::parse_leniently(locale).ok()) else {
        return Reply::failure(Error::NotFound("feed"), visit.id);
    };
    let mut lease = None;
    let (web, own, held) = (&web, locale.clone(), &mut lease);
    let compute = move || async move {
        let owned = web.clone();
        let work = async move {
            let xml = atom(&owned.app, &own).await?;
            Ok(Reply::new(StatusCode::OK, "application/atom+xml; charset=utf-8", xml).public(&owned))
        };
        match lanes::run(web, Weight::Medium, Actor::Anyone, work).await {
            Ok((Ok(reply), room)) => {
                *held = Some(room);
                Fresh::Keep(reply)
            }
            Ok((Err(error), _)) | Err(error) => Fresh::Once(Reply::failure(error, visit.id)),
        }
    };
    let reply = web.replies.get(web.app.content_stamp(), &[b"feed ", locale.as_str().as_bytes()], compute).await;
    reply.holding(lease).unless_known(&headers)
}

async fn atom(app: &App, locale: &Locale) -> Result<Vec<u8>> {
    let page = articles::newest_in(app, locale, ENTRIES).await?;
    let html = articles::html(app, &page.items().map(|article| article.text.revision.id).collect::<Vec<_>>()).await?;
    let covers =
        media::by_ids(app, &page.items().filter_map(|article| article.head.cover_id).collect::<Vec<_>>()).await?;
    let kept_ids = articles::feed_ids(app, &Vec::from_iter(page.items().map(|article| article.head.id))).await?;
    let updated = |article: &Article| article.text.updated_at.max(article.head.sort_time());
    let own = app.addresses.public.join(&format!("/feeds/{locale}.xml"));
    let mut xml = Xml::document("feed", &[("xmlns", "http://www.w3.org/2005/Atom"), ("xml:lang", locale.as_str())]);
    xml.element("id", &own).line().empty("link", &[("rel", "self"), ("href", &own)]).line();
    xml.element("title", format!("{} ({locale})", app.addresses.site_host(locale).as_str())).line();
    xml.element("updated", page.items().map(updated).max().unwrap_or(Time(0))).line();
    for article @ Article { head, text, .. } in page.items() {
        let url = text.url(app);
        // The id has no slug in it, or feed readers would show a renamed article again.
        let id = kept_ids.get(&(head.id, text.locale.clone())).cloned().unwrap_or_else(|| format!("{own}#{}", head.id));
        xml.open("entry", &[]).element("id", id).element("title", &text.revision.title);
        xml.empty("link", &[("href", &url)])
            .element("published", head.sort_time())
            .element("updated", updated(article));
        xml.open("author", &[]).element("name", &head.author.name).close("author");
        if let Some(file) = head.cover_id.and_then(|id| covers.get(&id)) {
            let (kind, length, href) = (file.kind.content_type(), file.bytes.to_string(), file.url(&app.addresses));
            xml.empty("link", &[("rel", "enclosure"), ("type", kind), ("length", &length), ("href", &href)]);
        }
        if let Some(summary) = &text.revision.summary {
            xml.element("summary", summary);
        }
        let content = html.get(&text.revision.id).map_or("", String::as_str);
        xml.open("content", &[("type", "html"), ("xml:base", &url)])
            .text(content)
            .close("content")
            .close("entry")
            .line();
    }
    Ok(xml.close("feed").line().take())
}
