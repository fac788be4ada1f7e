//! Finding an article by any slug that it ever had: the resolver's step for slugs, without an address around it.

use super::{
    facts::{AddressFacts, Asking},
    walk::{Found, Walk},
};
use crate::{
    domain::{Actor, AskedSlug, Preference, Result, Subject},
    features::{App, content::Article},
};

#[derive(Clone, Debug)]
pub enum Lookup {
    Current(Article),
    /// The redirect is not `permanent` if it rests on fallback, since it ends when the translation arrives.
    Moved {
        article: Article,
        permanent: bool,
    },
    Gone,
}

impl Lookup {
    /// The subjects that this result depends on. The list is empty if any change may alter it.
    pub fn subjects(&self) -> Vec<Subject> {
        match self {
            Self::Current(article) | Self::Moved { article, .. } => vec![Subject::Article(article.head.id)],
            Self::Gone => Vec::new(),
        }
    }
}

/// Finds an article by a present or old slug. A present slug takes one statement, which can read the body too.
pub async fn by_slug(
    app: &App,
    actor: Actor,
    argument: &str,
    wanted: Preference,
    asking: Asking,
) -> Result<Option<Lookup>> {
    let Some(AskedSlug { slug, spelled }) = AskedSlug::parse(argument) else { return Ok(None) };
    let mut facts = AddressFacts::new(app, app.store.read(), actor);
    facts.asking = asking;
    let reached = match facts.settle(|facts| Walk::new(facts, &wanted).by_slug(&slug, None, Default::default())).await?
    {
        Some(Found::Article(reached)) => reached,
        other => return Ok(other.map(|_| Lookup::Gone)),
    };
    // A slug stays its article's whichever page is the home.
    let permanent = reached.locale.as_ref().is_none_or(|locale| *locale == reached.article.text.locale);
    let article = reached.article.at_its_address();
    Ok(Some(if article.text.slug.as_str() == spelled {
        Lookup::Current(article)
    } else {
        Lookup::Moved { article, permanent }
    }))
}
