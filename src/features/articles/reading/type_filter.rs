//! Narrows a list to one type, and filters and sorts it by that type's shared fields.

use entity::{article, filter_key};
use sea_orm::{
    ColumnTrait, Condition, EntityTrait, JoinType, QueryFilter, QuerySelect, QueryTrait, RelationTrait, Select,
    sea_query::{BinOper, Expr, ExprTrait},
};
use serde_json::Value;

use super::id_filter::IdFilter;
use crate::{
    domain::{
        Cursor, Field as _, MAX_PAGE_SIZE, Page, Problem, Result, Subject, Window, message,
        model::{Field, Holds, Id, Model, Nature, REFERENCE_OFFSET, Type},
    },
    store::{Db, Direction, constant, keyset},
};

const MAX_CONDITIONS: usize = 5;
/// A cursor's key is this and the article's filter key, or else empty for an article without the value.
const HAS_VALUE: &str = "=";

/// What one value must be. All that is given must hold.
#[derive(Default)]
pub struct FieldCondition {
    pub field: String,
    pub eq: Option<Value>,
    pub any_of: Option<Vec<Value>>,
    pub gt: Option<Value>,
    pub gte: Option<Value>,
    pub lt: Option<Value>,
    pub lte: Option<Value>,
}

pub struct FieldOrder {
    pub field: String,
    pub descending: bool,
}

#[derive(Clone, Debug)]
pub struct TypeFilter {
    type_id: Id,
    /// Each condition on the table of filter keys, with its field.
    conditions: Vec<(Id, Condition)>,
    follows_references: bool,
    pub(super) has_addresses: bool,
    pub(super) order: Option<SortField>,
}

#[derive(Clone, Debug)]
pub(super) struct SortField {
    field_id: Id,
    direction: Direction,
    /// What the conditions say of the very value that is sorted by, which narrows the walk through its index.
    bounds: Condition,
}

impl TypeFilter {
    pub fn parse(
        model: &Model,
        name: Option<&str>,
        conditions: &[FieldCondition],
        order: Option<&FieldOrder>,
    ) -> Result<Option<Self>> {
        let own = match name {
            Some(name) => model.article_type(name).field("type")?,
            None if conditions.is_empty() && order.is_none() => return Ok(None),
            None => {
                return Err(Problem::invalid(message!("filter-needs-type")).at(if order.is_some() {
                    "sortBy"
                } else {
                    "where"
                }));
            }
        };
        if conditions.len() > MAX_CONDITIONS {
            return Err(
                Problem::limit(MAX_CONDITIONS, message!("too-many-conditions", max = MAX_CONDITIONS)).at("where")
            );
        }
        let follows_references =
            conditions.iter().any(|one| own.field(&one.field).is_some_and(|field| field.holds == Holds::Article));
        let conditions: Vec<_> =
            conditions.iter().map(|one| one.parse(model, own)).collect::<Result<_, _>>().field("where")?;
        let sort_field = |order: &FieldOrder| {
            let field = filterable(own, &order.field)?;
            let same = conditions.iter().filter(|(id, _)| *id == field.id && !field.is_list);
            let bounds = same.fold(Condition::all(), |all, (_, one)| all.add(one.clone()));
            let direction = if order.descending { Direction::Descending } else { Direction::Ascending };
            Ok::<_, Problem>(SortField { field_id: field.id, direction, bounds })
        };
        let order = order.map(sort_field).field("sortBy")?;
        Ok(Some(Self { conditions, follows_references, order, ..Self::of(own) }))
    }

    pub fn of(own: &Type) -> Self {
        let has_addresses = matches!(own.nature, Nature::Post | Nature::Page);
        Self { type_id: own.id, conditions: Vec::new(), follows_references: false, has_addresses, order: None }
    }

    /// `None` where a condition follows references, since a merge of any type's articles changes where they lead.
    pub(super) fn subject(&self) -> Option<Subject> {
        (!self.follows_references).then_some(Subject::Type(self.type_id))
    }

    pub(super) fn of_the_type(&self) -> Expr {
        article::Column::TypeId.into_expr().eq(constant(self.type_id))
    }

    pub(super) fn id_filters(&self) -> impl Iterator<Item = IdFilter> {
        let rows = |(id, condition): &(Id, Condition)| {
            filter_key::Entity::find().filter(of_field(*id)).filter(condition.clone())
        };
        self.conditions
            .iter()
            .map(move |own| IdFilter::new(rows(own), filter_key::Column::ArticleId).without_statistics())
    }
}

impl FieldCondition {
    fn parse(&self, model: &Model, own: &Type) -> Result<(Id, Condition), Problem> {
        let (field, key, mut all) = (filterable(own, &self.field)?, filter_key::Column::Key, Condition::all());
        for values in self.eq.iter().map(std::slice::from_ref).chain(self.any_of.as_deref()) {
            if values.len() > MAX_PAGE_SIZE {
                return Err(Problem::limit(MAX_PAGE_SIZE, message!("list-too-long", max = MAX_PAGE_SIZE)));
            }
            let keys: Vec<_> = values.iter().map(|value| model.filter_key(field, value)).collect::<Result<_, _>>()?;
            all = all.add(if field.holds == Holds::Article {
                key.in_subquery(with_those_merged(&keys))
            } else {
                key.is_in(keys)
            });
        }
        let bounds = [
            (&self.gt, BinOper::GreaterThan),
            (&self.gte, BinOper::GreaterThanOrEqual),
            (&self.lt, BinOper::SmallerThan),
            (&self.lte, BinOper::SmallerThanOrEqual),
        ];
        for (value, operator) in bounds.into_iter().filter_map(|(value, operator)| Some((value.as_ref()?, operator))) {
            all = all.add(key.into_expr().binary(operator, model.filter_key(field, value)?));
        }
        if all.is_empty() {
            Err(Problem::invalid(message!("condition-is-empty", name = field.name)))
        } else {
            Ok((field.id, all))
        }
    }
}

impl SortField {
    /// The name of the list for its cursors.
    pub fn list(&self) -> String {
        format!("field {}", self.field_id)
    }

    /// A page of the ids of `source`: those that have the value in its order, and then those `of_the_type` that lack it.
    pub async fn page(
        &self,
        db: &Db,
        source: Select<article::Entity>,
        of_the_type: Expr,
        window: &Window<String>,
    ) -> Result<Page<i64>> {
        let (mut rows, wanted) = (Vec::new(), window.offset as usize + window.size);
        for has_value in if window.backward { [false, true] } else { [true, false] } {
            // A cursor in the other part rules this one out, or says nothing of it.
            let is_here = |cursor: &Cursor<String>| cursor.key.is_empty() != has_value;
            let limit = if has_value { &window.after } else { &window.before };
            if rows.len() > wanted
                || limit.as_ref().is_some_and(|own| !is_here(own))
                || !has_value && !self.bounds.is_empty()
            {
                continue;
            }
            let mut part = window.clone();
            for cursor in [&mut part.after, &mut part.before] {
                *cursor = cursor
                    .take()
                    .filter(is_here)
                    .map(|Cursor { key, id }| Cursor { key: key.replacen(HAS_VALUE, "", 1), id });
            }
            (part.size, part.offset) = (wanted - rows.len(), 0);
            rows.extend(match has_value {
                true => self.with_value(db, source.clone(), &part).await?,
                false => self.without_value(db, source.clone().filter(of_the_type.clone()), &part).await?,
            });
        }
        rows.drain(..rows.len().min(window.offset as usize));
        Ok(window.page(rows, Cursor::clone).map(|cursor| cursor.id))
    }

    async fn with_value(
        &self,
        db: &Db,
        source: Select<article::Entity>,
        part: &Window<String>,
    ) -> Result<Vec<Cursor<String>>> {
        let (key, id) = (filter_key::Column::Key, filter_key::Column::ArticleId);
        let joined = source.join_rev(JoinType::InnerJoin, filter_key::Relation::Article.def());
        let chosen = joined.filter(self.first_value()).filter(self.bounds.clone());
        let page = keyset(chosen, part, Some(key.into_expr()), id.into_expr(), self.direction)
            .select_only()
            .columns([key, id]);
        let rows: Vec<(String, i64)> = page.into_tuple().all(db).await?;
        Ok(rows.into_iter().map(|(key, id)| Cursor { key: format!("{HAS_VALUE}{key}"), id }).collect())
    }

    async fn without_value(
        &self,
        db: &Db,
        source: Select<article::Entity>,
        part: &Window<String>,
    ) -> Result<Vec<Cursor<String>>> {
        let id = article::Column::Id;
        let own = filter_key::Entity::find().filter(filter_key::Column::ArticleId.into_expr().eq(id.into_expr()));
        let lacking = source
            .filter(Expr::exists(own.filter(self.first_value()).select_only().expr(constant(1)).into_query()).not());
        let ids = db.column(keyset(lacking, part, None, id.into_expr(), self.direction), id).await?;
        Ok(ids.into_iter().map(|id| Cursor { key: String::new(), id }).collect())
    }

    /// A list is sorted by its first value.
    fn first_value(&self) -> Expr {
        of_field(self.field_id).and(filter_key::Column::Position.into_expr().eq(constant(0)))
    }
}

fn of_field(id: Id) -> Expr {
    filter_key::Column::FieldId.into_expr().eq(constant(id))
}

fn filterable<'a>(own: &'a Type, name: &str) -> Result<&'a Field, Problem> {
    let found = own.field(name).filter(|field| field.is_filterable());
    found.ok_or_else(|| Problem::invalid(message!("field-not-filterable", name = name, owner = own.name)))
}

/// The keys of these articles, and of those that were merged into them.
fn with_those_merged(keys: &[String]) -> sea_orm::sea_query::SelectStatement {
    let ids = || keys.iter().filter_map(|key| key.parse::<i64>().ok()).map(|key| key - REFERENCE_OFFSET);
    let chosen = Condition::any().add(article::Column::Id.is_in(ids())).add(article::Column::MergedInto.is_in(ids()));
    let key = article::Column::Id.into_expr().add(constant(REFERENCE_OFFSET)).cast_as("TEXT");
    article::Entity::find().filter(chosen).select_only().expr(key).into_query()
}
