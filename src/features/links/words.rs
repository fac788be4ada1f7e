//! The texts by which a search finds a link.

use entity::link::{ActiveModel, Column};
use icu_normalizer::ComposingNormalizerBorrowed as Normalizer;
use sea_orm::{ActiveValue::Set, ColumnTrait, Condition};
use unicase::UniCase;

use crate::{
    domain::{Destination, search},
    features::conditions,
};

/// The form in which the names of campaigns are compared.
pub fn campaign_key(name: &str) -> String {
    Normalizer::new_nfc().normalize(&UniCase::new(name.trim()).to_folded_case()).into()
}

pub fn has_words(text: &str) -> Condition {
    let texts =
        [Column::Code, Column::Label, Column::Campaign, Column::Destination, Column::Query, Column::FoldedWords];
    conditions::has_words(&texts.map(|column| column.into_expr()), text)
}

/// Sets the folded copy of a link's words. The code, label, campaign and destination must all be set in `row`.
pub fn fold(row: &mut ActiveModel) {
    let shown = row.destination.as_ref().as_deref().map(Destination::readable);
    let is_encoded = shown != *row.destination.as_ref();
    let texts = [Some(row.code.as_ref()), row.label.as_ref().as_ref(), row.campaign.as_ref().as_ref(), shown.as_ref()];
    let words = texts.into_iter().flatten().map(String::as_str).collect::<Vec<_>>().join(" ");
    row.folded_words = Set(if is_encoded { Some(search::fold_text(&words)) } else { search::folded_copy(&words) });
}
