//! Takes a request from its text to its reply.

use std::sync::{Arc, PoisonError, RwLock};

use async_graphql::{
    Name, Positioned, Request, Response, ServerError, ValidationMode, Value,
    parser::types::{BaseType, ExecutableDocument, OperationDefinition, OperationType},
};

use super::{
    Mutation, Query, Schema,
    documents::{Document, Documents, Use},
    errors, fields,
    limits::{self, Weight},
    omitted,
    scope::Scope,
};
use crate::{
    domain::{Actor, Error, RequestId, Result, Subject, Visit, message, model::Model},
    features::App,
    store::share,
};

pub struct Engine {
    app: Arc<App>,
    served: RwLock<Arc<Served>>,
}

/// All that follows from one model.
struct Served {
    model: Arc<Model>,
    schema: Schema,
    /// The same schema without validation, for documents that have passed it.
    trusting: Schema,
    documents: Documents,
    prices: limits::Prices,
}

/// A request that is parsed and within the limits.
pub struct Operation {
    served: Arc<Served>,
    request: Request,
    document: Arc<Document>,
    used: Use,
    needs_validation: bool,
    has_aliases: bool,
    pub is_mutation: bool,
    pub weight: Weight,
}

pub struct Outcome {
    pub response: Response,
    /// Whether execution began. If not, the reply has no `data`.
    pub executed: bool,
    /// Whether the reply holds something that only this caller may have, despite the lack of a token.
    pub is_private: bool,
    /// Whether a reader's token can change the reply.
    pub is_personal: bool,
    /// The subjects that the reply depends on. Empty if any change may alter the reply.
    pub subjects: Vec<Subject>,
    /// How much text the reply has, or would have had. Past its weight's limit, the reply is an error.
    pub text_bytes: usize,
}

impl Served {
    fn new(model: Arc<Model>) -> Arc<Self> {
        fields::with_model(&model, || {
            let (schema, trusting) =
                (super::schema().finish(), super::schema().validation_mode(ValidationMode::Fast).finish());
            let prices = limits::Prices::of::<Query, Mutation>();
            Arc::new(Self { model: model.clone(), schema, trusting, documents: Documents::new(), prices })
        })
    }
}

impl Engine {
    pub fn new(app: Arc<App>) -> Self {
        Self { served: Served::new(app.model()).into(), app }
    }

    /// The schema of the present model, which the first request after a change builds.
    fn served(&self) -> Arc<Served> {
        let is_present = |served: &Served| Arc::ptr_eq(&served.model, &self.app.model());
        let last = self.served.read().unwrap_or_else(PoisonError::into_inner).clone();
        if is_present(&last) {
            return last;
        }
        let mut last = self.served.write().unwrap_or_else(PoisonError::into_inner);
        if !is_present(&last) {
            *last = Served::new(self.app.model());
        }
        last.clone()
    }

    pub fn prepare(&self, mut request: Request) -> Result<Operation, Box<ServerError>> {
        let served = self.served();
        let document = served.documents.get(&request.query)?;
        // Some clients send an empty name for none.
        let name = request.operation_name.take().filter(|name| !name.is_empty());
        let operation = select(&document.parsed, name.as_deref()).map_err(errors::whole_request)?;
        let is_mutation = operation.node.ty == OperationType::Mutation;
        let omitted = complete_variables(&mut request, &operation.node).map_err(errors::whole_request)?;
        let used = Use { operation: name, omitted };
        let estimate = limits::check_cost(
            &served.prices,
            &document.parsed,
            &request.variables,
            self.app.config.max_request_bytes(),
        )
        .map_err(errors::whole_request)?;
        let needs_validation = !document.is_valid(&used) || !has_plain_variables(&request, &operation.node);
        if used.omitted.is_empty() {
            request.operation_name.clone_from(&used.operation);
            request.set_parsed_query(document.parsed.clone());
        } else {
            request.set_parsed_query(omitted::without(&used.omitted, operation, &document.parsed.fragments));
        }
        let (has_aliases, weight) = (estimate.has_aliases, estimate.weight(is_mutation));
        Ok(Operation { served, request, document, used, needs_validation, has_aliases, is_mutation, weight })
    }

    pub async fn execute(&self, operation: Operation, actor: Actor, Visit { id, client }: Visit) -> Outcome {
        let max_bytes = if operation.is_mutation { Weight::Large } else { operation.weight }.max_bytes();
        let scope = Arc::new(Scope::new(
            self.app.clone(),
            operation.served.model.clone(),
            actor,
            client,
            max_bytes,
            operation.has_aliases,
        ));
        let schema = if operation.needs_validation { &operation.served.schema } else { &operation.served.trusting };
        let mut response = share::of_request(schema.execute(operation.request.data(scope.clone()))).await;
        if operation.needs_validation && response.is_ok() {
            operation.document.mark_valid(operation.used);
        }
        let executed = response.data != Value::Null || response.errors.iter().any(|error| !error.path.is_empty());
        errors::present(&mut response.errors, id);
        let (is_personal, subjects) = (scope.is_personal(), scope.take_subjects());
        Outcome { response, executed, is_private: scope.is_private(), is_personal, subjects, text_bytes: scope.spent() }
    }
}

impl Outcome {
    /// The reply to a request that was not executed.
    pub fn refused(error: impl Into<Box<ServerError>>, id: RequestId) -> Self {
        let mut errors = vec![*error.into()];
        errors::present(&mut errors, id);
        Self {
            response: Response::from_errors(errors),
            executed: false,
            is_private: false,
            is_personal: true,
            subjects: Vec::new(),
            text_bytes: 0,
        }
    }

    pub fn failed(error: Error, id: RequestId) -> Self {
        Self::refused(errors::whole_request(error), id)
    }
}

/// Whether each variable is a built-in scalar with a value of its type, which is all that validation would check anew.
fn has_plain_variables(request: &Request, operation: &OperationDefinition) -> bool {
    operation.variable_definitions.iter().all(|definition| {
        let BaseType::Named(kind) = &definition.node.var_type.node.base else { return false };
        match (kind.as_str(), request.variables.get(&definition.node.name.node)) {
            (_, None) | ("String" | "ID", Some(Value::String(_))) | ("Boolean", Some(Value::Boolean(_))) => true,
            ("Int", Some(Value::Number(number))) => number.is_i64(),
            (_, Some(value)) => *value == Value::Null,
        }
    })
}

fn select<'a>(document: &'a ExecutableDocument, name: Option<&str>) -> Result<&'a Positioned<OperationDefinition>> {
    let mut fitting =
        document.operations.iter().filter(|(own, _)| name.is_none() || own.map(|own| own.as_str()) == name);
    match (fitting.next(), fitting.next()) {
        (Some((_, operation)), None) => Ok(operation),
        _ => Err(Error::Refused(message!("api-operation-unknown"))),
    }
}

/// async-graphql neither insists on required variables nor lets `@include` see defaults. Returns the omitted ones.
fn complete_variables(request: &mut Request, operation: &OperationDefinition) -> Result<Vec<Name>> {
    let mut omitted = Vec::new();
    for definition in &operation.variable_definitions {
        let (name, kind) = (&definition.node.name.node, &definition.node.var_type.node);
        if let Some(default) = &definition.node.default_value {
            request.variables.entry(name.clone()).or_insert_with(|| default.node.clone());
        }
        if !kind.nullable && request.variables.get(name).is_none_or(|value| *value == Value::Null) {
            return Err(Error::Refused(message!("api-variable-missing", name = name, kind = kind)));
        }
        if !request.variables.contains_key(name) {
            omitted.push(name.clone());
        }
    }
    Ok(omitted)
}
