//! What can happen. The spellings are stored and are part of the API, and so never change.

use sea_orm::DeriveValueType;
use strum::{Display, EnumIter, EnumString};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, EnumIter, DeriveValueType)]
#[sea_orm(value_type = "String")]
pub enum EventType {
    #[strum(serialize = "article.created")]
    ArticleCreated,
    #[strum(serialize = "article.updated")]
    ArticleUpdated,
    #[strum(serialize = "article.published")]
    ArticlePublished,
    #[strum(serialize = "article.scheduled")]
    ArticleScheduled,
    #[strum(serialize = "article.unpublished")]
    ArticleUnpublished,
    #[strum(serialize = "article.deleted")]
    ArticleDeleted,
    #[strum(serialize = "article.restored")]
    ArticleRestored,
    #[strum(serialize = "article.moved")]
    ArticleMoved,
    /// Something that the article shows has changed, such as its author's bio. Without an article, that holds for any.
    /// It is for caches and the feed of changes: the audit log has the cause.
    #[strum(serialize = "article.affected")]
    ArticleAffected,
    #[strum(serialize = "translation.saved")]
    TranslationSaved,
    #[strum(serialize = "translation.deleted")]
    TranslationDeleted,
    #[strum(serialize = "translation.staged")]
    TranslationStaged,
    #[strum(serialize = "translation.discarded")]
    TranslationDiscarded,
    #[strum(serialize = "translation.scheduled")]
    TranslationScheduled,
    #[strum(serialize = "translation.withdrawn")]
    TranslationWithdrawn,
    #[strum(serialize = "task.requested")]
    TaskRequested,
    #[strum(serialize = "task.submitted")]
    TaskSubmitted,
    #[strum(serialize = "task.returned")]
    TaskReturned,
    #[strum(serialize = "task.cancelled")]
    TaskCancelled,
    #[strum(serialize = "slug.added")]
    SlugAdded,
    #[strum(serialize = "slug.tombstoned")]
    SlugTombstoned,
    #[strum(serialize = "slug.revived")]
    SlugRevived,
    #[strum(serialize = "slug.inherited")]
    SlugInherited,
    #[strum(serialize = "redirect.set")]
    RedirectSet,
    #[strum(serialize = "redirect.removed")]
    RedirectRemoved,
    #[strum(serialize = "address.marked")]
    AddressMarked,
    #[strum(serialize = "model.changed")]
    ModelChanged,
    #[strum(serialize = "tag.labelled")]
    TagLabelled,
    #[strum(serialize = "tag.renamed")]
    TagRenamed,
    #[strum(serialize = "tag.merged")]
    TagMerged,
    #[strum(serialize = "bio.set")]
    BioSet,
    #[strum(serialize = "avatar.set")]
    AvatarSet,
    #[strum(serialize = "media.uploaded")]
    MediaUploaded,
    #[strum(serialize = "media.described")]
    MediaDescribed,
    #[strum(serialize = "media.deleted")]
    MediaDeleted,
    #[strum(serialize = "media.cleaned")]
    MediaCleaned,
    #[strum(serialize = "preview.created")]
    PreviewCreated,
    #[strum(serialize = "link.created")]
    LinkCreated,
    #[strum(serialize = "link.updated")]
    LinkUpdated,
    #[strum(serialize = "link.activated")]
    LinkActivated,
    #[strum(serialize = "link.deactivated")]
    LinkDeactivated,
    #[strum(serialize = "report.resolved")]
    ReportResolved,
    #[strum(serialize = "host.blocked")]
    HostBlocked,
    #[strum(serialize = "host.unblocked")]
    HostUnblocked,
    #[strum(serialize = "account.created")]
    AccountCreated,
    #[strum(serialize = "account.updated")]
    AccountUpdated,
    #[strum(serialize = "account.locked_out")]
    AccountLockedOut,
    #[strum(serialize = "account.deleted")]
    AccountDeleted,
    #[strum(serialize = "identity.linked")]
    IdentityLinked,
    #[strum(serialize = "password.link_created")]
    PasswordLinkCreated,
    #[strum(serialize = "password.changed")]
    PasswordChanged,
    #[strum(serialize = "session.started")]
    SessionStarted,
    #[strum(serialize = "session.ended")]
    SessionEnded,
    #[strum(serialize = "key.created")]
    KeyCreated,
    #[strum(serialize = "key.revoked")]
    KeyRevoked,
    #[strum(serialize = "webhook.created")]
    WebhookCreated,
    #[strum(serialize = "webhook.paused")]
    WebhookPaused,
    #[strum(serialize = "webhook.resumed")]
    WebhookResumed,
    #[strum(serialize = "webhook.deleted")]
    WebhookDeleted,
}

/// What the public can notice of an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, DeriveValueType)]
#[sea_orm(value_type = "String")]
pub enum ChangeType {
    #[strum(serialize = "article.published")]
    Published,
    #[strum(serialize = "article.updated")]
    Updated,
    #[strum(serialize = "article.unpublished")]
    Unpublished,
    #[strum(serialize = "article.deleted")]
    Deleted,
}
