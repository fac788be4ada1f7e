//! Eleventy, by its default conventions, since its configuration is code.

use std::path::{Path, PathBuf};

use chrono::NaiveTime;
use regex::Captures;

use super::{
    paths,
    sheet::{Facts, Sheet},
    templates,
    tree::{MAX_PLACEHOLDERS, SCRIPTS, Tree, glob, parts},
};
use crate::{
    domain::{Kind, Locale, Slug, SlugStyle},
    transfer::site::{State, path_of},
};

pub fn read(tree: &mut Tree) -> anyhow::Result<bool> {
    let Some(config) = tree.find(&[".eleventy", "eleventy.config"], SCRIPTS) else { return Ok(false) };
    let folder = |name, default: &str| {
        tree.setting(&config, name)
            .unwrap_or(default.into())
            .trim_start_matches("./")
            .trim_matches(['.', '/'])
            .to_owned()
    };
    let input = PathBuf::from(folder("input", ""));
    let machinery = [("includes", "_includes"), ("layouts", "_includes"), ("data", "_data"), ("output", "_site")]
        .map(|(name, default)| folder(name, default));
    let listed = [".gitignore".as_ref(), ".eleventyignore".as_ref(), &*input.join(".eleventyignore"), &*config]
        .map(|file: &Path| tree.text(file));
    let added =
        pattern!(r#"ignores\.add\(\s*["']([^"']+)"#).captures_iter(&listed[3]).map(|found| found.extract::<1>().1[0]);
    let lines = listed[..3]
        .iter()
        .flat_map(|text| text.lines())
        .chain(added)
        .map(|line| line.trim().trim_start_matches("./").trim_matches('/'));
    let ignored: Vec<_> = lines
        .filter(|line| !line.is_empty() && !line.starts_with(['#', '!']))
        .filter_map(|line| glob(line, false))
        .collect();
    [&*input, "".as_ref(), "public".as_ref()].iter().for_each(|folder| tree.mount("/", folder));
    for path in tree.files(&input)?.iter().filter(|path| paths::is_markdown(path.as_ref())) {
        let file = input.join(path);
        let Some(mut sheet) = tree.open(&file) else { continue };
        let is_code_said = inherit(tree, &input, path, &mut sheet)?;
        let mut facts = facts(tree, path, &mut sheet);
        let is_ignored = file
            .ancestors()
            .chain(Path::new(path).ancestors())
            .any(|own| ignored.iter().any(|pattern| pattern.is_match(own)));
        let is_machinery = machinery.iter().any(|folder| !folder.is_empty() && Path::new(path).starts_with(folder));
        let has_no_page = sheet.front.says("permalink") == Some(false) || !sheet.front.get("pagination").is_null();
        facts.hide_if(
            is_ignored || is_machinery || has_no_page || sheet.is_about_the_project(),
            State::Unbuilt("Eleventy builds no article from it."),
        );
        facts.hide_if(
            sheet.front.says("eleventyExcludeFromCollections") == Some(true),
            State::Unsure("It is kept out of all collections."),
        );
        facts.hide_if(
            is_code_said || !sheet.front.get("eleventyComputed")["permalink"].is_null(),
            State::Unsure("Code decides whether and where it is built."),
        );
        facts.hide_if(
            facts.addresses.is_empty(),
            State::Unsure("Its `permalink` is a template that cannot be followed here."),
        );
        sheet.body = templates::liquid(&sheet.body, "", &mut sheet.left);
        tree.add(sheet, Ok(facts))?;
    }
    Ok(true)
}

/// Applies the data files of a page and its folders. Returns whether a script among them sets a permalink or a draft.
fn inherit(tree: &Tree, input: &Path, path: &str, sheet: &mut Sheet) -> anyhow::Result<bool> {
    let folders = Path::new(path).ancestors().skip(1).filter_map(|folder| Some(folder.join(folder.file_name()?)));
    let mut is_code_said = false;
    for stem in [Path::new(path).with_extension("")]
        .into_iter()
        .chain(folders)
        .map(|stem| input.join(stem).display().to_string())
    {
        if let Some(file) = tree.find(&[&stem], &["11tydata.json", "json"]) {
            sheet.front.inherit(&tree.data(&file)?);
        }
        let code = tree.find(&[&format!("{stem}.11tydata")], SCRIPTS).map(|file| tree.text(file)).unwrap_or_default();
        is_code_said |= code.contains("permalink") || pattern!(r"draft\W*:\s*true").is_match(&code);
    }
    Ok(is_code_said)
}

fn facts(tree: &Tree, path: &str, sheet: &mut Sheet) -> Facts {
    let (mut folders, stem) = parts(path);
    if stem != "index" && folders.last() != Some(&stem) {
        folders.push(stem);
    }
    let dated = folders.last().and_then(|last| paths::without_date(last));
    let name = dated.map_or(folders.last().copied().unwrap_or_default(), |(_, name)| name);
    let (mut is_known, title) = (true, sheet.front.peek("title").unwrap_or_default());
    let mut fill = |found: &Captures| match &*found[1].replace(' ', "") {
        "page.fileSlug" => name.into(),
        "page.filePathStem" => path.rsplit_once('.').map_or(path, |(stem, _)| stem).into(),
        "title|slug" | "title|slugify" => {
            Slug::from_title(&title, &tree.site.default_locale, SlugStyle::Ascii).to_string()
        }
        key => sheet.front.peek(key).unwrap_or_else(|| {
            is_known = false;
            String::new()
        }),
    };
    let own = sheet.front.peek("permalink").map_or(folders.join("/") + "/", |permalink| {
        pattern!(r"\{\{(.*?)\}\}").replacen(&permalink, MAX_PLACEHOLDERS, &mut fill).into()
    });
    let addresses = (is_known && !own.contains("{%")).then(|| path_of(&[&own])).into_iter().collect();
    // Dates such as `Last Modified` name a time that only the file system or git knows.
    if sheet.front.peek("date").is_some_and(|date| date.ends_with("Modified") || date.ends_with("Created")) {
        sheet.front.take("date");
    }
    let locale = folders.first().and_then(|top| Locale::named_by(top));
    let kind = if dated.is_some() || sheet.front.peek("date").is_some() { Kind::Post } else { Kind::Page };
    let within = &folders[usize::from(locale.is_some())..];
    let facts =
        Facts::new(format!("/{}", within.join("/")), if within.is_empty() { "" } else { name }, kind, addresses);
    Facts { locale, date: dated.map(|(day, _)| tree.dates.local(day.and_time(NaiveTime::MIN))), ..facts }
}
