//! `/feeds/{locale}.xml`: the newest articles of one language, as Atom.

use std::{fmt::Write, sync::Arc};

use axum::{
    Extension,
    extract::{Path, State},
    http::{HeaderMap, StatusCode},
};

use super::{Web, lanes, reply::Reply};
use crate::{
    domain::{Actor, Error, Locale, Result, Time, Visit, text::Escaped},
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
            Ok(Reply::new(StatusCode::OK, "application/atom+xml; charset=utf-8", xml.into_bytes()).public(&owned))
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

async fn atom(app: &App, locale: &Locale) -> Result<String> {
    let page = articles::newest_in(app, locale, ENTRIES).await?;
    let html = articles::html(app, &page.items().map(|article| article.text.revision.id).collect::<Vec<_>>()).await?;
    let covers =
        media::by_ids(app, &page.items().filter_map(|article| article.head.cover_id).collect::<Vec<_>>()).await?;
    let updated = |article: &Article| article.text.updated_at.max(article.head.sort_time());
    let own = app.addresses.public.join(&format!("/feeds/{locale}.xml"));
    let mut xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<feed xmlns=\"http://www.w3.org/2005/Atom\" xml:lang=\"{locale}\">\n\
         <id>{own}</id>\n<link rel=\"self\" href=\"{own}\"/>\n<title>{} ({locale})</title>\n<updated>{}</updated>\n",
        Escaped(app.addresses.site_host(locale).as_str()),
        page.items().map(updated).max().unwrap_or(Time(0)),
        own = Escaped(&own),
    );
    for article @ Article { head, text, .. } in page.items() {
        let summary =
            text.revision.summary.as_deref().map(|summary| format!("<summary>{}</summary>", Escaped(summary)));
        let cover = head.cover_id.and_then(|id| covers.get(&id)).map(|file| {
            let (kind, url) = (file.kind.content_type(), file.url(&app.addresses));
            format!("<link rel=\"enclosure\" type=\"{kind}\" length=\"{}\" href=\"{}\"/>", file.bytes, Escaped(&url))
        });
        // The id has no slug in it, or feed readers would show a renamed article again.
        writeln!(
            xml,
            "<entry><id>{own}#{}</id><title>{}</title><link href=\"{url}\"/><published>{}</published><updated>{}</updated>\
             <author><name>{}</name></author>{}{}<content type=\"html\" xml:base=\"{url}\">{}</content></entry>",
            head.id,
            Escaped(&text.revision.title),
            head.sort_time(),
            updated(article),
            Escaped(&head.author.name),
            cover.unwrap_or_default(), summary.unwrap_or_default(),
            Escaped(html.get(&text.revision.id).map_or("", String::as_str)),
            own = Escaped(&own),
            url = Escaped(&text.url(app)),
        )
        .ok();
    }
    Ok(xml + "</feed>\n")
}
