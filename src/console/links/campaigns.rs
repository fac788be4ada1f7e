//! Campaigns: making a link for each channel, and what those add up to.

use askama::Template;
use axum::response::Response;

use super::{
    confirm_one_address,
    figures::{self, Figures},
    in_the_forms_words,
};
use crate::{
    console::{
        action::{Acted, Done, conclude},
        form::Form,
        picker::picked,
        ui::Ui,
    },
    domain::{Action, Error, Page, PageRequest, Result, message},
    features::links::{
        Filter, Link, LinkStatus, Listing, NewLink,
        campaigns::{self, Campaign},
    },
};

#[derive(Template)]
#[template(path = "console/links/campaigns.html")]
struct Campaigns<'a> {
    ui: &'a Ui,
    form: &'a Form,
    names: Vec<String>,
    chosen: Option<(String, Figures, Page<Link>)>,
}

pub async fn show(ui: Ui) -> Result<Response> {
    page(&ui, Form::default()).await
}

pub async fn act(ui: Ui, form: Form) -> Result<Response> {
    let acted = create(&ui, &form).await;
    conclude(&ui, form, acted, |form| page(&ui, form)).await
}

pub async fn csv(ui: Ui) -> Result<Response> {
    let (campaign, mut rows, mut after) = (find(&ui).await?, Vec::new(), None);
    loop {
        let page = links(&ui, &campaign, PageRequest::largest(after)).await?;
        rows.extend(page.items().map(|Link { stored, .. }| {
            let name =
                [stored.label.clone(), Some(stored.short_url(&ui.app))].into_iter().flatten().collect::<Vec<_>>();
            ("link".into(), name.join(" "), stored.clicks)
        }));
        after = page.next_cursor();
        if after.is_none() {
            return figures::csv(&ui, &campaign, rows).await;
        }
    }
}

async fn create(ui: &Ui, form: &Form) -> Acted {
    let model = NewLink {
        destination: form.given("destination"),
        article_id: picked(ui, form, "articleId").await?.map(|article| article.head.id.to_string()),
        campaign: form.given("campaign"),
        domain: form.given("domain"),
        ..Default::default()
    };
    confirm_one_address(form, model.destination.as_deref())?;
    let channels: Vec<_> =
        form.get("channels").split([',', ';', '\n']).map(str::trim).filter(|channel| !channel.is_empty()).collect();
    let made = campaigns::create_for_channels(&ui.app, ui.actor, model, &channels).await.map_err(in_the_forms_words)?;
    let name: String = url::form_urlencoded::byte_serialize(form.get("campaign").trim().as_bytes()).collect();
    Ok(Done::new(message!("done-campaign-links", count = made.len())).at(format!("/admin/campaigns?name={name}")))
}

async fn page(ui: &Ui, mut form: Form) -> Result<Response> {
    ui.actor.require(Action::MakeLinks)?;
    let mut chosen = None;
    if ui.given("name").is_some() {
        let campaign = find(ui).await?;
        form.fill("campaign", &campaign.name);
        let own = links(ui, &campaign, ui.page("after")).await?;
        form.fill("domain", own.items().next().map_or("", |link| &link.stored.domain));
        chosen = Some((campaign.name.clone(), Figures::of(ui, &campaign).await?, own));
    }
    let names = campaigns::newest(&ui.app, ui.actor).await?;
    Ok(form.show(Campaigns { ui, form: &form, names, chosen }))
}

async fn find(ui: &Ui) -> Result<Campaign> {
    campaigns::find(&ui.app, ui.actor, ui.parameter("name")).await?.ok_or(Error::NotFound("campaign"))
}

async fn links(ui: &Ui, campaign: &Campaign, page: PageRequest) -> Result<Page<Link>> {
    let filter = Filter { campaign: Some(campaign.name.clone()), ..Default::default() };
    Listing::new(&ui.app, ui.actor, filter, page)?.page(&ui.app).await
}
