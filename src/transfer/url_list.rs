//! The addresses of a sitemap, or of a file with one a line.

use std::path::Path;

use anyhow::{Context, bail, ensure};
use quick_xml::{Reader, escape::unescape, events::Event};

use super::{read_text, with_slash};

pub fn read(file: &Path) -> anyhow::Result<Vec<String>> {
    let text = read_text(file)?;
    let urls = if text.trim_start().starts_with('<') {
        of_sitemap(&text).with_context(|| format!("{} cannot be read as a sitemap", file.display()))?
    } else {
        let lines = text.lines().map(|line| line.trim().trim_matches('"'));
        lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(with_slash).collect()
    };
    ensure!(!urls.is_empty(), "{} holds no address", file.display());
    Ok(urls)
}

/// Returns the `loc` of each `url` in a sitemap, but not those of its images.
fn of_sitemap(xml: &str) -> anyhow::Result<Vec<String>> {
    let (mut reader, mut urls, mut depth, mut start) = (Reader::from_str(xml), Vec::new(), 0, 0);
    reader.config_mut().allow_dangling_amp = true;
    loop {
        let before = reader.buffer_position() as usize;
        match reader.read_event()? {
            Event::Start(tag) if tag.local_name().into_inner() == "sitemapindex" => {
                bail!("it is an index of other sitemaps, and nothing is fetched. Download those, and check each")
            }
            Event::Start(_) => (depth, start) = (depth + 1, reader.buffer_position() as usize),
            Event::End(tag) => {
                if depth == 3 && tag.local_name().into_inner() == "loc" {
                    let text = xml[start..before].trim();
                    let literal = text.strip_prefix("<![CDATA[").and_then(|rest| rest.strip_suffix("]]>"));
                    urls.push(
                        literal.map(Into::into).or_else(|| unescape(text).ok()).unwrap_or(text.into()).into_owned(),
                    );
                }
                depth -= 1;
            }
            Event::Eof if depth == 0 => return Ok(urls),
            Event::Eof => bail!("it is cut off"),
            _ => {}
        }
    }
}
