//! Redirects as maps for nginx's `http` block, which set `$perene_301`, `$perene_302` or `$perene_410`.
//!
//! A map is a hash table that ignores ASCII case, so the number of redirects costs a request nothing. There is one for
//! each set of parameters, and each falls back to the next.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use percent_encoding::percent_decode_str;

use super::exported::Exported;
use crate::domain::SiteUrl;

/// Longer keys do not fit a bucket, and become regular expressions.
const MAX_KEY_BYTES: usize = 230;
/// nginx cannot read a word longer than this in its configuration.
const MAX_WORD_BYTES: usize = 4000;

const OPENING: &str = r#"
geo $perene_dollar { default "$"; }
map $uri $perene_path { "~*^(?<perene_a>.*?)(?:/index\\.html)?/*$" "$perene_a/"; }
map $perene_answer $perene_301 { "~^301 (?<perene_a>.*)" $perene_a; }
map $perene_answer $perene_302 { "~^302 (?<perene_a>.*)" $perene_a; }
map $perene_answer $perene_410 { 410 1; }
"#;

/// `rules` come most specific first. `leave_out` is called for each rule that nginx cannot express.
pub fn maps(rules: &[Exported], leave_out: impl Fn(&Exported, &str)) -> String {
    let (mut exact, mut prefixes) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for rule in rules {
        let names: BTreeSet<_> = rule.from.extras.parameters.iter().map(|one| one.name.as_str()).collect();
        let is_variable =
            |name: &&str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        match () {
            () if !names.iter().all(is_variable) || names.len() < rule.from.extras.parameters.len() => {
                leave_out(rule, "nginx cannot read its parameters")
            }
            () if rule.from.extras.parameters.iter().any(|one| one.value.is_empty()) => {
                leave_out(rule, "nginx cannot tell an empty parameter from none")
            }
            () if !rule.from.is_prefix() && percent_decode_str(&rule.from.path).decode_utf8().is_err() => {
                leave_out(rule, "it is not UTF-8")
            }
            () if rule.from.is_prefix() => prefixes.push(rule),
            () => exact.entry((names.len(), names)).or_default().push(rule),
        }
    }
    let mut text = format!("map_hash_bucket_size 512;\nmap_hash_max_size {};{OPENING}", rules.len() * 4 + 2048);
    let entry = |rule, key: String, value: String| {
        let fits = key.len().max(value.len()) <= MAX_WORD_BYTES;
        if fits {
            format!("    {key} {value};\n")
        } else {
            leave_out(rule, "it is too long for nginx");
            String::new()
        }
    };
    text += &kept_parameters(0, &BTreeSet::new());
    text += "map $request_uri $perene_answer_0 {\n";
    for rule in prefixes {
        let pattern = format!("~*^{}(?=[/?]|$)/*(?<perene_rest>[^?]*)", any_encoding(&rule.from));
        text += &entry(rule, quoted(&pattern), answer(rule, 0));
    }
    for (number, ((_, names), rules)) in (1..).zip(&exact) {
        let variables: String = names.iter().map(|name| format!("&$arg_{name}")).collect();
        text += &format!(
            "}}\n{}map \"$perene_path{variables}\" $perene_answer_{number} {{\n",
            kept_parameters(number, names)
        );
        text += &format!("    default $perene_answer_{};\n", number - 1);
        let mut seen = HashSet::new();
        for rule in rules {
            for key in keys(&rule.from).into_iter().filter(|key| seen.insert(key.to_ascii_lowercase())) {
                text += &entry(rule, quoted(&hashed_or_pattern(key)), answer(rule, number));
            }
        }
    }
    text + &format!("}}\nmap \"\" $perene_answer {{ default $perene_answer_{}; }}\n", exact.len())
}

/// Sets `$perene_query_N` and `$perene_more_N` to the request's parameters without `names`, after `?` or `&`.
fn kept_parameters(number: usize, names: &BTreeSet<&str>) -> String {
    let (mut text, mut rest) = (String::new(), "$args".to_owned());
    for (at, name) in names.iter().enumerate() {
        let next = format!("$perene_rest_{number}_{at}");
        text += &format!(
            "map {rest} {next} {{ default {rest}; \"~*^(?<perene_a>.*&)?{name}(?:=[^&]*)?(?:&(?<perene_b>.*))?$\" $perene_a$perene_b; }}\n"
        );
        rest = next;
    }
    for (variable, sign) in [("query", '?'), ("more", '&')] {
        text += &format!("map {rest} $perene_{variable}_{number} {{ \"~^(?<perene_a>.*[^&])\" {sign}$perene_a; }}\n");
    }
    text
}

fn answer(Exported { to, status, .. }: &Exported, number: usize) -> String {
    let Some(to) = to else { return status.to_string() };
    let text = |part: &str| part.replace('$', "${perene_dollar}");
    let folder = to.path.strip_suffix('*').filter(|_| to.is_prefix());
    let path = folder.map_or_else(|| text(&to.path), |folder| text(folder) + "${perene_rest}");
    let query = to.clone().without_fragment().extras.to_string();
    let kept = format!("${{perene_{}_{number}}}", if query.is_empty() { "query" } else { "more" });
    let fragment = to.extras.fragment.as_ref().map(|fragment| format!("#{fragment}")).unwrap_or_default();
    quoted(&format!(
        "{status} {}{path}{}{kept}{}",
        text(to.origin.as_deref().unwrap_or_default()),
        text(&query),
        text(&fragment)
    ))
}

/// Returns a source's keys: as spelled and in lower case (nginx folds only ASCII), with either spelling of a space.
fn keys(from: &SiteUrl) -> Vec<String> {
    let mut parameters = from.extras.parameters.clone();
    parameters.sort_by(|a, b| a.name.cmp(&b.name));
    let values: String =
        parameters.iter().map(|one| format!("&{}", one.encoded.split_once('=').unwrap_or_default().1)).collect();
    let spaces = [values.replace('+', "%20"), values.replace("%20", "+")];
    let paths = [&from.spelled, &from.folded].map(|path| path.replace("%2F", "/").replace("%2f", "/"));
    paths.iter().flat_map(|path| spaces.iter().map(move |values| format!("{path}/{values}"))).collect()
}

fn hashed_or_pattern(key: String) -> String {
    if key.len() <= MAX_KEY_BYTES {
        return key;
    }
    let escaped: String = key
        .chars()
        .flat_map(|c| (c.is_ascii_punctuation() && c != '/').then_some('\\').into_iter().chain([c]))
        .collect();
    format!("~*^{escaped}$")
}

/// A pattern for a prefix in a request as it was sent, so that its rest is passed on still encoded.
fn any_encoding(prefix: &SiteUrl) -> String {
    let bytes = percent_decode_str(prefix.path.trim_end_matches('*').trim_end_matches('/'));
    bytes
        .map(|byte| match byte {
            b'/' | b'-' | b'_' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => char::from(byte).into(),
            _ => format!("(?:\\x{byte:02x}|%{byte:02x})"),
        })
        .collect()
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
