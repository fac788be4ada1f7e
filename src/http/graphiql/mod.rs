//! GraphiQL, and the plain query box that stands in where its scripts cannot load.

use std::sync::Arc;

use askama::Template;
use axum::{
    extract::{Path, State},
    http::{StatusCode, header},
    response::{Html, IntoResponse, Response},
};

use super::Web;

const CDN: &str = "https://cdn.jsdelivr.net/npm";
const EXAMPLES: &str = include_str!("examples.graphql");
const SCRIPT: &str = "text/javascript; charset=utf-8";
const STYLE: &str = "text/css; charset=utf-8";

struct Asset {
    package: &'static str,
    version: &'static str,
    file: &'static str,
    integrity: &'static str,
    /// The file itself. It is empty where the build had no npm.
    bundled: &'static [u8],
}

const ASSETS: [Asset; 4] = [
    Asset {
        package: "graphiql",
        version: "4.1.2",
        file: "dist/style.css",
        integrity: "sha384-1el1QShFBnnXTx9x/Cprg82hZWKt0ry29OAYIXt05swbi0KcZDFoj0CWguMpopJr",
        bundled: include_bytes!(concat!(env!("OUT_DIR"), "/graphiql.css")),
    },
    Asset {
        package: "react",
        version: "18.3.1",
        file: "umd/react.production.min.js",
        integrity: "sha384-DGyLxAyjq0f9SPpVevD6IgztCFlnMF6oW/XQGmfe+IsZ8TqEiDrcHkMLKI6fiB/Z",
        bundled: include_bytes!(concat!(env!("OUT_DIR"), "/react.js")),
    },
    Asset {
        package: "react-dom",
        version: "18.3.1",
        file: "umd/react-dom.production.min.js",
        integrity: "sha384-gTGxhz21lVGYNMcdJOyq01Edg0jhn/c22nsx0kyqP0TxaV5WVdsSH1fSDUf5YJj1",
        bundled: include_bytes!(concat!(env!("OUT_DIR"), "/react-dom.js")),
    },
    Asset {
        package: "graphiql",
        version: "4.1.2",
        file: "dist/index.umd.js",
        integrity: "sha384-9XdHu7ajgGJziD4J1zNBKQ842Q/+zZfDv+ib1eMhZWBH6hPAs806x+Jbcf0yNO6B",
        bundled: include_bytes!(concat!(env!("OUT_DIR"), "/graphiql.js")),
    },
];

#[derive(Template)]
#[template(path = "http/graphiql/page.html")]
struct Page {
    /// Address and integrity hash.
    assets: Vec<(String, &'static str)>,
    examples: Vec<&'static str>,
}

pub fn page(web: &Web) -> Response {
    let is_local = web.app.config.graphiql_assets.is_some() || !ASSETS[0].bundled.is_empty();
    let address = |Asset { package, version, file, .. }: &Asset| match is_local {
        true => format!("/graphiql/{package}/{file}"),
        false => format!("{CDN}/{package}@{version}/{file}"),
    };
    let page = Page {
        assets: ASSETS.iter().map(|asset| (address(asset), asset.integrity)).collect(),
        examples: EXAMPLES.split("\n\n\n").map(str::trim).collect(),
    };
    let cdn = if is_local { String::new() } else { format!(" {CDN}/") };
    let policy = format!("script-src 'self'{cdn}; connect-src 'self'; frame-ancestors 'none'");
    ([(header::CONTENT_SECURITY_POLICY, policy)], Html(page.to_string())).into_response()
}

/// Serves our own two files, and the four `ASSETS`: from `PERENE_GRAPHIQL_ASSETS`, or else from the binary.
pub async fn asset(State(web): State<Arc<Web>>, Path(path): Path<String>) -> Response {
    let listed = ASSETS.iter().find(|asset| path == format!("{}/{}", asset.package, asset.file));
    let content = match (path.as_str(), &web.app.config.graphiql_assets) {
        ("start.js", _) => Some(include_bytes!("start.js").to_vec()),
        ("plain.css", _) => Some(include_bytes!("plain.css").to_vec()),
        (_, Some(folder)) if listed.is_some() => tokio::fs::read(folder.join(&path)).await.ok(),
        _ => listed.map(|asset| asset.bundled.to_vec()).filter(|file| !file.is_empty()),
    };
    let content_type = if path.ends_with(".css") { STYLE } else { SCRIPT };
    let Some(content) = content else { return StatusCode::NOT_FOUND.into_response() };
    ([(header::CONTENT_TYPE, content_type)], content).into_response()
}
