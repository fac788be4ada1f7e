//! Finds which generator a folder is for, and imports its pages.

use std::path::Path;

use anyhow::{Context, ensure};

use super::{astro, docusaurus, eleventy, hugo, jekyll, plain, tree::Tree};
use crate::transfer::{Import, site::Site};

/// `name` identifies the source across runs. It defaults to the folder's full path.
pub async fn import(run: &mut Import<'_>, root: &Path, name: Option<String>) -> anyhow::Result<()> {
    let full_path = root.canonicalize().with_context(|| format!("{} cannot be read", root.display()))?;
    ensure!(full_path.is_dir(), "{} is a file. Name the folder that holds the site", root.display());
    let mut site = Site::new(
        format!("markdown {} ", name.unwrap_or_else(|| full_path.display().to_string())),
        run.locale_or(None),
    )?;
    (site.folder, site.is_whole) = (Some(full_path), true);
    let mut tree = Tree { dates: run.dates, run, root, site, sheets: 0 };
    // Each reader returns whether it recognised the site.
    for read in [docusaurus::read, astro::read, eleventy::read, hugo::read, jekyll::read, plain::read] {
        if read(&mut tree)? {
            break;
        }
    }
    ensure!(tree.sheets > 0, "{} holds no Markdown pages", root.display());
    tree.site.import(run).await
}
