//! The pages for short links.

pub mod campaigns;
pub mod detail;
pub mod figures;
pub mod list;

use std::borrow::Cow;

use super::{
    action::{Acted, confirm},
    form::Form,
    ui::Ui,
};
use crate::{
    domain::{Action, Error, Problem, ProblemKind, ShortCode, message},
    features::links::Link,
};

/// The address of a link's page, or of a `file` of it.
pub fn address(domain: &str, code: &str, file: &str) -> String {
    let path = format!("/admin/links/{}{file}", ShortCode::encode(code).replace('/', "%2F"));
    if domain.is_empty() { path } else { format!("{path}?domain={domain}") }
}

impl Ui {
    pub fn link_page(&self, link: &Link, file: &str) -> String {
        address(&link.stored.domain, &link.stored.code, file)
    }

    /// Whether the viewer may lock another person's inactive link, which its owner could otherwise switch on again.
    pub fn may_lock(&self, link: &Link) -> bool {
        !link.stored.active
            && !link.stored.locked
            && self.may(Action::Moderate)
            && self.actor.account_id() != Some(link.stored.created_by)
    }

    pub fn link_state(&self, link: &Link) -> Cow<'static, str> {
        if !link.stored.is_served(&self.app) {
            self.t("link-unserved")
        } else if link.stored.active && link.stored.is_orphaned() {
            self.t("link-orphaned")
        } else {
            self.link_status(&link.status)
        }
    }
}

/// Asks for confirmation if a destination holds a second address. It is no error, since an archive's address can.
fn confirm_one_address(form: &Form, typed: Option<&str>) -> Acted<()> {
    let typed = typed.unwrap_or_default().trim().to_ascii_lowercase();
    let mut starts = ["http://", "https://"].into_iter().flat_map(|scheme| typed.match_indices(scheme));
    if starts.any(|(at, _)| at > 0 && !typed[..at].ends_with('=')) {
        confirm(form, message!("confirm-two-addresses"))?;
    }
    Ok(())
}

fn in_the_forms_words(error: Error) -> Error {
    match &error {
        Error::Invalid(fields) if matches!(&fields[..], [bad] if bad.field == "destination" && bad.problem.kind == ProblemKind::Required) => {
            Problem::invalid(message!("destination-or-article")).at("destination")
        }
        _ => error,
    }
}
