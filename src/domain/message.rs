//! Messages to people. Each has an id and arguments, and each language is a Fluent file.

use std::{borrow::Cow, fmt, sync::LazyLock};

use fluent_bundle::{FluentArgs, FluentResource, concurrent::FluentBundle};

/// English comes first, and has every message.
const FILES: &[(&str, &str)] = &[
    ("en", include_str!("languages/en.ftl")),
    ("pt", include_str!("languages/pt.ftl")),
    ("es", include_str!("languages/es.ftl")),
];

static LANGUAGES: LazyLock<Vec<Language>> =
    LazyLock::new(|| FILES.iter().map(|&(tag, source)| Language::parse(tag, source)).collect());

/// A message's id and arguments. `Display` gives it in English, as the API and the command line do.
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub id: &'static str,
    pub arguments: Vec<(&'static str, String)>,
}

pub struct Language {
    pub tag: &'static str,
    bundle: FluentBundle<FluentResource>,
}

/// `message!("too-long", max = 500)`. A test checks each id against the Fluent files.
macro_rules! message {
    ($id:literal $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::domain::Message { id: $id, arguments: vec![$((stringify!($name), $value.to_string())),*] }
    };
}
pub(crate) use message;

impl Language {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        LANGUAGES.iter()
    }

    /// The languages that have the console's messages, and not only the visitors'.
    pub fn of_console() -> impl Iterator<Item = &'static Self> {
        Self::all().filter(|language| language.bundle.has_message("sign-in"))
    }

    /// A message without arguments. The name is short, because every line of a template calls it.
    pub fn t(&self, id: &'static str) -> Cow<'_, str> {
        let pattern = self.bundle.get_message(id).and_then(|entry| entry.value());
        pattern.map_or(id.into(), |pattern| self.bundle.format_pattern(pattern, None, &mut Vec::new()))
    }

    pub fn say(&self, message: &Message) -> String {
        self.format(message, None).unwrap_or_else(|| message.id.into())
    }

    /// One of a message's other wordings, which Fluent calls attributes.
    pub fn variant(&self, message: &Message, name: &str) -> Option<String> {
        self.format(message, Some(name))
    }

    fn format(&self, message: &Message, variant: Option<&str>) -> Option<String> {
        let entry = self.bundle.get_message(message.id)?;
        let pattern = variant.map_or(entry.value(), |name| entry.get_attribute(name).map(|found| found.value()))?;
        let arguments: FluentArgs = message.arguments.iter().map(|(name, value)| (*name, value.as_str())).collect();
        Some(self.bundle.format_pattern(pattern, Some(&arguments), &mut Vec::new()).into_owned())
    }

    fn parse(tag: &'static str, source: &str) -> Self {
        let mut bundle = FluentBundle::new_concurrent(vec![tag.parse().expect("a language tag")]);
        // Isolation is off because programs read the API's messages too, and it puts invisible marks around arguments.
        bundle.set_use_isolating(false);
        bundle.add_resource(FluentResource::try_new(source.into()).expect("valid Fluent")).expect("distinct ids");
        Self { tag, bundle }
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&LANGUAGES[0].say(self))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;

    /// Each message and variant of a file, with the arguments that it uses.
    fn entries(source: &str) -> BTreeMap<String, BTreeSet<&str>> {
        let mut id = "";
        let entries = source.lines().filter_map(|line| line.split_once(" = ")).map(|(name, text)| {
            let variant = name.strip_prefix("    ");
            id = if variant.is_some() { id } else { name };
            let arguments = text.split("{ $").skip(1).map(|rest| rest.split(' ').next().unwrap());
            (format!("{id}{}", variant.unwrap_or("")), arguments.collect())
        });
        entries.collect()
    }

    #[test]
    fn every_id_in_the_code_is_in_english_and_every_message_is_used() {
        let files = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).into_iter().map(Result::unwrap);
        let sources = files.filter(|file| file.path().extension().is_some_and(|kind| kind == "rs" || kind == "html"));
        let source: String = sources.map(|file| std::fs::read_to_string(file.path()).unwrap()).collect();
        let calls = [concat!(".t", "("), concat!("message", "!(")].map(|call| source.split(call).skip(1));
        let ids = calls.into_iter().flatten().filter_map(|rest| rest.trim_start().strip_prefix('"')?.split('"').next());
        let (used, english) = (ids.collect::<BTreeSet<_>>(), entries(FILES[0].1));
        let known = english.keys().map(String::as_str).filter(|id| !id.contains('.')).collect();
        assert_eq!(used.symmetric_difference(&known).collect::<Vec<_>>(), [&""; 0]);
    }

    #[test]
    fn each_language_is_whole_and_uses_only_arguments_that_english_has() {
        let english = entries(FILES[0].1);
        for &(tag, source) in &FILES[1..] {
            let (own, has_console) = (entries(source), Language::of_console().any(|language| language.tag == tag));
            let due = english.keys().filter(|id| {
                !id.ends_with(".console") && !id.starts_with("api-") && (has_console || id.starts_with("visitor-"))
            });
            assert_eq!(own.keys().collect::<Vec<_>>(), due.collect::<Vec<_>>(), "{tag}");
            let in_english = |id: &String| {
                english.get(&format!("{id}.console")).map_or(english[id].clone(), |more| more | &english[id])
            };
            assert_eq!(own.iter().find(|(id, arguments)| !arguments.is_subset(&in_english(id))), None, "{tag}");
        }
    }

    #[test]
    fn an_argument_stays_text() {
        let message = message!("code-reserved", code = "{ $code }");
        assert_eq!(message.to_string(), "`{ $code }` is reserved. Choose another.");
    }
}
