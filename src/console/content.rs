//! The articles of one type, as a table of their shared values.

use std::collections::HashMap;

use askama::Template;
use axum::{
    extract::Path,
    response::{IntoResponse, Redirect, Response},
};
use serde_json::Value;

use super::{
    form::Form,
    ui::Ui,
    values::{self, Names, Shown, Typed, label},
};
use crate::{
    domain::{
        Action, Error, Page, Preference, Result, Status,
        model::{Field, Holds, Nature, Type},
    },
    features::{
        articles::{FieldCondition, FieldOrder, Filter, Listing, Order, TypeFilter},
        content::{self, Article},
    },
};

const MAX_COLUMNS: usize = 6;

#[derive(Template)]
#[template(path = "console/content.html")]
struct Table<'a> {
    ui: &'a Ui,
    form: &'a Form,
    own: &'a Type,
    names: &'a Names<'a>,
    columns: Vec<&'a Field>,
    /// Each article, with its columns in words.
    rows: Vec<(&'a Article, Vec<String>)>,
    page: Option<&'a Page<Article>>,
    count: u64,
}

pub async fn show(ui: Ui, Path(name): Path<String>) -> Result<Response> {
    ui.actor.require(Action::WriteArticles)?;
    let (model, mut form) = (ui.app.model(), Form::default());
    let own = model.article_type(&name).or(Err(Error::NotFound("page")))?;
    if own.nature == Nature::Single {
        let found = content::single(&ui.app, ui.actor, &name, None).await?;
        let to =
            found.map_or(format!("/admin/articles/new?type={name}"), |one| format!("/admin/articles/{}", one.head.id));
        return Ok(Redirect::to(&to).into_response());
    }
    let (page, count) = match listing(&ui, own).await {
        Ok(listing) => (Some(listing.page(&ui.app).await?), listing.count(&ui.app).await?),
        Err(error) => {
            form.fail(&ui, &error);
            (None, 0)
        }
    };
    let (articles, columns) =
        (Vec::from_iter(page.iter().flat_map(Page::items)), Vec::from_iter(own.filterable().take(MAX_COLUMNS)));
    let keys = Vec::from_iter(articles.iter().map(|one| (one.text.revision.id, None)));
    let stored: HashMap<_, _> = content::values(&ui.app, ui.actor, &keys).await?;
    let cells = |key| {
        Shown::from_iter(
            columns.iter().map(|&field| (field.clone(), Typed::of_stored(&model, field, stored[key].get(field)))),
        )
    };
    let cells = Vec::from_iter(keys.iter().map(cells));
    let names = &Names::of(&ui, &Vec::from_iter(&cells)).await?;
    let words = |(field, typed): &(Field, Typed)| {
        Vec::from_iter(typed.entries().iter().map(|one| names.lines(field, one))).join(", ")
    };
    let rows = articles.into_iter().zip(cells.iter().map(|row| row.iter().map(words).collect())).collect();
    Ok(form.show(Table { ui: &ui, form: &form, own, names, columns, rows, page: page.as_ref(), count }))
}

async fn listing(ui: &Ui, own: &Type) -> Result<Listing> {
    let (model, mut conditions) = (ui.app.model(), Vec::new());
    for field in own.filterable() {
        let mut given = [const { None::<Value> }; 3];
        for (value, part) in given.iter_mut().zip(["is", "from", "to"]) {
            let Some(mut text) = ui.given(&format!("{}.{part}", field.name)) else { continue };
            if matches!(field.holds, Holds::Article | Holds::Media)
                && let Some(id) = values::look_up(ui, field.holds, &text).await?
            {
                text = format!("#{id}");
            }
            let mut errors = Vec::new();
            *value = Some(Typed::Text(text).as_given(&model, field, "where", &mut errors));
            errors.pop().map_or(Ok(()), Err)?;
        }
        if given.iter().any(Option::is_some) {
            let [eq, gte, lte] = given;
            conditions.push(FieldCondition { field: field.name.clone(), eq, gte, lte, ..Default::default() });
        }
    }
    let order = ui
        .given("sort")
        .map(|sort| FieldOrder { descending: sort.starts_with('-'), field: sort.trim_start_matches('-').into() });
    let filter = Filter {
        of_type: TypeFilter::parse(&model, Some(&own.name), &conditions, order.as_ref())?,
        ..super::articles::list::filter(ui)
    };
    Listing::new(ui.actor, Ok(Preference::default()), filter, Order::RecentlyUpdated, ui.page("after"))
}

impl Table<'_> {
    /// The query that sorts by `field`, or reverses that order.
    fn sorted_by(&self, field: &Field) -> String {
        let sign = if self.ui.parameter("sort") == field.name { "-" } else { "" };
        self.ui.query_with("sort", &format!("{sign}{}", field.name))
    }

    fn order_of(&self, field: &Field) -> &'static str {
        match self.ui.parameter("sort") {
            sort if sort == field.name => "ascending",
            sort if sort.strip_prefix('-') == Some(&field.name) => "descending",
            _ => "none",
        }
    }

    fn choices(&self, field: &Field) -> Vec<&str> {
        let names = self.names.model.choices_of(field).iter().map(|(name, _)| name.as_str());
        names.chain(["true", "false"].into_iter().filter(|_| field.holds == Holds::Boolean)).collect()
    }

    /// The type of the two inputs for a range of this field, if it is filtered by one.
    fn range(&self, field: &Field) -> Option<&'static str> {
        match field.holds {
            Holds::Int | Holds::Float => Some("number"),
            Holds::Date => Some("date"),
            Holds::DateTime => Some("datetime-local"),
            _ => None,
        }
    }

    fn is_filtered(&self) -> bool {
        self.own.filterable().any(|field| {
            ["is", "from", "to"].iter().any(|part| self.ui.given(&format!("{}.{part}", field.name)).is_some())
        })
    }
}
