//! The demo's typed content: recipes, stores, a landing page and a menu, in three languages.

use serde_json::{Value, json};

use crate::{
    domain::{Actor, Result},
    features::{
        App,
        addresses::text_links::front_end,
        articles::{self, NewArticle, TextInput},
        content, remodelling,
    },
};

const LOCALES: [&str; 3] = ["en", "es", "pt-BR"];

type Words = [&'static str; 3];

/// A recipe's title, minutes, level and method, and the amount and name of each ingredient.
type Recipe = (Words, i32, &'static str, Words, &'static [(&'static str, Words)]);

const COFFEE: Words = ["coffee", "café", "café"];
const RECIPES: [Recipe; 3] = [
    (
        ["Flat white", "Café con leche", "Café com leite"],
        5,
        "EASY",
        [
            "Pour the hot milk over the coffee.",
            "Vierte la leche caliente sobre el café.",
            "Despeje o leite quente sobre o café.",
        ],
        &[("18 g", COFFEE), ("120 ml", ["milk", "leche", "leite"])],
    ),
    (
        ["Cold brew", "Café en frío", "Café a frio"],
        720,
        "EASY",
        [
            "Steep overnight, and filter.",
            "Deja reposar toda la noche y filtra.",
            "Deixe de molho durante a noite e coe.",
        ],
        &[("80 g", COFFEE), ("1 l", ["water", "agua", "água"])],
    ),
    (
        ["Almond cake", "Tarta de almendra", "Bolo de amêndoa"],
        45,
        "HARD",
        [
            "Fold gently, and bake for 30 minutes.",
            "Mezcla con cuidado y hornea 30 minutos.",
            "Misture com cuidado e asse por 30 minutos.",
        ],
        &[
            ("4", ["eggs", "huevos", "ovos"]),
            ("200 g", ["ground almonds", "almendra molida", "amêndoa moída"]),
            ("150 g", ["sugar", "azúcar", "açúcar"]),
        ],
    ),
];

/// `published` are the ids of the demo's posts, whose covers are used again, and last of its About page.
pub async fn fill(app: &App, actor: Actor, published: &[String], manual_id: &str) -> Result<()> {
    remodelling::set(app, actor, include_str!("model.graphql"), Default::default()).await?;
    let mut pictures = Vec::new();
    for id in published {
        pictures.push(content::by_id(app, actor, id, None, false).await?.and_then(|post| post.head.cover_id));
    }
    let mut recipes = Vec::<String>::new();
    for ((titles, minutes, level, method, ingredients), photo) in RECIPES.into_iter().zip(&pictures[1..]) {
        let shared = json!({ "minutes": minutes, "level": level, "photo": photo, "goesWith": recipes });
        let listed = |at: usize| {
            Value::from_iter(ingredients.iter().map(|(amount, name)| json!({ "amount": amount, "name": name[at] })))
        };
        recipes.push(
            write(app, actor, "Recipe", titles, method, shared, |at| json!({ "ingredients": listed(at) })).await?,
        );
    }
    for (titles, opens) in
        [(["Lisbon", "Lisboa", "Lisboa"], "2019-05-04"), (["Porto", "Oporto", "Porto"], "2024-09-14")]
    {
        write(app, actor, "Store", titles, [""; 3], json!({ "city": titles[0], "opens": opens }), |_| json!({}))
            .await?;
    }
    let heading = ["Coffee, roasted this week", "Café tostado esta semana", "Café torrado esta semana"];
    let question = ["Do you deliver?", "¿Hacéis envíos?", "Vocês entregam?"];
    let answer =
        ["Yes, **free** from 30 euros.", "Sí, **gratis** desde 30 euros.", "Sim, **grátis** a partir de 30 euros."];
    let sections = |at: usize| {
        let hero = json!({ "_type": "Hero", "heading": heading[at], "picture": pictures[0] });
        json!({ "sections": [hero, { "_type": "Question", "question": question[at], "answer": answer[at] }] })
    };
    let landing = write(
        app,
        actor,
        "Landing",
        ["Our coffee shop", "Nuestra cafetería", "A nossa cafeteria"],
        [""; 3],
        json!({}),
        sections,
    )
    .await?;
    articles::set_home(app, actor, Some(&landing)).await?;
    for address in LOCALES.iter().flat_map(|locale| ["recipes", "blog"].map(|path| format!("/{locale}/{path}"))) {
        front_end::mark(app, actor, &address, true).await?;
    }
    let items = |at: usize| {
        let link = |label: Words, page: &str| json!({ "label": label[at], "page": page });
        let below = Value::from_iter(RECIPES.iter().zip(&recipes).map(|(recipe, id)| link(recipe.0, id)));
        let [recipes, blog] = [(["Recipes", "Recetas", "Receitas"][at], "recipes"), ("Blog", "blog")]
            .map(|(label, path)| (label, format!("/{}/{path}", LOCALES[at])));
        json!({ "items": [
            { "label": recipes.0, "url": recipes.1, "items": below },
            link(["Manual"; 3], manual_id),
            { "label": blog.0, "url": blog.1 },
            link(["About", "Quiénes somos", "Sobre"], &published[published.len() - 1]),
        ] })
    };
    write(app, actor, "Navigation", ["Menu", "Menú", "Menu"], [""; 3], json!({}), items).await.map(drop)
}

/// Publishes an article. `translated` gives its translated values for the index of a locale.
async fn write(
    app: &App,
    actor: Actor,
    type_name: &str,
    titles: Words,
    bodies: Words,
    mut shared: Value,
    translated: impl Fn(usize) -> Value,
) -> Result<String> {
    let text = |at: usize, values| TextInput {
        title: Some(titles[at].into()),
        body: Some(bodies[at].into()),
        values: Some(values),
        ..Default::default()
    };
    for (name, value) in translated(0).as_object().into_iter().flatten() {
        shared[name] = value.clone();
    }
    let new = NewArticle {
        type_name: Some(type_name.into()),
        default_locale: LOCALES[0].into(),
        text: text(0, shared),
        ..Default::default()
    };
    let id = articles::create(app, actor, new).await?.head.id.to_string();
    for (at, locale) in LOCALES.into_iter().enumerate().skip(1) {
        articles::upsert_translation(app, actor, &id, locale, text(at, translated(at))).await?;
    }
    articles::publish(app, actor, &id, None).await.map(|_| id)
}
