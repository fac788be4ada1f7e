//! Reads a WordPress export. Each file is streamed twice: for what its posts share, then for the posts.

mod blocks;
mod blog;
mod custom_fields;
mod post;
mod shortcodes;
mod text;
mod wxr;

use std::{
    collections::{BTreeSet, HashSet},
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, ensure};
use blog::Blog;
use wxr::Wxr;

use super::{BadUtf8, Import, decoded, loose_values::Typing, open, report::Place, site::Site};
use crate::features::addresses::{self, Answer};

#[derive(clap::Args)]
pub struct Options {
    /// The files of one export
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A copy of wp-content/uploads, whose files come along
    #[arg(long, value_name = "DIR")]
    uploads: Option<PathBuf>,
    /// A shortcode or a block that hides nothing, such as one_half or 'kadence/*'. It may be given several times
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    allow: Vec<String>,
    /// Give the posts of a post type a type of the model, whose fields are filled from custom fields. It may be given several times
    #[arg(long = "type", value_name = "POST_TYPE=TYPE", value_parser = Typing::parse)]
    types: Vec<Typing>,
    /// Give slugs of one segment, and make no tree and no home page
    #[arg(long)]
    flat: bool,
}

pub async fn import(
    run: &mut Import<'_>,
    Options { files, uploads, allow, types, flat }: Options,
) -> anyhow::Result<()> {
    let mut blog = Blog { types: Typing::resolve(&types, &run.app.model())?, ..Blog::default() };
    for file in &files {
        let earlier = blog.address.clone();
        blog.survey(file, run.locale.is_none())?;
        ensure!(
            earlier.is_empty() || earlier == blog.address,
            "{} is from another site than {earlier}. Import it by itself",
            file.display()
        );
    }
    blog.shared.allowed =
        allow.iter().map(|name| name.trim_matches([' ', '[', ']']).trim_start_matches("wp:").into()).collect();
    recall_attachments(run, &mut blog).await?;
    let mut site = Site::new(format!("wordpress {} ", blog.address), run.locale_or(blog.locale.clone()))?;
    (site.gives_way, site.is_flat, site.url) = (true, flat, format!("https://{}", blog.address).parse().ok());
    (site.base, site.languages, site.metadata) = (blog.path().into(), blog.languages.clone(), vec!["all".into()]);
    site.types.clone_from(&blog.types);
    let mut hidden = HashSet::new();
    for file in &files {
        read_posts(run, &blog, &mut site, file.as_path().into(), &mut hidden)?;
    }
    if let Some(folder) = uploads {
        add_uploads(&mut site, blog, &folder, &hidden)?;
    } else if !blog.uploads.is_empty() {
        let note = format!("It names {} files. Give --uploads to bring them along.", blog.uploads.len());
        run.report.note(Place { file: &files[0], line: 1 }, note);
    }
    site.import(run).await
}

/// Finds the attachments that came with another file of the export, by the redirects that they left.
async fn recall_attachments(run: &Import<'_>, blog: &mut Blog) -> anyhow::Result<()> {
    let missing = Vec::from_iter(
        std::mem::take(&mut blog.wanted).into_iter().filter(|id| !blog.shared.attachments.contains_key(id)),
    );
    let urls = Vec::from_iter(missing.iter().map(|id| blog.attachment_address(id)));
    for (id, answer) in missing
        .into_iter()
        .zip(addresses::resolve_all(run.app, &Vec::from_iter(urls.iter().map(String::as_str))).await?)
    {
        if let Some(Answer::Moved { url, article: None, .. }) = answer {
            blog.shared.attachments.insert(id, (url, None));
        }
    }
    Ok(())
}

/// An attachment's page is as hidden as its post, whose id is then among `hidden`.
fn add_uploads(site: &mut Site, blog: Blog, folder: &Path, hidden: &HashSet<String>) -> anyhow::Result<()> {
    site.folder = Some(folder.canonicalize().with_context(|| format!("{} cannot be read", folder.display()))?);
    let (usual, own_host) =
        (format!("{}/wp-content/uploads/", blog.path()), blog.address.split('/').next().unwrap_or_default());
    let hosted =
        blog.hosts.iter().map(String::as_str).chain([own_host]).filter_map(|host| host.strip_suffix(".wordpress.com"));
    let hosted = Vec::from_iter(hosted.map(|name| format!("{}.files.wordpress.com", name.trim_end_matches(".files"))));
    let prefixes = blog.uploads.iter().filter_map(|upload| upload.addresses[0].strip_suffix(upload.path.as_str()));
    let prefixes = BTreeSet::from_iter(prefixes.chain([&*usual]).chain(hosted.first().map(|_| "/")));
    site.mounts = prefixes.into_iter().map(|prefix| (prefix.into(), folder.into())).collect();
    site.file_hosts = hosted.into_iter().chain(blog.hosts.into_iter().filter(|host| host != "wordpress.com")).collect();
    for mut upload in blog.uploads {
        upload.addresses.extend(upload.pages.into_iter().filter(|_| !hidden.contains(&upload.post_id)));
        site.files.push((folder.join(upload.path), upload.addresses));
    }
    Ok(())
}

/// Adds the posts of one file to the site, and the ids of those that are not public to `hidden`.
fn read_posts(
    run: &mut Import,
    blog: &Blog,
    site: &mut Site,
    file: Arc<Path>,
    hidden: &mut HashSet<String>,
) -> anyhow::Result<()> {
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
        hidden.insert(item.get("wp:post_id").into());
        if let Some(cause) = &item.fault {
            run.report.fail(place, cause);
            continue;
        }
        if !post::is_article(blog, &item) {
            match item.get("wp:post_type") {
                kind if post::is_public(&item)
                    && !pattern!("^(wp_|acf-|nav_menu|custom_css|polylang|oembed)").is_match(kind) =>
                {
                    run.report.skip(
                        place,
                        format!("It is of the type `{kind}`, and no post or page. --type {kind}=TYPE brings it in."),
                    )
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
            Ok((page, content)) => {
                if page.is_public() && page.date <= Some(run.app.clock.now()) {
                    hidden.remove(item.get("wp:post_id"));
                }
                site.add(page, &content)?
            }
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

/// A bad byte becomes U+FFFD, so that only the post that holds it is lost.
fn reader(bytes: impl Read) -> Wxr<impl BufRead> {
    Wxr::new(BufReader::new(decoded(bytes, BadUtf8::Replaced)))
}
