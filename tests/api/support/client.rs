//! An HTTP and GraphQL client that never follows a redirect.

use std::{net::SocketAddr, sync::LazyLock};

use reqwest::{Method, header::HeaderMap, redirect::Policy};
use serde_json::{Value, json};

use super::{RUNTIME, text};

static HTTP: LazyLock<reqwest::Client> = LazyLock::new(|| {
    #[expect(deprecated, reason = "it is the provider that the server uses")]
    rustls::crypto::ring::default_provider().install_default().ok();
    // No pool: a later test's server may get the same port.
    reqwest::Client::builder().redirect(Policy::none()).no_proxy().pool_max_idle_per_host(0).build().unwrap()
});

#[derive(Clone)]
pub struct Client {
    pub address: SocketAddr,
    /// Of the account, where it signed in.
    pub id: String,
    pub email: String,
    pub headers: Vec<(&'static str, String)>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
    pub bytes: Vec<u8>,
}

/// The first field of a GraphQL reply, or its first error.
pub type Answer = Result<Value, Value>;

pub trait Outcome {
    /// "ok", or the error's code.
    fn code(&self) -> String;
    /// Each bad field as `name:code`.
    fn fields(&self) -> Vec<String>;
    fn message(&self) -> String;
}

impl Client {
    pub fn new(address: SocketAddr) -> Self {
        Self { address, id: String::new(), email: String::new(), headers: Vec::new() }
    }

    pub fn with(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.retain(|(own, _)| *own != name);
        client.headers.push((name, value.into()));
        client
    }

    pub fn with_token(&self, token: &str) -> Self {
        self.with("authorization", &format!("Bearer {token}"))
    }

    pub fn try_send(&self, method: Method, path: &str, body: impl Into<reqwest::Body>) -> reqwest::Result<Reply> {
        let request = HTTP.request(method, format!("http://{}{path}", self.address)).body(body);
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        RUNTIME.block_on(async {
            let response = request.send().await?;
            let (status, headers) = (response.status().as_u16(), response.headers().clone());
            let bytes = response.bytes().await?.to_vec();
            Ok(Reply { status, headers, body: String::from_utf8_lossy(&bytes).into(), bytes })
        })
    }

    pub fn send(&self, method: Method, path: &str, body: &str) -> Reply {
        self.try_send(method, path, body.to_owned()).unwrap()
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send(Method::GET, path, "")
    }

    pub fn get_graphql(&self, parameters: &[(&str, &str)]) -> Reply {
        self.get(&format!("/graphql?{}", serde_urlencoded::to_string(parameters).unwrap()))
    }

    pub fn post(&self, request: Value) -> Reply {
        self.with("content-type", "application/json").send(Method::POST, "/graphql", &request.to_string())
    }

    /// A server that cannot be reached gives an error without a code.
    pub fn run(&self, query: &str) -> Answer {
        let body = json!({ "query": query }).to_string();
        let reply = self.with("content-type", "application/json").try_send(Method::POST, "/graphql", body);
        let reply = reply.map_err(|cause| json!({ "message": cause.to_string() }))?.json();
        match &reply["errors"][0] {
            Value::Null => Ok(reply["data"].as_object().unwrap().values().next().unwrap().clone()),
            error => Err(error.clone()),
        }
    }

    pub fn query(&self, field: &str, arguments: Value, selection: &str) -> Answer {
        self.run(&format!("{{ {} }}", call(field, &arguments, selection)))
    }

    pub fn mutate(&self, field: &str, arguments: Value, selection: &str) -> Answer {
        self.run(&format!("mutation {{ {} }}", call(field, &arguments, selection)))
    }
}

impl Reply {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    /// All its values, joined; empty where it is absent.
    pub fn header(&self, name: &str) -> String {
        self.headers.get_all(name).iter().map(|value| value.to_str().unwrap()).collect::<Vec<_>>().join(", ")
    }
}

impl Outcome for Answer {
    fn code(&self) -> String {
        self.as_ref().err().map_or("ok", |error| error["extensions"]["code"].as_str().unwrap_or("no reply")).into()
    }

    #[track_caller]
    fn fields(&self) -> Vec<String> {
        let fields = &self.as_ref().unwrap_err()["extensions"]["fields"];
        let fields = fields.as_array().unwrap_or_else(|| panic!("no fields in {self:?}"));
        fields.iter().map(|field| format!("{}:{}", text(&field["field"]), text(&field["code"]))).collect()
    }

    #[track_caller]
    fn message(&self) -> String {
        text(&self.as_ref().unwrap_err()["message"])
    }
}

pub(super) fn call(field: &str, arguments: &Value, selection: &str) -> String {
    let arguments =
        Some(entries(arguments)).filter(|entries| !entries.is_empty()).map(|entries| format!("({entries})"));
    let selection =
        Some(selection).filter(|selection| !selection.is_empty()).map(|selection| format!("{{ {selection} }}"));
    format!("{field}{} {}", arguments.unwrap_or_default(), selection.unwrap_or_default())
}

fn entries(object: &Value) -> String {
    let entries = object.as_object().unwrap().iter();
    entries.map(|(name, value)| format!("{name}: {}", literal(value))).collect::<Vec<_>>().join(", ")
}

fn literal(value: &Value) -> String {
    match value {
        Value::Object(_) => format!("{{{}}}", entries(value)),
        Value::Array(items) => format!("[{}]", items.iter().map(literal).collect::<Vec<_>>().join(", ")),
        scalar => scalar.to_string(),
    }
}
