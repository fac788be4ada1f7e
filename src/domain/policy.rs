//! The one answer to "may this caller do that?", for the API, the console and, through [`EditScope`], for queries.

use super::{Actor, Caller, Credential, Error, EventType, Result, Role, message};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    KeepPins,
    /// Manage one's own password, sessions and keys.
    ManageCredentials,
    /// Work on articles at all, and with the library.
    WriteArticles,
    CreateArticles,
    MakeLinks,
    /// See the files that nothing visible to the caller shows.
    SeeAllFiles,
    /// Change anything at all that the public sees.
    Publish,
    /// Stage, discard and submit, and read staged texts and revisions.
    Propose(EditTarget),
    /// Change what is live, or a draft itself.
    Save(EditTarget),
    /// Decide what readers get, and when.
    Release(EditTarget),
    /// See an article or a link whatever its state, and work on all of it.
    Edit {
        owner: i64,
    },
    ReadEvents,
    /// Hand an article to another author.
    Reassign,
    AddOldSlug,
    SetRedirects,
    SetHome,
    ManageTags,
    /// Set an account's bio and avatar.
    SetBio {
        owner: i64,
    },
    /// Describe and delete a file.
    ManageMedia {
        uploader: i64,
    },
    ChooseCode,
    ReadReports,
    /// Handle reports, blocked hosts, and links that an editor switched off.
    Moderate,
    ReadAccounts,
    /// Change anyone's account and keys.
    ManageAccounts,
    /// Lock an account out. This only takes rights away, so a key may do it.
    LockOut,
    ManageWebhooks,
    SetModel,
    ReadMetrics,
}

/// A whole article, or one of its locales.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EditTarget {
    pub owner: i64,
    /// Whether the article is published or scheduled.
    pub is_public: bool,
    /// Whether this is a locale that the caller translates, and not the article's default.
    pub is_granted: bool,
}

/// Whose articles and links an actor may edit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EditScope {
    None,
    Own(i64),
    All,
}

impl Actor {
    pub fn allows(self, action: Action) -> bool {
        self.require(action).is_ok()
    }

    pub fn require(self, action: Action) -> Result<Caller> {
        let caller = self.signed_in()?;
        let (role, needs_session) = match action {
            Action::Edit { owner } if [EditScope::All, EditScope::Own(owner)].contains(&self.edit_scope()) => {
                return Ok(caller);
            }
            Action::Edit { .. } => return Err(Error::Forbidden(message!("article-not-yours"))),
            Action::Propose(place) if place.is_granted && self.translator().is_some() => return Ok(caller),
            Action::Propose(place) => return self.require(Action::Edit { owner: place.owner }),
            Action::Save(place) if !place.is_public && self.allows(Action::Edit { owner: place.owner }) => {
                return Ok(caller);
            }
            Action::Save(place) | Action::Release(place) => {
                return self.require(Action::Propose(place)).and(self.require(Action::Publish));
            }
            Action::SetBio { owner }
                if owner == caller.id && matches!(caller.credential, Credential::Session { .. }) =>
            {
                return Ok(caller);
            }
            // A writer's by-line is public, so their reader's key in a front end must not reach it.
            Action::SetBio { owner } if owner == caller.id => {
                (if self.is_staff() { Role::Author } else { Role::Reader }, false)
            }
            Action::SetBio { .. } => (Role::Editor, false),
            Action::ManageMedia { uploader } => {
                (if uploader == caller.id { Role::Author } else { Role::Editor }, false)
            }
            Action::CreateArticles | Action::MakeLinks | Action::SeeAllFiles
                if caller.translates_only && caller.role == Role::Author =>
            {
                return Err(Error::Forbidden(message!("only-translates")));
            }
            Action::KeepPins => (Role::Reader, false),
            Action::ManageCredentials => (Role::Reader, true),
            Action::WriteArticles
            | Action::CreateArticles
            | Action::SeeAllFiles
            | Action::Publish
            | Action::MakeLinks
            | Action::ReadEvents => (Role::Author, false),
            Action::Reassign
            | Action::AddOldSlug
            | Action::SetRedirects
            | Action::SetHome
            | Action::ManageTags
            | Action::ReadReports
            | Action::ChooseCode
            | Action::Moderate => (Role::Editor, false),
            Action::LockOut
            | Action::ReadAccounts
            | Action::ManageWebhooks
            | Action::SetModel
            | Action::ReadMetrics => (Role::Admin, false),
            Action::ManageAccounts => (Role::Admin, true),
        };
        let is_public = matches!(
            action,
            Action::LockOut
                | Action::SetModel
                | Action::Publish
                | Action::SetBio { .. }
                | Action::MakeLinks
                | Action::AddOldSlug
                | Action::SetRedirects
                | Action::SetHome
                | Action::ManageTags
                | Action::ChooseCode
                | Action::Moderate
        );
        let refusal = match role {
            _ if caller.role >= role && is_public && !caller.may_publish => message!("may-not-publish"),
            _ if matches!(caller.credential, Credential::Guest { .. }) && (needs_session || is_public) => {
                message!("needs-own-session")
            }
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

    pub fn edit_scope(self) -> EditScope {
        match self.caller() {
            Some(Caller { role: Role::Editor | Role::Admin, .. }) => EditScope::All,
            Some(Caller { role: Role::Author, id, .. }) => EditScope::Own(id),
            _ => EditScope::None,
        }
    }

    /// The id of an author whose locales widen their [`EditScope`]. Editors need no widening, and readers get none.
    pub fn translator(self) -> Option<i64> {
        self.caller().filter(|caller| caller.translates && caller.role == Role::Author).map(|caller| caller.id)
    }

    /// Whether this actor may read events of this type. They see only those within their [`EditScope`].
    pub fn may_read(self, event: EventType) -> bool {
        use EventType::*;
        self.allows(match event {
            ArticleAffected => return false,
            ArticleCreated | ArticleUpdated | ArticlePublished | ArticleScheduled | ArticleUnpublished
            | ArticleDeleted | ArticleRestored | TranslationSaved | TranslationDeleted | TranslationStaged
            | TranslationDiscarded | TaskCancelled | TaskReturned | TaskSubmitted | TaskRequested
            | TranslationWithdrawn | TranslationScheduled | SlugAdded | SlugTombstoned | SlugRevived
            | SlugInherited | RedirectSet | RedirectRemoved | PreviewCreated | LinkCreated | LinkUpdated
            | LinkActivated | LinkDeactivated | ReportResolved | ArticleMoved => Action::ReadEvents,
            TagLabelled | TagRenamed | TagMerged | BioSet | AvatarSet | MediaUploaded | MediaDescribed
            | MediaDeleted | MediaCleaned | HostBlocked | HostUnblocked | AddressMarked | ModelChanged => {
                Action::ReadReports
            }
            AccountCreated | AccountUpdated | AccountLockedOut | AccountDeleted | IdentityLinked
            | PasswordLinkCreated | PasswordChanged | SessionStarted | SessionEnded | KeyCreated | KeyRevoked => {
                Action::ReadAccounts
            }
            WebhookCreated | WebhookResumed | WebhookPaused | WebhookDeleted => Action::ManageWebhooks,
        })
    }

    /// A staff key is exempt from the limits on its address, since a site's build or server makes many requests.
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
        ("Create articles and links", &[Action::CreateArticles, Action::MakeLinks]),
        ("See, edit, publish and delete their own", &[Action::Edit { owner: 1 }]),
        ("Read the [event log](events.md)", &[Action::ReadEvents]),
        ("See, edit, publish and delete everyone's", &[Action::Edit { owner: 2 }]),
        (
            "Set `authorId`, add old slugs, choose custom codes",
            &[Action::Reassign, Action::AddOldSlug, Action::ChooseCode],
        ),
        ("Upload files; describe and delete their own", &[Action::WriteArticles, Action::ManageMedia { uploader: 1 }]),
        ("Describe and delete everyone's files", &[Action::ManageMedia { uploader: 2 }]),
        ("Set and remove redirects; choose the home page", &[Action::SetRedirects, Action::SetHome]),
        ("Label, rename and merge tags; set anyone's bio", &[Action::ManageTags, Action::SetBio { owner: 2 }]),
        ("Moderate links", &[Action::ReadReports, Action::Moderate]),
        (
            "List accounts, manage webhooks, read `/metrics`",
            &[Action::ReadAccounts, Action::ManageWebhooks, Action::ReadMetrics],
        ),
        ("Change the [model](types.md)", &[Action::SetModel]),
        ("Lock an account out", &[Action::LockOut]),
        ("Change accounts, revoke anyone's keys", &[Action::ManageAccounts]),
    ];

    #[test]
    fn the_page_on_roles_says_what_the_policy_does() {
        let page = include_str!("../../docs/roles.md");
        for (label, action) in ROWS.iter().flat_map(|(label, actions)| actions.iter().map(move |&one| (label, one))) {
            let cells = Role::ALL.map(|role| {
                let credentials =
                    [Credential::Session { token_id: 1 }, Credential::Key { token_id: 1, account_role: Role::Admin }];
                match credentials.map(|credential| Actor::Account(Caller::new(1, role, credential)).allows(action)) {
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

    #[test]
    fn the_page_on_roles_says_what_the_grants_do() {
        let at = |owner, is_public, is_granted| EditTarget { owner, is_public, is_granted };
        let rows: &[(&str, &[Action])] = &[
            ("Edit their own draft", &[Action::Save(at(1, false, false))]),
            ("Stage and submit for their own public article", &[Action::Propose(at(1, true, false))]),
            (
                "Change or publish it, make links",
                &[Action::Save(at(1, true, false)), Action::Release(at(1, false, false)), Action::MakeLinks],
            ),
            (
                "Stage and submit a granted locale of anyone's article",
                &[Action::Propose(at(2, true, true)), Action::Propose(at(2, false, true))],
            ),
            (
                "Save, apply, schedule, return and withdraw it",
                &[Action::Save(at(2, false, true)), Action::Release(at(2, true, true))],
            ),
            ("Anything else on another's article", &[Action::Propose(at(2, true, false)), Action::Edit { owner: 2 }]),
        ];
        for (label, action) in rows.iter().flat_map(|(label, actions)| actions.iter().map(move |&one| (label, one))) {
            let cells = [(false, false), (false, true), (true, true)].map(|(may_publish, translates)| {
                let caller = Caller {
                    may_publish,
                    translates,
                    ..Caller::new(1, Role::Author, Credential::Session { token_id: 1 })
                };
                if Actor::Account(caller).allows(action) { "yes" } else { "no" }
            });
            let row = format!("| {label} | {} |\n", cells.join(" | "));
            assert!(include_str!("../../docs/roles.md").contains(&row), "{row}");
        }
    }
}
