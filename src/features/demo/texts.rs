//! What the demo's articles say.

/// Locale, title, summary and body; the default translation first.
pub type Texts = &'static [[&'static str; 4]];

pub const WELCOME: Texts = &[
    [
        "en",
        "Hello World",
        "This article was renamed, and its first address still works.",
        "This article was first called *Hello World*.\n\n## Addresses that last\n\nAsk for `hello-world`, and Perene \
         tells you where it lives now, in one hop.",
    ],
    [
        "pt-BR",
        "Bem-vindo ao Perene",
        "Cada idioma tem o seu endereço.",
        "Cada tradução tem o seu próprio endereço, e os **endereços antigos** continuam funcionando.",
    ],
    [
        "ja",
        "Perene へようこそ",
        "言語ごとにアドレスがあります。",
        "翻訳にはそれぞれのアドレスがあり、古いアドレスも使い続けられます。",
    ],
    ["ar", "مرحبا بكم في بيريني", "لكل لغة عنوانها.", "لكل ترجمة عنوانها الخاص، وتبقى العناوين القديمة صالحة."],
];

pub const COFFEE: Texts = &[
    [
        "en",
        "Brewing better coffee",
        "Three things that matter more than the machine.",
        "Grind just before brewing.\n\n| Method | Coffee | Water |\n|---|---|---|\n| Filter | 15 g | 250 g |\n\
         | Press | 30 g | 450 g |",
    ],
    ["de", "Köstlichen Kaffee brühen", "Was wichtiger ist als die Maschine.", "Erst kurz vor dem Brühen mahlen."],
    [
        "es",
        "Cómo preparar un buen café",
        "Lo que importa más que la cafetera.",
        "Muele el café justo antes de prepararlo.",
    ],
];

pub const SALE: Texts = &[
    ["pt-BR", "Promoção de verão", "Descontos até domingo.", "Todos os cafés com **20% de desconto** até domingo."],
    [
        "en",
        "Summer sale",
        "Discounts until Sunday.",
        "Every coffee is **20% off** until Sunday. See [how to brew it](/?p=12), or [our newsletter](/newsletter).",
    ],
];

pub const DRAFT: Texts = &[["en", "Autumn menu", "Not public yet.", "Only its author and editors can see a draft."]];

pub const WATER: Texts = &[
    [
        "en",
        "The water matters too",
        "A cup of coffee is almost all water.",
        "If it does not taste good from the tap, it will not taste good in the cup.\n\n## Hardness\n\nSome minerals help to draw out \
 flavour. Too many make it flat, and fur up the kettle.\n\n## Temperature\n\nLet the kettle rest for half a minute. Lighter roasts \
 like it hotter.\n\n### Without a thermometer\n\nPour it into a cold jug first, and then follow \
 [the recipe](/2019/05/coffee.html).",
    ],
    [
        "pt-BR",
        "A água também importa",
        "Uma xícara de café é quase só água.",
        "Se não é gostosa na torneira, não será na xícara.\n\n## Dureza\n\nAlguns minerais ajudam a extrair o sabor.\n\n## Temperatura\n\nDeixe a chaleira descansar por meio minuto.",
    ],
    [
        "ar",
        "الماء مهم أيضا",
        "فنجان القهوة أكثره ماء.",
        "إن لم يكن طعمه طيبا من الصنبور فلن يطيب في الفنجان.\n\n## العسر\n\nتساعد بعض المعادن على استخلاص النكهة.\n\n## الحرارة\n\nاترك الغلاية نصف دقيقة بعد الغليان.",
    ],
];

pub const BEANS: Texts = &[
    [
        "en",
        "Keeping beans fresh",
        "Air, light and warmth are what age them.",
        "Buy what you drink in two weeks, and keep it in a closed tin.",
    ],
    ["ja", "豆を新鮮に保つ", "空気と光と熱が豆を古くします。", "二週間で飲み切る量を買い、缶に入れて保存しましょう。"],
];

pub const ABOUT: Texts = &[
    ["en", "About", "A page, which is in no feed.", "This small coffee shop exists only in Perene's demo."],
    [
        "pt-BR",
        "Sobre",
        "Uma página, que não entra em feeds.",
        "Esta pequena cafeteria só existe na demonstração do Perene.",
    ],
];

/// The pages of a small manual in reading order, each with its depth.
pub const MANUAL: &[(usize, Texts)] = &[
    (
        0,
        &[
            ["en", "Manual", "A section that only lists its children.", ""],
            ["pt-BR", "Guia", "Uma seção que só lista as suas páginas.", ""],
        ],
    ),
    (
        1,
        &[
            ["en", "Equipment", "What we brew with.", "Each tool has a page of its own."],
            ["pt-BR", "Equipamento", "O que usamos no preparo.", "Cada utensílio tem a sua página."],
        ],
    ),
    (
        2,
        &[
            ["en", "Grinders", "Burrs before blades.", "Rename *Equipment*, and the address of this page follows."],
            [
                "pt-BR",
                "Moedores",
                "Mós antes de lâminas.",
                "Renomeie *Equipamento*, e o endereço desta página acompanha.",
            ],
        ],
    ),
    (
        2,
        &[
            ["en", "Kettles", "A thin spout helps.", "Pour slowly, in circles."],
            ["pt-BR", "Chaleiras", "Um bico fino ajuda.", "Despeje devagar, em círculos."],
        ],
    ),
    (
        1,
        &[
            ["en", "Cleaning", "Old oils taste bitter.", "Rinse everything after use."],
            ["pt-BR", "Limpeza", "Óleo velho amarga.", "Enxágue tudo depois de usar."],
        ],
    ),
];

/// Tag, locale and label.
pub const LABELS: &[[&str; 3]] =
    &[["Coffee", "pt", "Café"], ["Coffee", "ja", "コーヒー"], ["Coffee", "ar", "قهوة"], ["Guides", "pt", "Guias"]];

pub const BIOS: &[[&str; 2]] =
    &[["en", "Writes about coffee, between cups."], ["pt", "Escreve sobre café, entre uma xícara e outra."]];
