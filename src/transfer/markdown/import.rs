//! Finds which generator a folder is for and where its built form is, and imports its pages.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow, ensure};
use scraper::Selector;

use super::{
    MODEL_FILE, astro, docusaurus, eleventy, hugo, jekyll,
    paths::lies_in,
    plain,
    tree::{SCRIPTS, Tree},
};
use crate::features::remodelling;
use crate::transfer::{
    Import,
    loose_values::Typing,
    read_exactly,
    report::Place,
    site::{
        Site,
        built::{self, Built},
    },
};

const DATA: &[&str] = &["toml", "yaml", "yml", "json"];
/// Each generator's configuration by its names and extensions, its output folder, and the command that fills that.
const GENERATORS: &[(&[&str], &[&str], &str, &str)] = &[
    (&["docusaurus.config"], SCRIPTS, "build", "npm run build"),
    (&["astro.config"], SCRIPTS, "dist", "npm run build"),
    (&[".eleventy", "eleventy.config"], SCRIPTS, "_site", "npx @11ty/eleventy"),
    (&["mkdocs"], DATA, "site", "mkdocs build"),
    (&["hugo", "config/_default/hugo", "config/_default/config"], DATA, "public", "hugo"),
    (&["_config"], DATA, "_site", "jekyll build"),
    (&["config", "zola"], DATA, "public", "hugo` or `zola build"),
    (&["book"], &["toml"], "book", "mdbook build"),
    (&["gatsby-config"], SCRIPTS, "public", "npm run build"),
    (&[".vitepress/config"], SCRIPTS, ".vitepress/dist", "npx vitepress build"),
    (&["pelicanconf"], &["py"], "output", "pelican"),
];
const OUTPUT_FOLDERS: [&str; 5] = ["public", "_site", "dist", "build", "site"];

#[derive(clap::Args)]
pub struct Options {
    dir: PathBuf,
    /// The site as it was built, or a mirror of it, which decides what is public [default: the generator's output folder]
    #[arg(long, value_name = "FOLDER")]
    built: Option<PathBuf>,
    /// Go by the sources alone, for a site that can no longer be built. What a rule unknown here hid is then published
    #[arg(long, conflicts_with_all = ["built", "selector"])]
    unchecked: bool,
    /// Where a built page has its content, such as article or .post-body [default: where the source's words are]
    #[arg(long, value_name = "CSS", value_parser = selector)]
    selector: Option<Selector>,
    /// Front matter to keep as metadata, which is public: some keys, or all
    #[arg(long, value_name = "KEY,KEY", value_delimiter = ',')]
    metadata: Vec<String>,
    /// Give the pages of a folder a type of the model, whose fields are filled from front matter. It may be given several times
    #[arg(long = "type", value_name = "FOLDER=TYPE", value_parser = Typing::parse)]
    types: Vec<Typing>,
    /// Give slugs of one segment, and make no tree and no home page
    #[arg(long)]
    flat: bool,
    /// Names the site, so that later runs from another path update the same articles [default: the folder's path]
    #[arg(long)]
    site: Option<String>,
}

pub async fn import(run: &mut Import<'_>, options: Options) -> anyhow::Result<()> {
    let Options { dir: root, built, unchecked, selector, metadata, types, flat, site: name } = options;
    let full_path = root.canonicalize().with_context(|| format!("{} cannot be read", root.display()))?;
    ensure!(full_path.is_dir(), "{} is a file. Name the folder that holds the site", root.display());
    let mut site = Site::new(
        format!("markdown {} ", name.unwrap_or_else(|| full_path.display().to_string())),
        run.locale_or(None),
    )?;
    (site.folder, site.is_whole, site.is_flat) = (Some(full_path), true, flat);
    site.metadata = metadata.iter().map(|key| key.trim().into()).collect();
    site.types = Typing::resolve(&types, &run.app.model())?;
    let folders = Vec::from_iter(site.types.iter().map(|(folder, _)| folder.clone()));
    if root.join(MODEL_FILE).is_file() {
        take_model(run, &root.join(MODEL_FILE)).await?;
        site.types.extend(run.app.model().article_types().map(|own| (MODEL_FILE.into(), own.id)));
    }
    let mut tree =
        Tree { dates: run.dates, run, root: &root, site, output: None, is_judged: false, opened: HashSet::new() };

    let generator = GENERATORS.iter().find(|(names, extensions, ..)| tree.find(names, extensions).is_some());
    let own = generator.map(|(.., output, _)| *output).filter(|output| tree.holds(output));
    let usual = OUTPUT_FOLDERS.into_iter().find(|output| tree.holds(Path::new(output).join("index.html")));
    let output = built.or(own.or(usual).map(|output| root.join(output)));
    if let Some((.., command)) = generator.filter(|_| output.is_none() && !unchecked) {
        return Err(anyhow!(
            "{} holds a site's sources, and only the built site says what is public. Run `{command}` there, or name its output \
             or a mirror of the live site with --built FOLDER. If it can no longer be built, --unchecked goes by the sources alone",
            root.display()
        ));
    }
    tree.site.is_plain = generator.is_none() && output.is_none();
    (tree.output, tree.is_judged) =
        (output.as_deref().and_then(|own| own.canonicalize().ok()), output.is_some() && !unchecked);
    // Each reader returns whether it recognised the site.
    for read in [docusaurus::read, astro::read, eleventy::read, hugo::read, jekyll::read, plain::read] {
        if read(&mut tree)? {
            break;
        }
    }
    if tree.is_judged {
        plain::read_strays(&mut tree)?;
    }
    let Tree { mut site, opened, .. } = tree;
    ensure!(!opened.is_empty(), "{} holds no Markdown pages", root.display());
    for folder in folders {
        ensure!(
            opened.iter().any(|path| lies_in(path, &folder)),
            "--type names `{folder}`, and no page is in such a folder"
        );
    }
    if let Some(folder) = output.filter(|_| !unchecked) {
        let built = Built::read(&folder, &site.base)?;
        built::judge(run, &mut site, built, selector)?;
    }
    site.import(run).await
}

/// Applies the model of an export to a database that has no types yet.
async fn take_model(run: &Import<'_>, file: &Path) -> anyhow::Result<()> {
    let (sdl, present) = (read_exactly(file)?, run.app.model());
    if present.types.is_empty() {
        let options = remodelling::Options { dry_run: run.dry_run, ..Default::default() };
        let applied = remodelling::set(run.app, run.actor, &sdl, options).await;
        applied.with_context(|| format!("The model in {} cannot be applied", file.display()))?;
        if run.dry_run {
            remodelling::pretend(run.app, &sdl)?;
        }
    } else if present.sdl != sdl {
        run.report.note(
            Place { file, line: 1 },
            "This database has another model, which stays. Values go to the fields of the same names.",
        );
    }
    Ok(())
}

fn selector(css: &str) -> Result<Selector, &'static str> {
    Selector::parse(css).or(Err("give a CSS selector, such as article or .post-body"))
}
