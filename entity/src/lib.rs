//! Perene's tables, without rules.
//!
//! This crate is internal to Perene: its items follow the tables and are no stable interface.

/// Lets a query join the entity in `$module` by naming it.
macro_rules! related {
    ($relation:ident => $module:ident) => {
        impl Related<super::$module::Entity> for Entity {
            fn to() -> RelationDef {
                Relation::$relation.def()
            }
        }
    };
}

pub mod abuse_report;
pub mod account;
pub mod address_settings;
pub mod announcement;
pub mod article;
pub mod avatar;
pub mod bio;
pub mod blocked_host;
pub mod click_writer;
pub mod delivery;
pub mod derived_version;
pub mod disk_probe;
pub mod earlier_address;
pub mod earlier_email;
pub mod event;
pub mod feed_id;
pub mod filter_key;
pub mod front_end_address;
pub mod given_tags;
pub mod identity;
pub mod import;
pub mod known_tag;
pub mod link;
pub mod link_day;
pub mod link_source;
pub mod mail;
pub mod media;
pub mod media_description;
pub mod media_stray;
pub mod media_use;
pub mod model;
pub mod pin;
pub mod quota_spend;
pub mod redirect;
pub mod redirect_stem;
pub mod revision;
pub mod search_weight;
pub mod second_factor;
pub mod set_aside_translation;
pub mod slug;
pub mod slug_history;
pub mod staged_translation;
pub mod state;
pub mod submission;
pub mod tag;
pub mod tag_label;
pub mod tag_term;
pub mod task;
pub mod text_link;
pub mod token;
pub mod translation;
pub mod translator;
pub mod unindexed_article;
pub mod unread_text;
pub mod webhook;
pub mod webhook_attempt;

/// An array of what a generic function gives for each entity. Each comes after those that it refers to.
#[macro_export]
macro_rules! each {
    ($function:path) => {
        [
            $function($crate::state::Entity),
            $function($crate::derived_version::Entity),
            $function($crate::disk_probe::Entity),
            $function($crate::click_writer::Entity),
            $function($crate::submission::Entity),
            $function($crate::account::Entity),
            $function($crate::media::Entity),
            $function($crate::media_description::Entity),
            $function($crate::media_stray::Entity),
            $function($crate::avatar::Entity),
            $function($crate::article::Entity),
            $function($crate::model::Entity),
            $function($crate::filter_key::Entity),
            $function($crate::unindexed_article::Entity),
            $function($crate::media_use::Entity),
            $function($crate::token::Entity),
            $function($crate::identity::Entity),
            $function($crate::second_factor::Entity),
            $function($crate::earlier_email::Entity),
            $function($crate::mail::Entity),
            $function($crate::slug::Entity),
            $function($crate::slug_history::Entity),
            $function($crate::address_settings::Entity),
            $function($crate::earlier_address::Entity),
            $function($crate::front_end_address::Entity),
            $function($crate::revision::Entity),
            $function($crate::translation::Entity),
            $function($crate::pin::Entity),
            $function($crate::link::Entity),
            $function($crate::link_day::Entity),
            $function($crate::link_source::Entity),
            $function($crate::quota_spend::Entity),
            $function($crate::blocked_host::Entity),
            $function($crate::abuse_report::Entity),
            $function($crate::bio::Entity),
            $function($crate::search_weight::Entity),
            $function($crate::known_tag::Entity),
            $function($crate::tag_label::Entity),
            $function($crate::tag_term::Entity),
            $function($crate::tag::Entity),
            $function($crate::given_tags::Entity),
            $function($crate::staged_translation::Entity),
            $function($crate::webhook::Entity),
            $function($crate::delivery::Entity),
            $function($crate::webhook_attempt::Entity),
            $function($crate::import::Entity),
            $function($crate::feed_id::Entity),
            $function($crate::translator::Entity),
            $function($crate::task::Entity),
            $function($crate::set_aside_translation::Entity),
            $function($crate::redirect::Entity),
            $function($crate::redirect_stem::Entity),
            $function($crate::text_link::Entity),
            $function($crate::unread_text::Entity),
            $function($crate::event::Entity),
            $function($crate::announcement::Entity),
        ]
    };
}
