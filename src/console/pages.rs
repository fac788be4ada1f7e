//! The tree of pages, and moving one.

use askama::Template;
use axum::response::Response;

use super::{
    action::{Acted, Done, conclude, confirm},
    form::Form,
    picker::picked,
    ui::{Ui, render},
};
use crate::{
    domain::{Action, Error, Kind, PageRequest, Preference, Result, Status, message},
    features::{
        addresses::Spot,
        articles::{self, Filter, Listing, Move, Order, foreseeing},
        content::{self, Article},
    },
};

#[derive(Template)]
#[template(path = "console/pages.html")]
struct Pages<'a> {
    ui: &'a Ui,
    form: &'a Form,
    /// The article whose branch is shown, after its ancestors. It is empty at the top.
    trail: Vec<Article>,
    branch: Branch<'a>,
    /// The article for which a parent is being picked.
    moving: Option<Article>,
}

/// The children of one article, or the pages at the top.
#[derive(Template)]
#[template(path = "console/branch.html")]
struct Branch<'a> {
    ui: &'a Ui,
    parent_id: String,
    /// Each article, and whether it has children.
    rows: Vec<(Article, bool)>,
    next: Option<String>,
}

impl<'a> Branch<'a> {
    async fn read(ui: &'a Ui) -> Result<Self> {
        ui.actor.require(Action::WriteArticles)?;
        let (parent_id, status, wanted) = (ui.given("parent"), Status::NOT_DELETED.into(), Preference::default());
        let filter = match parent_id.clone() {
            None => Filter { status, top_level: Some(true), kind: Some(Kind::Page), ..Default::default() },
            parent_id => Filter { status, parent_id, ..Default::default() },
        };
        let listing = Listing::new(
            ui.actor,
            Ok(wanted.clone()),
            filter,
            Order::Position,
            PageRequest::largest(ui.given("after")),
        )?;
        let page = listing.page(&ui.app).await?;
        let parents =
            articles::children(&ui.app, ui.actor, &Vec::from_iter(page.items().map(|one| one.head.id)), &wanted, 1)
                .await?;
        let rows = page.items().map(|one| (one.clone(), parents.contains_key(&one.head.id))).collect();
        Ok(Self { ui, parent_id: parent_id.unwrap_or_default(), rows, next: ui.next("after", &page) })
    }

    fn may_move(&self, article: &Article) -> bool {
        self.ui.may(Action::Save(self.ui.edit_target(&article.head, None)))
    }

    /// The id of the article that is `step` rows from the one at `at`.
    fn neighbour(&self, at: &usize, step: isize) -> Option<i64> {
        Some(self.rows.get(at.checked_add_signed(step)?)?.0.head.id)
    }
}

pub async fn show(ui: Ui) -> Result<Response> {
    page(&ui, Form::default()).await
}

/// One branch, for the page's script to open in place.
pub async fn branch(ui: Ui) -> Result<Response> {
    Ok(render(Branch::read(&ui).await?))
}

pub async fn act(ui: Ui, form: Form) -> Result<Response> {
    let acted = async {
        // A row's buttons and the page's script send `ID PLACE OTHER`, and the picker its own field.
        let words = Vec::from_iter(form.get("move").split(' '));
        let (id, place, other) = (words[0], words.get(1).copied(), words.get(2).copied().unwrap_or_default());
        let to = match place {
            Some("into") => Move { parent_id: Some(Some(other.into())), spot: Some(Spot::Last) },
            Some(side) => {
                let sibling = find(&ui, other).await?.head;
                let spot = if side == "before" { Spot::Before(sibling.id) } else { Spot::After(sibling.id) };
                Move { parent_id: Some(sibling.lineage.parent().map(|id| id.to_string())), spot: Some(spot) }
            }
            None => to_picked_parent(&ui, &form).await?,
        };
        let done = perform(&ui, &form, &find(&ui, id).await?, to).await?;
        Ok(if place.is_none() { done.at(ui.path.clone()) } else { done })
    };
    let acted = acted.await;
    conclude(&ui, form, acted, |form| page(&ui, form)).await
}

pub async fn to_picked_parent(ui: &Ui, form: &Form) -> Result<Move> {
    Ok(Move {
        parent_id: Some(picked(ui, form, "parentId").await?.map(|parent| parent.head.id.to_string())),
        spot: None,
    })
}

/// Moves an article, after asking where that changes public addresses.
pub async fn perform(ui: &Ui, form: &Form, article: &Article, to: Move) -> Acted {
    let (id, title) = (article.head.id.to_string(), &article.text.revision.title);
    let count = foreseeing::addresses_moved(&ui.app, ui.actor, &id, to.clone()).await?;
    if count > 0 {
        confirm(form, message!("ask-move", title = title, count = count))?;
    }
    let moved = articles::move_article(&ui.app, ui.actor, &id, to).await?;
    let has_moved = (&moved.head.lineage, moved.head.rank) != (&article.head.lineage, article.head.rank);
    Ok(Done::unless_unchanged(has_moved, message!("done-moved", title = title, slug = moved.text.slug)))
}

async fn find(ui: &Ui, id: &str) -> Result<Article> {
    content::by_id(&ui.app, ui.actor, id, None, false).await?.ok_or(Error::NotFound("article"))
}

/// The ancestors of an article that the viewer can see, from the top down.
pub async fn ancestors(ui: &Ui, article: &Article) -> Result<Vec<Article>> {
    let ids = Vec::from_iter(article.head.lineage.ancestors());
    let mut found = content::by_ids(&ui.app, ui.actor, &ids, &Preference::default()).await?;
    Ok(ids.iter().filter_map(|id| found.remove(id)).collect())
}

async fn page(ui: &Ui, mut form: Form) -> Result<Response> {
    let (branch, mut trail, mut moving) = (Branch::read(ui).await?, Vec::new(), None);
    if let Some(id) = ui.given("parent") {
        let parent = find(ui, &id).await?;
        trail = ancestors(ui, &parent).await?;
        trail.push(parent);
    }
    if let Some(id) = ui.given("move") {
        let article = find(ui, &id).await?;
        form.offer("parentId", ancestors(ui, &article).await?.last().map_or("", |parent| parent.text.slug.as_str()));
        moving = Some(article);
    }
    Ok(form.show(Pages { ui, form: &form, trail, branch, moving }))
}
