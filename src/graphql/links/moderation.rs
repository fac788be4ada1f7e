//! Reports of abuse, blocked hosts, and switching off an account's links.

use async_graphql::{Context, ID, Object, SimpleObject};

use super::link::ShortLink;
use crate::{
    domain::{PageRequest, Result},
    features::{
        destinations::hosts,
        links::{self, Named, reports},
    },
    graphql::{
        paging::connection,
        scalars::{DateTime, Nullable, id, int},
        scope::{Scope, shared},
    },
};

/// A visitor's report of a short link. It holds nothing about the reporter.
#[derive(SimpleObject)]
pub struct AbuseReport {
    /// For `resolveAbuseReport`.
    id: ID,
    /// The link that was reported.
    link: ShortLink,
    /// Where the link led when it was reported; `null` for a report from before that was kept.
    destination: Option<String>,
    /// A stranger's words, as stored and unescaped.
    reason: String,
    /// When it was sent.
    created_at: DateTime,
    /// When an editor resolved it.
    resolved_at: Option<DateTime>,
}

/// A host that links may not lead to, nor to any host under it.
#[derive(SimpleObject)]
pub struct BlockedHost {
    /// In lower case and punycode.
    host: String,
    /// When it was blocked.
    created_at: DateTime,
}

connection! {
    /// A page of reports.
    AbuseReportConnection of AbuseReport
}

connection! {
    /// A page of blocked hosts.
    BlockedHostConnection of BlockedHost
}

impl From<reports::Report> for AbuseReport {
    fn from(reports::Report { stored: report, link }: reports::Report) -> Self {
        Self {
            id: id(report.id),
            link: link.into(),
            reason: report.reason,
            destination: report.destination,
            created_at: report.created_at.into(),
            resolved_at: report.resolved_at.map(Into::into),
        }
    }
}

impl From<hosts::BlockedHost> for BlockedHost {
    fn from(blocked: hosts::BlockedHost) -> Self {
        Self { host: blocked.host, created_at: blocked.created_at.into() }
    }
}

#[derive(Default)]
pub struct Queries;

#[Object(name = "ModerationQueries")]
impl Queries {
    /// Open reports, or resolved ones, newest first. For editors.
    async fn abuse_reports(
        &self,
        context: &Context<'_>,
        #[graphql(default)] resolved: bool,
        first: Option<i32>,
        after: Option<String>,
    ) -> Nullable<AbuseReportConnection> {
        let Scope { app, actor, .. } = Scope::of(context);
        let page = shared(context, || reports::list(app, *actor, resolved, PageRequest::forward(first, after))).await;
        Some(page.map(|page| AbuseReportConnection(page.map(Into::into))))
    }

    /// Blocked hosts, newest first. For editors.
    async fn blocked_hosts(
        &self,
        context: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Nullable<BlockedHostConnection> {
        let Scope { app, actor, .. } = Scope::of(context);
        let page = shared(context, || hosts::list(app, *actor, PageRequest::forward(first, after))).await;
        Some(page.map(|page| BlockedHostConnection(page.map(Into::into))))
    }
}

#[derive(Default)]
pub struct Mutations;

#[Object(name = "ModerationMutations")]
impl Mutations {
    /// Reports a link to the editors, in at most 1,000 characters. It needs no token; an address may send 10 an hour.
    async fn report_short_link(
        &self,
        context: &Context<'_>,
        code: String,
        #[graphql(desc = "One of `linkDomains`. Without it, the public URL's.")] domain: Option<String>,
        reason: String,
    ) -> Result<bool> {
        let Scope { app, client, .. } = Scope::for_write(context);
        let named = Named { code: &code, domain: domain.as_deref() };
        reports::report(app, *client, named, &reason, None).await.map(|()| true)
    }

    /// Takes a report off the queue. Its link stays as it is. For editors.
    async fn resolve_abuse_report(&self, context: &Context<'_>, id: ID) -> Result<AbuseReport> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        reports::resolve(app, *actor, &id).await.map(Into::into)
    }

    /// Refuses a host, and those under it, for new links and existing ones. A whole address gives its host. For editors.
    async fn block_host(&self, context: &Context<'_>, host: String) -> Result<BlockedHost> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        hosts::block(app, *actor, &host).await.map(Into::into)
    }

    /// Undoes `blockHost`, and returns the host. For editors.
    async fn unblock_host(&self, context: &Context<'_>, host: String) -> Result<String> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        hosts::unblock(app, *actor, &host).await.map(|host| host.to_string())
    }

    /// Switches off every link that an account created or re-pointed since a time, and returns how many of them
    /// were on. For editors.
    async fn deactivate_short_links_of(
        &self,
        context: &Context<'_>,
        account_id: ID,
        since: Option<DateTime>,
    ) -> Result<i32> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        links::deactivate_all_of(app, *actor, &account_id, since.as_ref().map(|time| time.0.as_str())).await.map(int)
    }
}
