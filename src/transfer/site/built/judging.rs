//! Gives each source the address, language and words of its built page, and hides those that have none.

use std::collections::HashSet;

use anyhow::ensure;
use scraper::{Html, Selector};

use super::{Built, cleaning, finding::Finder, leftovers, matching, page::BuiltPage, words};
use crate::{
    domain::{Locale, Time, markdown::Renderer},
    transfer::{
        Import, html,
        site::{Content, Page, Site, State, markup::outside_code},
    },
};

/// From how many pages the place of the content is learnt.
const SAMPLE: usize = 50;

pub fn judge(run: &mut Import, site: &mut Site, mut built: Built, selector: Option<Selector>) -> anyhow::Result<()> {
    let matches = matching::all(site, &built)?;
    let matched = Vec::from_iter(matches.iter().enumerate().filter_map(|(source, at)| Some((source, (*at)?))));
    // Going on would make drafts of all that an earlier run has published.
    ensure!(
        !matched.is_empty() || site.pages.iter().filter(|page| page.is_public()).count() < 3,
        "No page in {} comes from these sources. Name the site's own built form with --built",
        built.folder.display()
    );
    let (mut finder, renderer) = (Finder::new(selector), Renderer::new(Vec::new()));
    for &(source, at) in matched.iter().step_by(1 + matched.len() / SAMPLE) {
        if let Ok(document) = built.pages[at].document() {
            finder.learn(&document, &site.content(&site.pages[source])?.body);
        }
    }
    adopt_site(run, site, &mut built);
    run.report.progress.set_length(matches.len() as u64);
    for (source, at) in matches.into_iter().enumerate() {
        run.report.progress.inc(1);
        let Some(at) = at else {
            hide(&mut site.pages[source], run.app.clock.now());
            continue;
        };
        let mut content = site.content(&site.pages[source])?;
        let outcome = built.pages[at]
            .document()
            .and_then(|document| adopt_text(&mut content, &built.pages[at], &document, &finder, &renderer));
        site.pages[source].content = site.spool(&content)?;
        adopt_place(site, source, &mut built, at);
        if let Err(cause) = outcome {
            run.report.fail(site.pages[source].place(), cause);
            site.pages[source].state = State::Stray;
        }
    }
    site.pages.retain(|page| page.state != State::Stray);
    leftovers::account_for(run, site, &built, matched.into_iter().map(|(_, at)| at).collect())?;
    site.built = Some(built);
    Ok(())
}

fn adopt_site(run: &Import, site: &mut Site, built: &mut Built) {
    site.url = built.url.take().or(site.url.take());
    site.base.clone_from(&built.base);
    site.mounts.push((format!("{}/", built.base), built.folder.clone()));
    let pages = built.pages.iter().filter(|page| page.leads_to.is_none());
    // A theme may write one language on every page of a site that is configured for several.
    if site.languages.len() > 1 && HashSet::<_>::from_iter(pages.filter_map(|page| page.language.as_ref())).len() == 1 {
        built.pages.iter_mut().for_each(|page| page.language = None);
    }
    let of_home =
        built.at(&format!("{}/", built.base)).map(|at| &built.pages[at]).filter(|home| home.leads_to.is_none());
    let is_default = |locale: &Locale| locale.language() == site.default_locale.language();
    let of_home = of_home.and_then(|home| site.language_of(home)).filter(|own| run.locale.is_none() || is_default(own));
    let alike = || built.pages.iter().filter_map(|page| site.language_of(page)).find(is_default);
    site.default_locale = of_home.or_else(alike).unwrap_or(site.default_locale.clone());
}

impl Site {
    pub(super) fn language_of(&self, page: &BuiltPage) -> Option<Locale> {
        let named = page.language.as_deref()?;
        self.languages.get(&named.to_lowercase()).cloned().or(Locale::parse_leniently(named).ok())
    }
}

fn hide(page: &mut Page, now: Time) {
    page.state = match page.state {
        State::Public | State::Unsure(_) if !page.has_text => State::Unbuilt("It has no text, and no built page."),
        State::Public if page.date > Some(now) => State::Unsure("It is not built, and its date is in the future."),
        State::Public | State::Unsure(_) => State::Unsure("The built site has no page for it."),
        hidden => hidden,
    };
}

fn adopt_place(site: &mut Site, source: usize, built: &mut Built, at: usize) {
    let locale = site.language_of(&built.pages[at]);
    let page = &mut site.pages[source];
    page.addresses.first().into_iter().for_each(|expected| built.pages[at].prefer(expected));
    let BuiltPage { address, other_address, noindex, .. } = &built.pages[at];
    // Hosts also get aliases as a file of redirects, which leaves no page.
    let aliases = page.addresses.iter().skip(1).filter(|alias| !built.serves(alias));
    let as_file = other_address.iter().filter(|other| other.ends_with(".html"));
    page.addresses = [address].into_iter().chain(as_file).chain(aliases).cloned().collect();
    (page.state, page.noindex) = (if page.is_withheld { State::Draft } else { State::Public }, *noindex);
    if let Some(locale) = locale {
        // A folder that only looks like a language does not make its pages translations.
        if locale.language() != page.locale.language() {
            page.group = format!("{} under {}", page.keys[0], page.locale).into();
            page.keys.insert(0, page.group.clone());
        }
        page.locale = locale;
    }
    if site.path_within(address, &site.pages[source].locale).is_some_and(|path| path.is_empty()) {
        site.pages[source].name = "home".into();
    }
}

/// Replaces whatever of the title and the text would show something that the built page does not.
fn adopt_text(
    content: &mut Content,
    page: &BuiltPage,
    document: &Html,
    finder: &Finder,
    renderer: &Renderer,
) -> Result<(), String> {
    let title = words::plain(&content.title);
    let is_title_shown = !title.is_empty()
        && (words::includes(&words::plain(&page.headlines), &title)
            || words::includes(&words::plain(&words::text_of(document.root_element())), &title));
    if !page.title.is_empty() && (!is_title_shown || content.title.contains("{{") && !page.headlines.contains("{{")) {
        content.title.clone_from(&page.title);
    }
    let ours = Html::parse_fragment(&renderer.html(&content.body));
    if !std::mem::take(&mut content.left).is_empty()
        || has_unseen_markup(&content.body)
        || !words::includes(&words::shown(document.root_element()), &words::shown(ours.root_element()))
    {
        content.body = html::to_markdown(&cleaning::clean(finder.find(document, &content.body), &content.title))?;
    }
    Ok(())
}

/// Whether a text has markup that would not show as words: a component, a template in an address, or a hidden note.
fn has_unseen_markup(body: &str) -> bool {
    let markup =
        pattern!(r#"(?m)<[A-Z][a-z]\w*[\s/.]|<[a-z]+-[a-z-]+[\s/>]|[("'=]\{[{%]|^ {0,3}\[[^\[\]]*\]:\s*(#|<>)\s"#);
    outside_code(body, markup, |_, _| Some(String::new())).len() < body.len()
}
