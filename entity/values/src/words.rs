//! Columns that hold one of a few words. The spellings are stored, and so never change.

use sea_orm::{DbErr, DeriveValueType, TryFromU64};
use strum::{Display, EnumString, IntoStaticStr};

/// Each role may do all that the ones before it may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, IntoStaticStr, DeriveValueType)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[sea_orm(value_type = "String")]
pub enum Role {
    Reader,
    Author,
    Editor,
    Admin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr, DeriveValueType)]
#[strum(serialize_all = "lowercase")]
#[sea_orm(value_type = "String")]
pub enum Status {
    Draft,
    Scheduled,
    Published,
    Deleted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr, DeriveValueType)]
#[strum(serialize_all = "lowercase")]
#[sea_orm(value_type = "String")]
pub enum TokenKind {
    Session,
    Key,
    Preview,
    Password,
}

/// What an hourly limit counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, DeriveValueType)]
#[strum(serialize_all = "lowercase")]
#[sea_orm(value_type = "String")]
pub enum Quota {
    Articles,
    Links,
}

/// How a change came about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, DeriveValueType)]
#[strum(serialize_all = "lowercase")]
#[sea_orm(value_type = "String")]
pub enum Channel {
    Request,
    Command,
    Clock,
}

/// What came of one try at delivering to a webhook.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, DeriveValueType)]
#[strum(serialize_all = "snake_case")]
#[sea_orm(value_type = "String")]
pub enum AttemptOutcome {
    Delivered,
    /// It answered, but not with a 2xx.
    Refused,
    NotPublic,
    Untrusted,
    TimedOut,
    Unreachable,
    Interrupted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, DeriveValueType)]
#[strum(serialize_all = "lowercase")]
#[sea_orm(value_type = "String")]
pub enum TaskState {
    Requested,
    Submitted,
    Returned,
}

/// Why a scheduled text was not applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, DeriveValueType)]
#[strum(serialize_all = "snake_case")]
#[sea_orm(value_type = "String")]
pub enum ReturnCause {
    LiveTextChanged,
    SlugTaken,
    MachineFailed,
    MachineQuota,
    StagedMeanwhile,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, IntoStaticStr, DeriveValueType)]
#[strum(serialize_all = "lowercase")]
#[sea_orm(value_type = "String")]
pub enum Kind {
    #[default]
    Post,
    Page,
    /// An article without an address.
    Data,
}

impl Kind {
    pub const WITH_ADDRESS: [Self; 2] = [Self::Post, Self::Page];

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

impl Role {
    pub const ALL: [Self; 4] = [Self::Reader, Self::Author, Self::Editor, Self::Admin];

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

impl Status {
    pub const ALL: [Self; 4] = [Self::Draft, Self::Scheduled, Self::Published, Self::Deleted];
    pub const NOT_DELETED: [Self; 3] = [Self::Draft, Self::Scheduled, Self::Published];

    /// Whether readers see the article, or will without anyone's doing.
    pub fn is_public(self) -> bool {
        matches!(self, Self::Published | Self::Scheduled)
    }

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// One thing that clicks are counted by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, IntoStaticStr, DeriveValueType)]
#[strum(serialize_all = "lowercase")]
#[sea_orm(value_type = "String")]
pub enum ClickDimension {
    Referrer,
    Device,
    Language,
    Country,
}

impl ClickDimension {
    pub const ALL: [Self; 4] = [Self::Referrer, Self::Device, Self::Language, Self::Country];
}

/// Every part of a primary key must have it.
impl TryFromU64 for ClickDimension {
    fn try_from_u64(_: u64) -> Result<Self, DbErr> {
        Err(DbErr::ConvertFromU64("ClickDimension"))
    }
}
