//! Uploads, addresses and uses.

mod backups;
mod cleaning;
mod films;
mod formats;
mod kinds;
mod ownership;
mod places;
mod shapes;
mod stores;

use std::io::Cursor;

use image::{ImageFormat, Rgb, RgbImage};

use crate::support::*;

/// Red on the left and blue on the right.
fn halves(width: u32, height: u32) -> RgbImage {
    RgbImage::from_fn(width, height, |x, _| Rgb(if x < width / 2 { [220, 20, 20] } else { [20, 20, 220] }))
}

fn encoded(image: impl Into<image::DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

fn png(width: u32) -> Vec<u8> {
    encoded(halves(width, 60), ImageFormat::Png)
}

fn pdf(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    rand::fill(&mut bytes[..length.min(50_000)]);
    [b"%PDF-1.4\n", &bytes[..]].concat()
}

#[track_caller]
fn stored(client: &Client, name: &str, bytes: &[u8]) -> Value {
    let reply = client.upload(name, bytes);
    assert_eq!(reply.status, 201, "{name}: {}", reply.body);
    reply.json()
}

fn read(client: &Client, file: &Value, selection: &str) -> Value {
    client.query("media", json!({ "id": file["id"] }), selection).unwrap()
}

fn delete(client: &Client, file: &Value) -> String {
    client.mutate("deleteMedia", json!({ "id": file["id"] }), "").code()
}

#[test]
fn a_refusal_names_its_cause_and_leaves_nothing() {
    let site = Site::with(&["--max-upload-mb=1"]);
    let (jpeg, mut huge) = (encoded(halves(400, 400), ImageFormat::Jpeg), encoded(halves(8, 8), ImageFormat::Jpeg));
    let frame = huge.windows(2).position(|pair| pair == [0xff, 0xc0]).unwrap();
    huge[frame + 5..frame + 9].copy_from_slice(&[0x80, 0, 0x80, 0]);
    for (client, bytes, status, cause) in [
        (&site.anyone, &png(9)[..], 401, "token"),
        (&site.account("READER"), &png(9), 403, "AUTHOR"),
        (&site.admin, &pdf(1 << 20), 413, "1 MB"),
        (&site.admin, b"", 415, "empty"),
        (&site.admin, b"<!doctype html><html><svg/></html>", 415, "HTML"),
        (&site.admin, b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", 415, "HEIC"),
        (&site.admin, &jpeg[..jpeg.len() - 200], 422, "cut short"),
        (&site.admin, &png(900)[..100], 422, "cut short"),
        (&site.admin, &include_bytes!("pictures/animated.gif")[..250], 422, "cut short"),
        (&site.admin, &include_bytes!("pictures/lossy.webp")[..100], 422, "cut short"),
        (&site.admin, b"<svg><g>", 422, "cut short"),
        (&site.admin, &huge, 422, "64 megapixels"),
    ] {
        let reply = client.upload("a.png", bytes);
        assert!(reply.status == status && reply.body.contains(cause), "{cause}: {} {}", reply.status, reply.body);
    }
    assert_eq!([site.database.count("media"), site.database.count("media_strays")], [0, 0]);
    let left = std::fs::read_dir(site.database.folder.path().join("media")).unwrap();
    assert_eq!(left.map(|entry| entry.unwrap().file_name()).collect::<Vec<_>>(), ["owner"]);
}

#[test]
fn a_file_is_kept_while_anything_uses_it() {
    let site = Site::new();
    let (author, other) = (site.account("AUTHOR"), site.account("AUTHOR"));
    let file = stored(&author, "cake.png", &png(900));
    let (picture, id) = (format!("![Cake]({})", text(&file["url"])), other.live("Cake"));
    let avatar = |media: &Value| {
        other.mutate("setAvatar", json!({ "accountId": other.id, "mediaId": media }), "avatar { name }")
    };
    let stage = json!({ "articleId": id, "locale": "pt", "input": { "title": "Bolo", "body": picture } });
    let users = |client| each(&read(client, &file, "usedBy { id }")["usedBy"], "/id");

    assert_eq!(avatar(&file["id"]).unwrap()["avatar"]["name"], "cake.png");
    assert_eq!(delete(&author, &file), "CONFLICT");
    avatar(&NULL).unwrap();
    other.mutate("stageTranslation", stage, "locale").unwrap();
    assert_eq!((delete(&author, &file), users(&author), users(&other)), ("CONFLICT".into(), vec![], vec![id.clone()]));
    other.mutate("applyStagedTranslation", json!({ "articleId": id, "locale": "pt" }), "id").unwrap();
    assert_eq!((delete(&author, &file), users(&author)), ("CONFLICT".into(), vec![id.clone()]));
    other.upsert(&id, "pt", json!({ "title": "Bolo" })).unwrap();
    other.update(&id, json!({ "coverId": file["id"] })).unwrap();
    assert_eq!(delete(&author, &file), "CONFLICT");

    other.delete(&id, None).unwrap();
    assert_eq!(site.anyone.fetch(&file["url"]).status, 200);
    assert_eq!(
        [delete(&other, &file), delete(&author, &file), delete(&author, &file)],
        ["FORBIDDEN", "ok", "NOT_FOUND"]
    );
    other.restore(&id).unwrap();
    assert_eq!(
        (site.anyone.fetch(&file["url"]).status, other.read(&id, "cover { id }")),
        (410, json!({ "cover": null }))
    );
    assert_ne!(stored(&author, "cake.png", &png(900))["url"], file["url"]);
}

#[test]
fn readers_get_covers_descriptions_and_sizes_at_todays_host() {
    let site = Site::new();
    let (file, junior) = (
        stored(&site.admin, "Bolo de fubá.png", &png(400)),
        site.account_with("EDITOR", json!({ "mayPublish": false })),
    );
    let describe = |client: &Client, locale, alt| {
        client.mutate("describeMedia", json!({ "id": file["id"], "locale": locale, "alt": alt }), "id").code()
    };
    assert_eq!(describe(&junior, "pt", "Um bolo"), "ok");
    let body = format!("![A cake]({0}) <img src=\"{0}\" width=200>", text(&file["url"]));
    let id = site.admin.live_with(json!({ "title": "Cake", "body": body, "coverId": file["id"] }));
    site.admin.redirect("/uploads/bolo.png", &text(&file["url"])).unwrap();
    let alt = || site.anyone.read(&id, "cover { alt }")["cover"]["alt"].clone();
    assert_eq!(alt(), "Um bolo");
    assert_eq!([describe(&junior, "en", "A cake"), describe(&site.admin, "en", "A cake")], ["FORBIDDEN", "ok"]);
    assert_eq!((alt(), read(&site.anyone, &file, "id")), (json!("A cake"), NULL));
    let found = |words| {
        site.admin.query("mediaLibrary", json!({ "text": words }), "nodes { id }").unwrap()["nodes"]
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!(["FUBA cake", "png", "pie"].map(found), [1, 1, 0]);

    let site = site.restart(&["--media-url=https://cdn.example.com/files"], |_| {});
    let url = text(&file["url"]).replace("lk.example.com", "cdn.example.com/files");
    let size = |step| url.replace(".png", &format!("-{step}w.webp"));
    let srcset = format!("srcset=\"{} 160w, {} 320w, {} 400w\"", size(160), size(320), size(480));
    let rest = |width| format!("{srcset} sizes=\"(max-width: {width}px) 100vw, {width}px\" loading=\"lazy\">");
    assert_eq!(
        text(&site.anyone.read(&id, "html")["html"]),
        format!(
            "<p><img src=\"{url}\" alt=\"A cake\" width=\"400\" height=\"60\" {} <img src=\"{url}\" width=\"200\" height=\"30\" {}</p>\n",
            rest(400),
            rest(200)
        )
    );
    assert_eq!(site.anyone.resolve("/uploads/bolo.png"), format!("MOVED {url}"));
    assert!(site.anyone.get("/sitemap.xml").body.contains(&format!("<image:loc>{url}<")));
    let feed = feed_rs::parser::parse(&site.anyone.get("/feeds/en.xml").bytes[..]).unwrap();
    assert!(feed.entries[0].links.iter().any(|link| link.rel.as_deref() == Some("enclosure") && link.href == url));
}

#[test]
fn only_the_listed_sizes_exist() {
    let site = Site::new();
    let url = text(&stored(&site.admin, "a.png", &png(400))["url"]);
    let status = |name| site.anyone.fetch(&url.replace("a.png", name).into()).status;
    assert_eq!(
        ["a-480w.jpg", "a-640w.jpg", "a-300w.webp", "a-0160w.png", "a-160w.gif", "b.png"].map(status),
        [200, 404, 404, 404, 404, 404]
    );
}

#[test]
fn a_page_of_covers_and_avatars_takes_as_many_statements_as_one() {
    let site = Site::with(&["--cache-mb=0"]);
    for number in 1..=6 {
        let (author, file) = (site.account("AUTHOR"), stored(&site.admin, "a.png", &png(number)));
        author.mutate("setAvatar", json!({ "accountId": author.id, "mediaId": file["id"] }), "id").unwrap();
        author
            .live_with(json!({ "title": "A", "body": format!("![]({})", text(&file["url"])), "coverId": file["id"] }));
    }
    let fields = "nodes { html cover { alt } author { avatar { alt } } }";
    let count =
        |first| site.statements(|| drop(site.anyone.query("articles", json!({ "first": first }), fields).unwrap()));
    assert_eq!(count(6), count(1));
}

#[test]
fn an_export_has_the_files_beside_the_texts() {
    let site = Site::new();
    let (cover, menu) = (stored(&site.admin, "a.png", &png(50)), pdf(100));
    let body = format!("[Menu]({})", text(&stored(&site.admin, "menu.pdf", &menu)["url"]));
    site.admin.live_with(json!({ "title": "Cake", "body": body, "coverId": cover["id"] }));
    succeeds(site.command(&["export", "markdown", "out"]));
    let folder = site.database.folder.path().join("out/en");
    let page = std::fs::read_to_string(folder.join("cake.md")).unwrap();
    let paths = regex::Regex::new(r"\.\./media/[\w/.]+").unwrap();
    let files: Vec<_> = paths.find_iter(&page).map(|path| std::fs::read(folder.join(path.as_str())).unwrap()).collect();
    assert_eq!(files, [png(50), menu]);
}
