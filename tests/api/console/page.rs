//! A page's forms, sent as a browser without scripts would send them.

use regex::Regex;

use super::submit;
use crate::support::*;

pub struct Page {
    client: Client,
    pub status: u16,
    pub html: String,
}

/// One button of a form that posts, with the fields that pressing it sends.
#[derive(Debug)]
pub struct Button {
    pub label: String,
    pub is_dangerous: bool,
    pub form_tag: String,
    address: String,
    pub fields: Vec<(String, String)>,
}

fn matches(pattern: &str, html: &str) -> Vec<[String; 2]> {
    let found = Regex::new(pattern).unwrap();
    found
        .captures_iter(html)
        .map(|one| [1, 2].map(|group| one.get(group).map_or("", |own| own.as_str()).into()))
        .collect()
}

fn unescape(html: &str) -> String {
    [("&#34;", "\""), ("&#39;", "'"), ("&#60;", "<"), ("&#62;", ">"), ("&#38;", "&")]
        .iter()
        .fold(html.into(), |text: String, (entity, own)| text.replace(entity, own))
}

fn attribute(tag: &str, name: &str) -> Option<String> {
    Some(unescape(tag.split_once(&format!(" {name}=\""))?.1.split('"').next()?))
}

fn fields(form: &str) -> Vec<(String, String)> {
    let inputs =
        matches("<input([^>]*)>", form).into_iter().filter_map(|[tag, _]| match tag.contains("type=\"checkbox\"") {
            true => tag.contains(" checked").then(|| (tag, "on".into())),
            false => Some((tag.clone(), attribute(&tag, "value").unwrap_or_default())),
        });
    let areas =
        matches("(?s)<textarea([^>]*)>\n?(.*?)</textarea>", form).into_iter().map(|[tag, text]| (tag, unescape(&text)));
    let selects = matches("(?s)<select([^>]*)>(.*?)</select>", form).into_iter().map(|[tag, options]| {
        let options = matches("<option([^>]*)>", &options);
        let [chosen, _] = options.iter().find(|[option, _]| option.contains(" selected")).unwrap_or(&options[0]);
        (tag, attribute(chosen, "value").unwrap())
    });
    inputs.chain(areas).chain(selects).filter_map(|(tag, value)| Some((attribute(&tag, "name")?, value))).collect()
}

impl Page {
    pub fn open(client: &Client, address: &str) -> Self {
        Self::of(client, client.get(address))
    }

    /// Follows a redirect, with the cookies that came with it.
    pub fn of(client: &Client, reply: Reply) -> Self {
        if reply.status != 303 {
            return Self { client: client.clone(), status: reply.status, html: reply.body };
        }
        let set =
            reply.headers.get_all("set-cookie").iter().map(|line| line.to_str().unwrap().split(';').next().unwrap());
        let held = client.headers.iter().filter(|(name, _)| *name == "cookie").map(|(_, cookies)| cookies.as_str());
        let client = client.with("cookie", &set.chain(held).collect::<Vec<_>>().join("; "));
        Self::open(&client, &reply.header("location"))
    }

    pub fn buttons(&self) -> Vec<Button> {
        let forms = matches(r#"(?s)<form( method="post"[^>]*)>(.*?)</form>"#, &self.html);
        let buttons = forms.iter().flat_map(|[form_tag, form]| {
            let own = matches("(?s)<button([^>]*)>(.*?)</button>", form).into_iter();
            own.filter(|[tag, _]| !tag.contains("type=\"button\"") && !tag.contains(" disabled")).map(|[tag, label]| {
                Button {
                    label: unescape(&label),
                    is_dangerous: tag.contains("danger"),
                    form_tag: form_tag.clone(),
                    address: attribute(form_tag, "action").unwrap(),
                    fields: fields(form)
                        .into_iter()
                        .chain(attribute(&tag, "name").zip(attribute(&tag, "value")))
                        .collect(),
                }
            })
        });
        buttons.collect()
    }

    #[track_caller]
    pub fn button(&self, label: &str) -> Button {
        self.buttons()
            .into_iter()
            .find(|button| button.label == label)
            .unwrap_or_else(|| panic!("no {label} in {}", self.html))
    }

    #[track_caller]
    pub fn press(&self, label: &str, typed: &[(&str, &str)]) -> Self {
        Self::of(&self.client, self.button(label).send(&self.client, typed))
    }

    #[track_caller]
    pub fn value(&self, name: &str) -> String {
        fields(&self.html)
            .into_iter()
            .find(|(own, _)| own == name)
            .unwrap_or_else(|| panic!("no {name} in {}", self.html))
            .1
    }

    /// What the page says of the last action: its notice, refusal or question.
    pub fn says(&self) -> String {
        let said = matches(r#"(?s)(?:class="notice(?: good)?" role="status"|role="alert")>([^<]*)<"#, &self.html);
        said.iter().map(|[words, _]| unescape(words.trim())).collect::<Vec<_>>().join(" | ")
    }
}

impl Button {
    pub fn send(&self, client: &Client, typed: &[(&str, &str)]) -> Reply {
        let kept = self.fields.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let fields: Vec<_> =
            kept.filter(|(name, _)| typed.iter().all(|(own, _)| own != name)).chain(typed.iter().copied()).collect();
        submit(client, &self.address, &fields)
    }
}
