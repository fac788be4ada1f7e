//! Writing, reviewing, listing and searching articles.
//!
//! A module imports only from those after it in this list: `elsewhere`, `writing`, `review`, `reading`, `values`, `search` and `tags`, and
//! then the files beside this one, which hold what they share.

mod body;
mod edit;
pub mod elsewhere;
mod head_change;
mod html;
mod input;
mod reading;
mod review;
mod search;
mod slug_plan;
pub mod tags;
pub mod values;
mod writing;

pub use body::{IMPORT_ALLOWANCE, max_body_chars};
pub use html::{ensure_may_render, html, of_values, render, render_unsaved};
pub use input::{MAX_SUMMARY_CHARS, TextInput};
pub use reading::{
    feed_ids::feed_ids,
    list::{Filter, Listing, Order, live_locales, locales, newest_in},
    neighbours::{Neighbours, archive, neighbours},
    related::{MAX_RELATED, related},
    sitemap,
    tree::{children, positions},
    type_filter::{FieldCondition, FieldOrder, TypeFilter},
};
pub(super) use review::staged::forget_old_set_aside;
pub use review::{
    approval, preview, revisions, sources,
    staged::{Schedule, Staged, set_aside_of, staged_of},
    staging,
    task_list::{Task, TaskFilter, TaskListing},
    tasks,
};
pub(super) use search::index::rebuild as rebuild_search_index;
pub use search::{Hit, Search, SearchOrder};
pub(super) use writing::fingerprint::{VERSION as FINGERPRINT_VERSION, make_missing as make_missing_fingerprints};
pub use writing::{
    applying::{apply_due, apply_staged, withdraw_translation},
    deletion::{delete, restore},
    editing::{ArticleChanges, NewArticle, create, delete_translation, update, upsert_translation},
    foreseeing,
    import::import,
    import_survey, incoming,
    moving::{Move, move_article, parse_position, set_home},
    new_article::Refusal,
    old_slugs::{add_old_slug, tombstone_slug},
    original::correct_locale,
    publishing::{expire, follow_the_clock, publish, unpublish},
    restoring::{Restoring, restore_revision},
    schedules::{cancel_of as cancel_schedules_of, count_of as count_schedules_of},
    sitting,
};
