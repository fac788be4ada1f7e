//! Content types: the model, values, and lists by them.

mod changes;
mod console;
mod lists;
mod properties;
mod transfer;
mod values;

use crate::support::*;

const MODEL: &str = include_str!("../../../src/features/demo/model.graphql");

fn shop() -> Site {
    let site = Site::new();
    site.admin.set_model(MODEL).unwrap();
    site
}

impl Client {
    pub fn set_model(&self, sdl: &str) -> Answer {
        self.mutate("setModel", json!({ "sdl": sdl }), "description breaking")
    }

    fn break_model(&self, sdl: &str) -> Answer {
        self.mutate("setModel", json!({ "sdl": sdl, "allowBreaking": true }), "description breaking")
    }

    pub fn typed(&self, name: &str, title: &str, values: Value) -> String {
        self.live_with(json!({ "type": name, "title": title, "body": "", "values": values }))
    }

    fn recipe(&self, title: &str, mut values: Value) -> String {
        values.as_object_mut().unwrap().entry("minutes").or_insert(10.into());
        self.typed("Recipe", title, values)
    }

    fn set_values(&self, id: &str, values: Value) -> Answer {
        self.update(id, json!({ "values": values }))
    }

    /// What the default translation holds, as it is given.
    fn values(&self, id: &str) -> Value {
        self.read(id, "translations { values }")["translations"][0]["values"].take()
    }

    fn recipe_fields(&self, id: &str, locale: &str, selection: &str) -> Value {
        let selection = format!("fields {{ ... on RecipeFields {{ {selection} }} }}");
        self.query("article", json!({ "id": id, "locale": locale }), &selection).unwrap()["fields"].take()
    }

    fn hits(&self, query: &str) -> Value {
        self.query("search", json!({ "query": query }), "totalCount").unwrap()["totalCount"].take()
    }
}
