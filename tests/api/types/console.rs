use super::*;
use crate::console::{Page, sign_in};

impl Page {
    /// Types into the controls that have these paths, and presses a button.
    fn fill_in(&self, label: &str, typed: &[(&str, &str)]) -> Self {
        let name = |path: &str| {
            self.html
                .split_once(&format!(r#"id="values.{path}" name=""#))
                .map_or(path.to_owned(), |(_, rest)| rest.split('"').next().unwrap().into())
        };
        let names = Vec::from_iter(typed.iter().map(|(path, _)| name(path)));
        self.press(label, &Vec::from_iter(names.iter().zip(typed).map(|(name, (_, text))| (name.as_str(), *text))))
    }
}

#[test]
fn a_form_adds_and_moves_entries_keeps_typing_and_puts_errors_beside_their_fields() {
    let site = shop();
    let (admin, browser) = (&site.admin, sign_in(&site, ADMIN));
    let tea = admin.recipe("Green tea", json!({}));
    let page = Page::open(&browser, "/admin/articles/new?type=Recipe")
        .fill_in("Add: Ingredient", &[("title", "Cake"), ("minutes", "4.5")]);
    let page = page
        .fill_in("Add: Ingredient", &[("ingredients.0.name", "eggs")])
        .fill_in("↑", &[("ingredients.1.name", "<flour>")]);
    let refused = page.press("Add: Goes with", &[]).fill_in("Save draft", &[("goesWith.0", "green")]);
    assert!(
        refused.html.contains(r#"id="values.minutes-note"><span class="error">This must be a whole"#),
        "{}",
        refused.html
    );
    refused.fill_in("Save draft", &[("minutes", "45")]);
    assert_eq!(
        admin.values("2"),
        json!({ "minutes": 45, "ingredients": [{ "name": "<flour>" }, { "name": "eggs" }], "goesWith": [tea] })
    );

    let mine = Page::open(&browser, "/admin/articles/2/en");
    admin.set_values("2", json!({ "level": "HARD", "minutes": 50 })).unwrap();
    let collided = mine.fill_in("Save draft", &[("minutes", "40")]);
    assert!(
        collided.html.contains("<h3>Minutes</h3>") && collided.html.contains("<del>50</del><ins>40</ins>"),
        "{}",
        collided.html
    );
    collided.press("Save draft", &[]);
    assert_eq!([&admin.values("2")["minutes"], &admin.values("2")["level"]], [&json!(40), &json!("HARD")]);

    let spanish = Page::open(&browser, "/admin/articles/2/es");
    assert!(spanish.html.contains("<dt>Goes with</dt>") && !spanish.html.contains(r#"id="values.minutes""#));
    spanish
        .press("Start from the original: Ingredients", &[])
        .fill_in("Save draft", &[("title", "Pastel"), ("ingredients.1.name", "huevos")]);
    assert_eq!(admin.recipe_fields("2", "es", "ingredients { name }")["ingredients"][1]["name"], "huevos");
}

#[test]
fn each_type_has_a_table_that_filters_and_sorts_and_a_single_one_opens_its_editor() {
    let site = shop();
    let browser = sign_in(&site, ADMIN);
    for (title, minutes) in [("Quick", 5), ("Slow", 500), ("Middling", 45)] {
        site.admin.recipe(title, json!({ "minutes": minutes, "level": "EASY" }));
    }
    let html = Page::open(&browser, "/admin/content/Recipe?minutes.to=45&level.is=EASY&sort=-minutes").html;
    assert!(
        html.find("Middling").unwrap() < html.find("Quick").unwrap()
            && !html.contains("Slow")
            && html.contains(">Easy</td>")
    );
    assert_eq!(browser.get("/admin/content/Navigation").header("location"), "/admin/articles/new?type=Navigation");
    site.admin.typed("Navigation", "Menu", json!({}));
    assert_eq!(browser.get("/admin/content/Navigation").header("location"), "/admin/articles/4");
}

#[test]
fn the_model_is_applied_only_as_it_was_when_its_changes_were_shown() {
    let site = shop();
    let (page, without) = (Page::open(&sign_in(&site, ADMIN), "/admin/model"), MODEL.replace("photo: Media", ""));
    let shown = page.press("Show what changes", &[("sdl", &MODEL.replace("EASY,", "EASY, SOFT,"))]);
    let again = shown.press("Apply the model", &[("sdl", &without)]);
    assert!(shown.html.contains("Level gains SOFT.") && again.html.contains("Recipe.photo is removed"));
    assert!(again.press("Apply the model", &[]).says().contains("tick the box"));
    assert_eq!(again.press("Apply the model", &[("breaking", "on")]).says(), "The model is applied.");
    assert!(shown.press("Apply the model", &[]).says().starts_with("Someone else has changed the model"));
    assert_eq!(site.anyone.run("{ model }").unwrap(), without);
}
