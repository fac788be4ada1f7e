//! Reads a WordPress export. The file is streamed twice: for what its posts share, then for the posts.

mod blocks;
mod post;
mod shortcodes;
mod text;
mod wxr;

use std::{
    collections::{BTreeSet, HashMap},
    io::{BufRead, BufReader, Read},
    path::Path,
    sync::Arc,
};

use anyhow::{Context, anyhow, ensure};
use wxr::{Element, Wxr};

use super::{BadUtf8, Import, decoded, html, last_segment, open, report::Place, site::Site};
use crate::domain::{Locale, Problem, SiteUrl};

/// What the posts of a file have in common.
#[derive(Default)]
struct Blog {
    /// The blog's address, without its scheme.
    address: String,
    locale: Option<Locale>,
    /// Each author's e-mail address and name, by login.
    authors: HashMap<String, (String, String)>,
    /// Reusable blocks, which posts hold only by id.
    patterns: HashMap<String, String>,
    /// Each attachment's address and description, by id.
    attachments: HashMap<String, (String, Option<String>)>,
    /// The address of each file of an attachment, and its path under the uploads.
    files: Vec<(String, String)>,
}

pub async fn import(run: &mut Import<'_>, file: &Path, uploads: Option<&Path>) -> anyhow::Result<()> {
    let blog = survey(file, run.locale.is_none())?;
    let mut site = Site::new(format!("wordpress {} ", blog.address), run.locale_or(blog.locale.clone()))?;
    (site.gives_way, site.url) = (true, format!("https://{}", blog.address).parse().ok());
    if let Some(uploads) = uploads {
        site.folder = Some(uploads.canonicalize().with_context(|| format!("{} cannot be read", uploads.display()))?);
        let usual = format!("{}/wp-content/uploads/", blog.path());
        let prefixes: BTreeSet<_> = blog
            .files
            .iter()
            .filter_map(|(address, path)| address.strip_suffix(path.as_str()))
            .chain([&*usual])
            .collect();
        site.mounts = prefixes.into_iter().map(|prefix| (prefix.into(), uploads.into())).collect();
        site.files = blog.files.iter().map(|(address, path)| (uploads.join(path), address.clone())).collect();
    } else if !blog.files.is_empty() {
        run.report.note(
            Place { file, line: 1 },
            format!("It names {} files. Give --uploads to bring them along.", blog.files.len()),
        );
    }
    read_posts(run, &blog, &mut site, file.into())?;
    drop(blog);
    site.import(run).await
}

fn read_posts(run: &mut Import, blog: &Blog, site: &mut Site, file: Arc<Path>) -> anyhow::Result<()> {
    let source = open(&file)?;
    run.report.progress.set_length(source.metadata()?.len());
    let (mut wxr, mut number, mut bad_lines) = (reader(run.report.progress.wrap_read(source)), 0, None);
    loop {
        let item = match wxr.next() {
            Ok(Some(item)) if item.name == "item" => item,
            Ok(Some(_)) => continue,
            Ok(None) => return Ok(()),
            Err(cause) => break run.report.fail(Place { file: &file, line: wxr.line }, cause),
        };
        number += 1;
        let place = Place { file: &file, line: item.line };
        if let Some(cause) = &item.fault {
            run.report.fail(place, cause);
            continue;
        }
        if !post::is_article(&item) {
            match item.get("wp:post_type") {
                kind if post::is_public(&item)
                    && !pattern!("^(wp_|acf-|nav_menu|custom_css|polylang|oembed)").is_match(kind) =>
                {
                    run.report.skip(place, format!("It is of the type `{kind}`, and no post or page."))
                }
                _ => run.report.skip_silently(),
            }
            continue;
        }
        // Old blogs contain real U+FFFD characters too, so the file's bytes are checked.
        if item.holds('\u{fffd}')
            && let Some(&line) =
                bad_lines.get_or_insert_with(|| lines_not_in_utf8(&file)).range(item.line..=wxr.line).next()
        {
            run.report.fail(Place { line, ..place }, "This post has bytes that are not UTF-8.");
            continue;
        }
        match post::read(run, blog, site, &file, number, &item) {
            Ok((page, content)) => site.add(page, &content)?,
            Err(cause) => run.report.fail(place, cause),
        }
    }
    Ok(())
}

fn lines_not_in_utf8(file: &Path) -> BTreeSet<u64> {
    let lines = open(file)
        .into_iter()
        .flat_map(|file| BufReader::new(decoded(file, BadUtf8::Kept)).split(b'\n').map_while(Result::ok));
    (1..).zip(lines).filter(|(_, line)| str::from_utf8(line).is_err()).map(|(number, _)| number).collect()
}

fn survey(file: &Path, needs_locale: bool) -> anyhow::Result<Blog> {
    let (mut wxr, mut blog, mut is_wxr) = (reader(open(file)?), Blog::default(), false);
    // A fault further on is reported by the second reading, after the posts before it.
    while let Ok(Some(element)) = wxr.next() {
        let text = element.text.trim();
        is_wxr |= element.name.starts_with("wp:") || !element.get("wp:post_type").is_empty();
        match (element.name.as_str(), element.get("wp:post_type")) {
            ("link" | "wp:base_blog_url", _) => {
                blog.address = text.split("://").last().unwrap_or_default().trim_end_matches('/').into()
            }
            ("language", _) if needs_locale && !text.is_empty() => {
                let unknown =
                    |problem| anyhow!("{}:{}: `{text}` is no language. {problem}", file.display(), element.line);
                blog.locale = Some(locale(text).map_err(unknown)?);
            }
            ("wp:author", _) => _ = blog.authors.insert(element.get("wp:author_login").into(), author(&element)),
            ("item", "wp_block") if element.get("wp:status") != "trash" => {
                _ = blog.patterns.insert(element.get("wp:post_id").into(), element.get("content:encoded").into())
            }
            ("item", "attachment") => blog.add_attachment(&element),
            _ => {}
        }
    }
    ensure!(
        is_wxr,
        "{}:{}: this is not a WordPress export in UTF-8. Make one under Tools, Export",
        file.display(),
        wxr.line
    );
    Ok(blog)
}

impl Blog {
    /// The path that the blog's addresses begin with.
    fn path(&self) -> &str {
        self.address.find('/').map_or("", |at| &self.address[at..])
    }

    fn add_attachment(&mut self, item: &Element) {
        let Some(url) = SiteUrl::parse(item.get("wp:attachment_url")) else { return };
        let path = item.meta("_wp_attached_file").next().or(url.spelled.split_once("/uploads/").map(|(_, path)| path));
        let alt = item.meta("_wp_attachment_image_alt").next().map(String::from);
        self.files.extend(
            path.filter(|_| !matches!(item.get("wp:status"), "private" | "trash"))
                .map(|path| (url.spelled.clone(), path.into())),
        );
        self.attachments.insert(item.get("wp:post_id").into(), (url.path, alt));
    }
}

/// WordPress has locales such as de_DE_formal, whose last part is about tone alone.
fn locale(text: &str) -> Result<Locale, Problem> {
    Ok(Locale::parse_leniently(
        text.trim_end_matches("informal").trim_end_matches("formal").trim_end_matches(['-', '_']),
    )?)
}

fn author(element: &Element) -> (String, String) {
    let login = element.get("wp:author_login");
    let name = Some(element.get("wp:author_display_name")).filter(|name| !name.is_empty()).unwrap_or(login);
    let email = Some(element.get("wp:author_email")).filter(|email| email.contains('@'));
    (email.map_or_else(|| placeholder_email(login), String::from), html::decode_entities(name))
}

/// Makes an e-mail address that can be nobody's, for an author who has none in the file.
fn placeholder_email(login: &str) -> String {
    format!("{}@wordpress.invalid", last_segment(login).replace(|c: char| c == '@' || c.is_whitespace(), "."))
}

/// A bad byte becomes U+FFFD, so that only the post that holds it is lost.
fn reader(bytes: impl Read) -> Wxr<impl BufRead> {
    Wxr::new(BufReader::new(decoded(bytes, BadUtf8::Replaced)))
}
