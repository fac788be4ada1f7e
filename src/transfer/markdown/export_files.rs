//! Writes the files that exported texts use as `media/KEY/NAME`, and gives the paths to them.

use std::{collections::HashMap, fs, io::Write, path::Path};

use anyhow::Context;
use futures_util::TryStreamExt;
use serde_json::{Map, Value};

use crate::{
    domain::{
        Locale, Preference,
        media::{path, with_addresses},
    },
    features::{
        App,
        content::Head,
        media::{self, Media},
    },
};

/// Writes media files under the export's `root`, for a text that is `depth` folders below it.
pub struct Files<'a> {
    pub root: &'a Path,
    pub depth: usize,
}

impl Files<'_> {
    pub async fn localise(&self, app: &App, text: &str) -> anyhow::Result<String> {
        let files = media::by_keys(app, &[text]).await?;
        for file in files.values() {
            self.write(app, file).await?;
        }
        Ok(with_addresses(text, |one| files.get(one.key).map(|file| self.relative(file))))
    }

    /// Writes the article's cover file, and returns the front matter for it.
    pub async fn cover(&self, app: &App, head: &Head, locale: &Locale) -> anyhow::Result<Map<String, Value>> {
        let mut front = Map::new();
        for (path, alt) in self.described(app, head.cover_id.as_slice(), locale).await?.into_values() {
            front.insert("cover".into(), path.into());
            front.extend(alt.map(|alt| ("coverAlt".into(), alt.into())));
        }
        Ok(front)
    }

    /// Writes these files, and returns the path of each with its description in exactly `locale`.
    pub async fn described(
        &self,
        app: &App,
        ids: &[i64],
        locale: &Locale,
    ) -> anyhow::Result<HashMap<i64, (String, Option<String>)>> {
        let mut all = HashMap::new();
        for (id, file) in media::by_ids(app, ids).await? {
            self.write(app, &file).await?;
            let descriptions = media::descriptions(app, &[id]).await?.remove(&id).unwrap_or_default();
            let alt = media::alt(&descriptions, &Preference::of(locale.clone()).strict(true));
            all.insert(id, (self.relative(&file), alt.map(Into::into)));
        }
        Ok(all)
    }

    async fn write(&self, app: &App, file: &Media) -> anyhow::Result<()> {
        let folder = self.root.join("media").join(&file.key);
        if !folder.exists() {
            let mut parts =
                file.original(app).await.with_context(|| format!("The file {} cannot be read", file.name))?;
            fs::create_dir_all(&folder)?;
            let mut copy = fs::File::create_new(folder.join(&file.name))?;
            while let Some(part) = parts.try_next().await? {
                copy.write_all(&part)?;
            }
        }
        Ok(())
    }

    fn relative(&self, file: &Media) -> String {
        vec![".."; self.depth].join("/") + &path(&file.key, &file.name)
    }
}
