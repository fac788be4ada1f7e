//! Storing and removing redirects, with chains flattened and loops refused.

use std::collections::{BTreeSet, HashMap};

use entity::redirect;
use sea_orm::{ColumnTrait, EntityTrait, Iterable, QueryFilter, QuerySelect, sea_query::OnConflict};

use super::list::{self, Listed};
use crate::domain::Kind;
use crate::{
    domain::{
        Action, Actor, Details, Error, Event, EventType, Extras, Field, Locale, Preference, Problem, Result, SiteUrl,
        message, parse_all, parse_article_id, site_url::MAX_PARAMETERS,
    },
    features::{
        App, Imported,
        addresses::{
            facts::{AddressFacts, Step},
            rule::{Rule, Target},
            stems,
            walk::{Found, MAX_HOPS, Reason, Walk},
        },
        conditions, destinations,
    },
    store::{VALUES_IN_STATEMENT, Write},
};

/// A redirect as given. Exactly one of `to`, `article_id` and `gone` must be set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NewRedirect {
    pub from: String,
    pub to: Option<String>,
    pub article_id: Option<String>,
    pub locale: Option<String>,
    pub gone: bool,
    pub is_temporary: bool,
}

/// The changes of one transaction, which are made in memory and then stored together.
struct Batch<'a> {
    facts: AddressFacts<'a>,
    /// For each target key, the keys of the rules that point at it.
    pointing: HashMap<i64, Vec<i64>>,
    /// The keys of the changed rules, in the order in which they are stored.
    changed: Vec<i64>,
    events: Vec<Event>,
}

pub async fn set(app: &App, actor: Actor, new: NewRedirect) -> Result<Listed> {
    replace(app, actor, None, new).await
}

/// Stores a redirect in place of the one from `earlier`, whose address it may correct.
pub async fn replace(app: &App, actor: Actor, earlier: Option<&SiteUrl>, new: NewRedirect) -> Result<Listed> {
    actor.require(Action::SetRedirects)?;
    let rule = parse(app, new, false).await?;
    let (mut write, source) = (app.write_for(actor, Action::SetRedirects).await?, rule.source.clone());
    if let Some(earlier) = earlier.filter(|earlier| earlier.key() != source.key()) {
        delete(&mut write, earlier).await?;
    }
    store(app, &mut write, vec![Ok(rule)]).await?.remove(0)?;
    if source.is_prefix() {
        ensure_no_way_back(app, &write, &source).await?;
    }
    let work = |facts: &AddressFacts| facts.rule(&source)?.map_or(Ok(None), |rule| list::of_rule(facts, rule));
    let listed = AddressFacts::new(app, write.db(), write.actor()).settle(work).await?;
    // There is no answer if the target's host was blocked while this write waited for the lock.
    let listed = listed.ok_or_else(|| Problem::not_allowed(message!("destination-barred")).at("to"))?;
    write.commit().await.map(|()| listed)
}

/// Fails if a redirect into the new `prefix` leads back to itself. Imports skip this check, since it reads every row.
async fn ensure_no_way_back(app: &App, write: &Write, prefix: &SiteUrl) -> Result<()> {
    let into_it =
        conditions::has_words(&[redirect::Column::Target.into_expr()], prefix.path.trim_end_matches(['*', '/']));
    let select = redirect::Entity::find().filter(redirect::Column::TargetKey.is_not_null()).filter(into_it);
    let rules: Vec<_> =
        select.limit(VALUES_IN_STATEMENT as u64).all(write.db()).await?.into_iter().filter_map(Rule::read).collect();
    let (wanted, through) = (Preference::default(), Reason::Redirect(prefix.to_string()));
    let loops = |facts: &AddressFacts, rule: &Rule| {
        let mut walk = Walk::new(facts, &wanted);
        Ok(!rule.source.is_prefix()
            && matches!(walk.apply(rule, &rule.source)?, Some(Found::Loop(_)))
            && walk.reasons.contains(&through))
    };
    let any = AddressFacts::new(app, write.db(), write.actor()).settle_all(&rules, loops).await?.contains(&true);
    if any { Err(Problem::invalid(message!("redirect-loops")).at("to")) } else { Ok(()) }
}

/// Leads the addresses that a merged home page had in `locales` to its heir.
pub async fn hand_on_home(app: &App, write: &mut Write, locales: Vec<Locale>, heir_id: i64) -> Result<()> {
    let rule = |locale: Locale| {
        let source = app.addresses.relative(SiteUrl::parse(&app.addresses.templates.home(&locale)?)?);
        let target = Target::Article { id: heir_id, locale: Some(locale), extras: Extras::default() };
        // A later home page takes the address back.
        Some(Ok(Rule { key: source.key(), source, target, permanent: false, is_imported: false }))
    };
    store(app, write, locales.into_iter().rev().filter_map(rule).collect()).await.map(drop)
}

/// Removes a redirect, and returns its source as it was stored.
pub async fn remove(app: &App, actor: Actor, from: &str) -> Result<String> {
    actor.require(Action::SetRedirects)?;
    let source = SiteUrl::parse_source(from).field("from")?;
    let mut write = app.write_for(actor, Action::SetRedirects).await?;
    let removed = delete(&mut write, &source).await?.ok_or(Error::NotFound("redirect"))?;
    write.commit().await.map(|()| removed.to_string())
}

async fn delete(write: &mut Write, source: &SiteUrl) -> Result<Option<SiteUrl>> {
    let chosen = redirect::Column::SourceKey.eq(source.key());
    let stored = redirect::Entity::find().filter(chosen.clone()).one(write.db()).await?;
    let Some(Rule { source, target, .. }) = stored.and_then(Rule::read) else { return Ok(None) };
    redirect::Entity::delete_many().filter(chosen).exec(write.db()).await?;
    let details = Details::new().removed("from", source.to_string()).and(Target::change(Some(&target), None));
    write.emit(Event { article_id: target.article_id(), ..Event::new(EventType::RedirectRemoved).with(details) });
    Ok(Some(source))
}

/// Imports redirects in one transaction, which a dry run rolls back, and returns an outcome for each.
pub async fn import(app: &App, actor: Actor, all: Vec<NewRedirect>, dry_run: bool) -> Result<Vec<Result<Imported>>> {
    let mut rules = Vec::new();
    for new in all {
        rules.push(parse(app, new, true).await);
    }
    let mut write = app.store.bulk_write().await?;
    write.act_as(actor, None);
    let outcomes = store(app, &mut write, rules).await?;
    if !dry_run {
        write.commit().await?;
    }
    Ok(outcomes)
}

/// Checks a new redirect. This may call an outside service, so no transaction may be open.
async fn parse(app: &App, new: NewRedirect, is_imported: bool) -> Result<Rule> {
    let targets =
        [new.to.is_some(), new.article_id.is_some(), new.gone].into_iter().filter(|&is_given| is_given).count();
    let is_one = if targets == 1 { Ok(()) } else { Err(Problem::invalid(message!("redirect-one-target"))) };
    let locale = new.locale.as_deref().map(|tag| match new.article_id {
        Some(_) => Ok(Locale::parse(tag)?),
        None => Err(Problem::invalid(message!("locale-without-article"))),
    });
    parse_all! {
        source = SiteUrl::parse_source(&new.from).field("from"),
        to = is_one.and(new.to.as_deref().map(SiteUrl::parse_given).transpose()).field("to"),
        id = new.article_id.as_deref().map(parse_article_id).field("articleId"),
        locale = locale.field("locale"),
    }
    if source.extras.parameters.len() > MAX_PARAMETERS {
        return Err(Problem::limit(MAX_PARAMETERS, message!("too-many-parameters", max = MAX_PARAMETERS)).at("from"));
    }
    let target = match (to, id) {
        (Some(to), _) if to.is_prefix() && !source.is_prefix() => {
            return Err(Problem::invalid(message!("star-without-prefix")).at("to"));
        }
        (Some(to), _) if let Some(file) = app.addresses.as_file(&to) => Target::Address(file),
        (Some(to), _) if app.addresses.is_on_site(&to) => Target::Address(app.addresses.relative(to)),
        (Some(to), _) => {
            destinations::check(app, &new.to.unwrap_or_default()).await.map_err(|error| error.about("to"))?;
            Target::Address(to)
        }
        (None, Some(id)) => Target::Article { id, locale, extras: Extras::default() },
        (None, None) => Target::Gone,
    };
    Ok(Rule { key: source.key(), source, target, permanent: new.gone || !new.is_temporary, is_imported })
}

/// The outer error ends the transaction; an inner one is that rule's alone.
async fn store(app: &App, write: &mut Write, rules: Vec<Result<Rule>>) -> Result<Vec<Result<Imported>>> {
    let mut batch = Batch::read(app, write, &rules.iter().flatten().collect::<Vec<_>>()).await?;
    let mut outcomes = Vec::new();
    for rule in rules {
        outcomes.push(match rule {
            Ok(rule) => batch.set(rule).await?,
            Err(error) => Err(error),
        });
    }
    let (mut seen, Batch { facts, changed, events, .. }) = (BTreeSet::new(), batch);
    let rules: Vec<_> = changed.iter().filter(|&key| seen.insert(key)).flat_map(|key| &facts.rules[key]).collect();
    stems::store(write.db(), rules.iter().flat_map(|rule| rule.source.stem_keys()).collect()).await?;
    let rows: Vec<_> = rules.into_iter().map(Rule::row).collect();
    let columns = redirect::Column::iter().filter(|column| !matches!(column, redirect::Column::Id));
    let or_update = OnConflict::column(redirect::Column::SourceKey).update_columns(columns).to_owned();
    for rows in rows.chunks(VALUES_IN_STATEMENT / 10) {
        redirect::Entity::insert_many(rows.to_vec())
            .on_conflict(or_update.clone())
            .exec_without_returning(write.db())
            .await?;
    }
    events.into_iter().for_each(|event| write.emit(event));
    Ok(outcomes)
}

impl<'a> Batch<'a> {
    /// Reads ahead what the rules are likely to need.
    async fn read(app: &'a App, write: &'a Write, rules: &[&Rule]) -> Result<Self> {
        let (mut facts, mut pointing) =
            (AddressFacts::new(app, write.db(), write.actor()), HashMap::<_, Vec<_>>::new());
        let chained =
            redirect::Entity::find().filter(redirect::Column::TargetKey.is_in(rules.iter().map(|rule| rule.key)));
        for rule in chained.all(write.db()).await?.into_iter().filter_map(Rule::read) {
            pointing.entry(rule.target.key().unwrap_or_default()).or_default().push(rule.key);
            facts.rules.insert(rule.key, Some(rule));
        }
        facts.settle_all(rules, |facts, rule| facts.rule(&rule.source).and_then(|_| ensure_free(facts, rule))).await?;
        facts.settle_all(rules, |facts, rule| flattened(facts, rule)).await?;
        Ok(Self { facts, pointing, changed: Vec::new(), events: Vec::new() })
    }

    async fn set(&mut self, mut rule: Rule) -> Result<Result<Imported>> {
        // The rule is put in place before the check, so that a loop back to it is seen.
        let earlier = self.facts.put(&rule.source, Some(rule.clone()));
        let checked = self.facts.settle(|facts| Ok(ensure_free(facts, &rule)?.and(flattened(facts, &rule)?))).await?;
        self.facts.put(&rule.source, earlier.clone());
        rule.target = match checked {
            Ok(target) => target,
            Err(error) => return Ok(Err(error)),
        };
        let outcome = match &earlier {
            None => Imported::Created,
            Some(earlier) if (&earlier.target, earlier.permanent) == (&rule.target, rule.permanent) => {
                return Ok(Ok(Imported::Unchanged));
            }
            Some(earlier) if rule.is_imported && !earlier.is_imported => return Ok(Ok(Imported::EditedSince)),
            Some(_) => Imported::Updated,
        };
        let change = Target::change(earlier.as_ref().map(|earlier| &earlier.target), Some(&rule.target));
        let change = change.changed("permanent", earlier.is_none_or(|earlier| earlier.permanent), rule.permanent);
        let event =
            Event::new(EventType::RedirectSet).with(Details::new().added("from", rule.source.to_string()).and(change));
        self.events.push(Event { article_id: rule.target.article_id(), ..event });
        self.facts.put(&rule.source, Some(rule.clone()));
        let mut keys = vec![rule.key];
        // Chains are not flattened through a temporary redirect, since they must end at its source once it is removed.
        if rule.target != Target::Gone && rule.permanent {
            keys.extend(self.pointing.remove(&rule.key).unwrap_or_default());
        }
        for &key in &keys {
            if let Some(own) =
                self.facts.rules.get_mut(&key).and_then(Option::as_mut).filter(|own| own.target.key() == Some(rule.key))
            {
                own.target = rule.target.clone();
            }
        }
        if let Some(target_key) = rule.target.key() {
            self.pointing.entry(target_key).or_default().extend(&keys);
        }
        self.changed.extend(keys);
        Ok(Ok(outcome))
    }
}

fn ensure_free(facts: &AddressFacts, rule: &Rule) -> Step<Result<()>> {
    let wanted = Preference::default();
    let mut walk = Walk::new(facts, &wanted);
    let templates = &facts.app.addresses.templates;
    let may_be_present = !templates.fits(&rule.source).is_empty() || !templates.home_fits(&rule.source).is_empty();
    if may_be_present && !rule.source.is_prefix() {
        walk.follow(&rule.source)?;
    }
    let conflict = || Error::Conflict { field: "from", message: message!("address-is-article") };
    Ok(if walk.reasons.first() == Some(&Reason::Present) { Err(conflict()) } else { Ok(()) })
}

/// The end of the chain that `rule` begins, unless a temporary redirect lies on the way.
fn flattened(facts: &AddressFacts, rule: &Rule) -> Step<Result<Target>> {
    let (addresses, wanted) = (&facts.app.addresses, Preference::default());
    let request = match rule.source.is_prefix() {
        true => {
            SiteUrl::parse(&format!("{}-any-", rule.source.path.trim_end_matches('*'))).unwrap_or(rule.source.clone())
        }
        false => rule.source.clone(),
    };
    let mut walk = Walk::new(facts, &wanted);
    let found = walk.apply(&Rule { permanent: true, ..rule.clone() }, &request)?;
    Ok(match (&rule.target, found) {
        _ if walk.reasons.contains(&Reason::TooLong) => {
            Err(Problem::limit(MAX_HOPS, message!("chain-too-long", max = MAX_HOPS)).at("to"))
        }
        (Target::Article { .. }, Some(Found::Article(reached))) if reached.article.head.kind == Kind::Data => {
            Err(Problem::not_allowed(message!("data-has-no-address")).at("articleId"))
        }
        (Target::Article { .. }, None | Some(Found::Gone)) => Err(Error::NotFound("article")),
        // `/*` to `/en/*` is allowed: it leads to articles, and gives no answer where it finds none.
        (Target::Address(to), Some(Found::Loop(_)))
            if to.is_prefix()
                && to.is_under(&rule.source)
                && to.depth() > rule.source.depth()
                && to.for_request(&request, &rule.source).is_some_and(|next| !addresses.fits(&next).is_empty()) =>
        {
            Ok(rule.target.clone())
        }
        (_, Some(Found::Loop(_))) => Err(Problem::invalid(message!("redirect-loops")).at("to")),
        (Target::Address(to), _) if to.is_prefix() || walk.reasons.contains(&Reason::Temporary) => {
            Ok(rule.target.clone())
        }
        // A redirect to the front page stays one, whichever article is there.
        (Target::Address(_), Some(Found::Article(reached))) if !reached.article.head.is_home => {
            Ok(Target::Article { id: reached.article.head.id, locale: reached.locale, extras: reached.extras })
        }
        (Target::Address(_), Some(Found::Address { url, .. })) => Ok(Target::Address(url)),
        // Any other target is kept as given, since an address that is gone may come back.
        (target, _) => Ok(target.clone()),
    })
}
