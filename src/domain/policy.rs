//! The one answer to "may this caller do that?", for the API, the console and, through [`Reach`], for queries.

use super::{Actor, Caller, Credential, Error, EventType, Result, Role, message};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    KeepPins,
    /// One's own password, sessions and keys.
    ManageCredentials,
    WriteArticles,
    MakeLinks,
    /// See and change an article or a link, whatever its state.
    Edit {
        owner: i64,
    },
    ReadEvents,
    /// Hand an article to another author.
    Reassign,
    AddOldSlug,
    ChooseCode,
    /// Reports, blocked hosts, and links that an editor switched off.
    Moderate,
    ReadAccounts,
    /// Anyone's account and keys.
    ManageAccounts,
    ManageWebhooks,
    ReadMetrics,
}

/// Whose articles and links an actor may edit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    Nobodys,
    Own(i64),
    Everyones,
}

impl Actor {
    pub fn allows(self, action: Action) -> bool {
        self.require(action).is_ok()
    }

    pub fn require(self, action: Action) -> Result<Caller> {
        let caller = self.signed_in()?;
        let (role, needs_session) = match action {
            Action::Edit { owner } if [Reach::Everyones, Reach::Own(owner)].contains(&self.reach()) => {
                return Ok(caller);
            }
            Action::Edit { .. } => return Err(Error::Forbidden(message!("article-not-yours"))),
            Action::KeepPins => (Role::Reader, false),
            Action::ManageCredentials => (Role::Reader, true),
            Action::WriteArticles | Action::MakeLinks | Action::ReadEvents => (Role::Author, false),
            Action::Reassign | Action::AddOldSlug | Action::ChooseCode | Action::Moderate => (Role::Editor, false),
            Action::ReadAccounts | Action::ManageWebhooks | Action::ReadMetrics => (Role::Admin, false),
            Action::ManageAccounts => (Role::Admin, true),
        };
        let refusal = match role {
            // Keys end up in build scripts and front ends, so a leaked one must not reach credentials.
            _ if caller.role >= role && needs_session && matches!(caller.credential, Credential::Key { .. }) => {
                message!("needs-session")
            }
            _ if caller.role >= role => return Ok(caller),
            Role::Reader | Role::Author => message!("needs-author"),
            Role::Editor => message!("needs-editor"),
            Role::Admin => message!("needs-admin"),
        };
        Err(Error::Forbidden(refusal))
    }

    pub fn reach(self) -> Reach {
        match self.caller() {
            Some(Caller { role: Role::Editor | Role::Admin, .. }) => Reach::Everyones,
            Some(Caller { role: Role::Author, id, .. }) => Reach::Own(id),
            _ => Reach::Nobodys,
        }
    }

    /// Whether events of this type are for this actor, who sees those within their [`Reach`].
    pub fn may_read(self, event: EventType) -> bool {
        use EventType::*;
        self.allows(match event {
            ArticleCreated | ArticleUpdated | ArticlePublished | ArticleScheduled | ArticleUnpublished
            | ArticleDeleted | ArticleRestored | TranslationSaved | TranslationDeleted | TranslationStaged
            | TranslationDiscarded | SlugAdded | SlugTombstoned | SlugRevived | SlugInherited | PreviewCreated
            | LinkCreated | LinkUpdated | LinkActivated | LinkDeactivated | ReportResolved => Action::ReadEvents,
            HostBlocked | HostUnblocked => Action::Moderate,
            AccountCreated | AccountUpdated | PasswordChanged | SessionStarted | SessionEnded | KeyCreated
            | KeyRevoked => Action::ReadAccounts,
            WebhookCreated | WebhookResumed | WebhookPaused | WebhookDeleted => Action::ManageWebhooks,
        })
    }

    /// Such a key is exempt from the limits on its address, since a site's build or server makes many requests.
    pub fn is_staff_key(self) -> bool {
        self.is_staff() && self.caller().is_some_and(|caller| matches!(caller.credential, Credential::Key { .. }))
    }

    /// Whether the account is above a reader's, whatever the role of the key that it acts through.
    pub fn is_staff(self) -> bool {
        self.caller().is_some_and(|caller| match caller.credential {
            Credential::Key { account_role, .. } => account_role >= Role::Author,
            _ => caller.role >= Role::Author,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROWS: &[(&str, &[Action])] = &[
        ("Keep pins", &[Action::KeepPins]),
        ("Change their own password and API keys", &[Action::ManageCredentials]),
        ("Create articles and links", &[Action::WriteArticles, Action::MakeLinks]),
        ("See, edit, publish and delete their own", &[Action::Edit { owner: 1 }]),
        ("Read the [event log](events.md)", &[Action::ReadEvents]),
        ("See, edit, publish and delete everyone's", &[Action::Edit { owner: 2 }]),
        (
            "Set `authorId`, add old slugs, choose custom codes",
            &[Action::Reassign, Action::AddOldSlug, Action::ChooseCode],
        ),
        ("Moderate links", &[Action::Moderate]),
        (
            "List accounts, manage webhooks, read `/metrics`",
            &[Action::ReadAccounts, Action::ManageWebhooks, Action::ReadMetrics],
        ),
        ("Change accounts, revoke anyone's keys", &[Action::ManageAccounts]),
    ];

    #[test]
    fn the_page_on_roles_says_what_the_policy_does() {
        let page = include_str!("../../docs/roles.md");
        for (label, action) in ROWS.iter().flat_map(|(label, actions)| actions.iter().map(move |&one| (label, one))) {
            let cells = Role::ALL.map(|role| {
                let credentials =
                    [Credential::Session { token_id: 1 }, Credential::Key { token_id: 1, account_role: Role::Admin }];
                match credentials.map(|credential| Actor::Account(Caller { id: 1, role, credential }).allows(action)) {
                    [true, true] => "yes",
                    [true, false] => "session",
                    [false, false] => "no",
                    [false, true] => "key",
                }
            });
            let row = format!("| {label} | {} |\n", cells.join(" | "));
            assert!(page.contains(&row) && !Actor::Anyone.allows(action), "{row}");
        }
    }
}
