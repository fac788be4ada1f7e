//! The templates that servers have started with, so that changing one breaks no address.

use std::collections::HashMap;

use entity::{address_settings, article, earlier_address, slug, translation};
use sea_orm::{
    ActiveModelTrait,
    ActiveValue::{NotSet, Set},
    ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    sea_query::{Expr, OnConflict, Query},
};

use crate::{
    domain::{AddressSettings, Addresses, BaseUrl, Error, Kind, Locale, Result, SiteUrl, Slug, Templates},
    features::{App, conditions},
    store::{Db, VALUES_IN_STATEMENT},
};

impl App {
    /// Stores a server's settings, and notes the addresses that earlier ones leave behind.
    pub async fn store_address_settings(&mut self) -> anyhow::Result<()> {
        let own = self.config.address_settings();
        let last = stored(self.store.watch()).await?.into_iter().next();
        if last.as_ref().is_none_or(|row| settings_of(row) != own) {
            let maintenance = self.store.maintenance().await?;
            if last.is_some_and(|row| !has_templates(&row, &own)) {
                ensure_one_owner_each(maintenance.db(), &self.addresses).await?;
            }
            make_current(maintenance.db(), &self.addresses, &own).await?;
            maintenance.commit().await?;
        }
        self.adopt(own, &stored(self.store.watch()).await?);
        Ok(())
    }

    /// Fills in the settings that a command was not given from those of the last server.
    pub async fn recall_address_settings(&mut self) -> Result<()> {
        let (mut own, rows) = (self.config.address_settings(), stored(self.store.watch()).await?);
        let last = rows.first().map(settings_of).unwrap_or_default();
        // The pages' template defaults to the posts', so a stored one does not go with a given one for posts.
        if own.posts == Default::default() {
            own.pages = if own.pages == Default::default() { last.pages } else { own.pages };
            own.posts = last.posts;
        }
        self.adopt(
            AddressSettings { public: own.public.or(last.public), media: own.media.or(last.media), ..own },
            &rows,
        );
        Ok(())
    }

    fn adopt(&mut self, own: AddressSettings, rows: &[address_settings::Model]) {
        let mut addresses = self.config.addresses(own.clone());
        let same = rows.iter().find(|row| has_templates(row, &own));
        addresses.templates.id = same.or(rows.first()).map_or(0, |row| row.id);
        let others = rows.iter().filter(|row| !has_templates(row, &own));
        addresses.earlier = others.map(|row| templates_of(row, &addresses.public)).collect();
        self.addresses = addresses;
    }
}

/// Notes that an article's public slugs leave the template of `kind`, so that their addresses under it stay listed.
pub async fn note_kind_left(app: &App, db: &Db, article_id: i64, kind: Kind) -> Result<()> {
    note_left(db, article::Column::Id.eq(article_id), app.addresses.templates.id, kind).await
}

/// Fails where new templates would give two articles one address, since one of them could not be reached.
async fn ensure_one_owner_each(db: &Db, addresses: &Addresses) -> anyhow::Result<()> {
    use translation::Column::{ArticleId, Id, Locale as Language, Slug as OwnSlug};
    let all = translation::Entity::find()
        .inner_join(article::Entity)
        .filter(conditions::not_deleted())
        .filter(conditions::with_address());
    let all =
        all.select_only().columns([Id, ArticleId, Language, OwnSlug]).column(article::Column::Kind).order_by_asc(Id);
    let (mut owners, mut after) = (HashMap::new(), 0);
    loop {
        let next = all.clone().filter(Id.gt(after)).limit(VALUES_IN_STATEMENT as u64);
        let rows: Vec<(i64, i64, Locale, Slug, Kind)> = next.into_tuple().all(db).await?;
        let Some(last) = rows.last() else { return Ok(()) };
        after = last.0;
        for (_, id, locale, slug, kind) in rows {
            let address = addresses.article(kind, &locale, &slug);
            let Some(url) = SiteUrl::parse(&address) else { continue };
            let owner = *owners.entry((url.key(), url.origin)).or_insert(id);
            anyhow::ensure!(
                owner == id,
                "With this PERENE_ARTICLE_URL and PERENE_PAGE_URL, the articles {owner} and {id} would share {address}. \
                 Start with the earlier templates, and rename one of them first"
            );
        }
    }
}

async fn make_current(db: &Db, addresses: &Addresses, own: &AddressSettings) -> Result<()> {
    let rows = stored(db).await?;
    if let Some(last) = rows.first().map(|row| templates_of(row, &addresses.public)) {
        // Perene's own route goes on answering, so an address there is not left behind.
        let is_left = |&kind: &Kind| !last.of(kind).is_default() && last.of(kind) != addresses.templates.of(kind);
        for kind in Kind::WITH_ADDRESS.into_iter().filter(is_left) {
            note_left(db, article::Column::Kind.eq(kind), last.id, kind).await?;
        }
    }
    address_settings::Entity::update_many()
        .col_expr(address_settings::Column::IsCurrent, false.into())
        .exec(db)
        .await?;
    let [public_url, media_url] = [&own.public, &own.media].map(|url| Set(url.as_ref().map(|url| url.join(""))));
    let row = address_settings::ActiveModel {
        id: rows.iter().find(|row| has_templates(row, own)).map_or(NotSet, |row| Set(row.id)),
        article_url: Set(own.posts.to_string()),
        page_url: Set(own.pages.to_string()),
        public_url,
        media_url,
        is_current: Set(true),
    };
    let (id, column) = (*row.save(db).await?.id.as_ref(), earlier_address::Column::SettingsId);
    Ok(earlier_address::Entity::update_many()
        .col_expr(column, id.into())
        .filter(column.eq(0))
        .exec(db)
        .await
        .map(drop)?)
}

async fn note_left(db: &Db, articles: Expr, settings_id: i64, kind: Kind) -> Result<()> {
    use earlier_address::Column::{Kind, SettingsId, Slug};
    let public =
        slug::Entity::find().inner_join(article::Entity).filter(articles).filter(slug::Column::Public.eq(true));
    let rows = public.select_only().column(slug::Column::Slug).exprs([Expr::val(settings_id), Expr::val(kind)]);
    let mut insert = Query::insert();
    insert.into_table(earlier_address::Entity).columns([Slug, SettingsId, Kind]);
    insert.select_from(rows.into_query()).map_err(Error::internal)?;
    Ok(db
        .execute(insert.on_conflict(OnConflict::columns([Slug, SettingsId, Kind]).do_nothing().to_owned()))
        .await
        .map(drop)?)
}

/// The current settings, and then the others, the latest first.
async fn stored(db: &Db) -> Result<Vec<address_settings::Model>> {
    let all = address_settings::Entity::find().order_by_desc(address_settings::Column::IsCurrent);
    Ok(all.order_by_desc(address_settings::Column::Id).all(db).await?)
}

fn settings_of(row: &address_settings::Model) -> AddressSettings {
    let [posts, pages] = [&row.article_url, &row.page_url].map(|text| text.parse().unwrap_or_default());
    let [public, media] = [&row.public_url, &row.media_url].map(|text| text.as_ref()?.parse().ok());
    AddressSettings { posts, pages, public, media }
}

fn has_templates(row: &address_settings::Model, own: &AddressSettings) -> bool {
    row.article_url == own.posts.to_string() && row.page_url == own.pages.to_string()
}

fn templates_of(row: &address_settings::Model, present_public: &BaseUrl) -> Templates {
    let AddressSettings { posts, pages, public, .. } = settings_of(row);
    Templates::new(row.id, public.as_ref().unwrap_or(present_public), posts, pages)
}
