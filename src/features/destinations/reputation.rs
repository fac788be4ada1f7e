//! Looks a destination up in Google Web Risk. Safe Browsing's terms exclude commercial use.

use std::time::Duration;

use anyhow::Context;
use reqwest::StatusCode;
use serde_json::{Map, Value};

use crate::{
    config::{Config, Secret},
    domain::{Destination, Error, Message, Result, message},
    features::outbound,
};

const PATIENCE: Duration = Duration::from_secs(3);
const THREAT_TYPES: [&str; 3] = ["MALWARE", "SOCIAL_ENGINEERING", "UNWANTED_SOFTWARE"];

pub struct WebRisk {
    client: reqwest::Client,
    endpoint: String,
    key: Secret,
}

impl WebRisk {
    pub fn new(config: &Config) -> anyhow::Result<Option<Self>> {
        let Some(key) = config.web_risk_key.clone().filter(|key| !key.expose().is_empty()) else { return Ok(None) };
        let client = outbound::client()
            .timeout(PATIENCE)
            .build()
            .context("PERENE_WEB_RISK_KEY needs the system's CA certificates")?;
        Ok(Some(Self { client, endpoint: config.web_risk_url.join("/v1/uris:search"), key }))
    }

    /// The warning for a destination that is listed. Only a 200 in one of the two documented shapes is a verdict.
    pub async fn warning(&self, destination: &Destination) -> Result<Option<Message>> {
        let request =
            self.client.get(&self.endpoint).query(&[("uri", destination.as_str()), ("key", self.key.expose())]);
        let request = request.query(&THREAT_TYPES.map(|kind| ("threatTypes", kind)));
        let response = request.send().await.map_err(|error| unavailable(outbound::cause(error)))?;
        if response.status() != StatusCode::OK {
            return Err(unavailable(format!("status {}", response.status())));
        }
        match response.json::<Map<String, Value>>().await {
            Ok(verdict) if verdict.is_empty() => Ok(None),
            Ok(verdict) if verdict.get("threat").is_some_and(Value::is_object) => Ok(Some(warning(&verdict["threat"]))),
            // The reply is not quoted, since an echo of the request would hold the key.
            _ => Err(unavailable("a reply that is no verdict".into())),
        }
    }
}

/// Google requires that a warning qualifies the verdict, says where to learn more, and names its source.
fn warning(threat: &Value) -> Message {
    match threat["threatTypes"][0].as_str() {
        Some("SOCIAL_ENGINEERING") => message!("destination-deceptive"),
        Some("UNWANTED_SOFTWARE") => message!("destination-unwanted"),
        _ => message!("destination-harmful"),
    }
}

fn unavailable(cause: String) -> Error {
    Error::Unavailable { what: "The service that checks destinations", cause }
}
