//! The words of the visitors' pages.

use crate::domain::Preference;

pub struct Words {
    pub language: &'static str,
    pub leads_to: &'static str,
    pub whole_address: &'static str,
    pub advice: &'static str,
    pub go_on: &'static str,
    pub report: &'static str,
    pub reason: &'static str,
    pub anonymous: &'static str,
    pub send: &'static str,
    pub thanks: &'static str,
    pub bad_reason: &'static str,
    pub try_later: &'static str,
    pub not_found: &'static str,
    pub not_found_advice: &'static str,
}

static LANGUAGES: [Words; 3] = [
    Words {
        language: "en",
        leads_to: "This link leads to",
        whole_address: "Whole address",
        advice: "Go on only if this is the site you expected.",
        go_on: "Go to the site",
        report: "Report this link",
        reason: "What is wrong with it?",
        anonymous: "We keep nothing about you.",
        send: "Send report",
        thanks: "Thank you. Your report was sent.",
        bad_reason: "Write what is wrong, in at most 1,000 characters.",
        try_later: "Your report could not be sent now. Please try again later.",
        not_found: "This link does not work",
        not_found_advice: "Check it for a typing mistake, or ask whoever sent it for a new one.",
    },
    Words {
        language: "pt",
        leads_to: "Este link leva a",
        whole_address: "Endereço completo",
        advice: "Continue somente se este for o site que você esperava.",
        go_on: "Ir para o site",
        report: "Denunciar este link",
        reason: "O que há de errado com ele?",
        anonymous: "Não guardamos nada sobre você.",
        send: "Enviar denúncia",
        thanks: "Agradecemos. Sua denúncia foi enviada.",
        bad_reason: "Escreva o que há de errado, em até 1.000 caracteres.",
        try_later: "Não foi possível enviar a denúncia agora. Tente mais tarde.",
        not_found: "Este link não funciona",
        not_found_advice: "Confira se há um erro de digitação ou peça um novo link a quem o enviou.",
    },
    Words {
        language: "es",
        leads_to: "Este enlace lleva a",
        whole_address: "Dirección completa",
        advice: "Continúa solo si este es el sitio que esperabas.",
        go_on: "Ir al sitio",
        report: "Denunciar este enlace",
        reason: "¿Qué problema tiene?",
        anonymous: "No guardamos nada sobre ti.",
        send: "Enviar denuncia",
        thanks: "Gracias. Tu denuncia se ha enviado.",
        bad_reason: "Escribe cuál es el problema, en 1000 caracteres como máximo.",
        try_later: "No se ha podido enviar la denuncia. Inténtalo más tarde.",
        not_found: "Este enlace no funciona",
        not_found_advice: "Comprueba que esté bien escrito o pide uno nuevo a quien te lo envió.",
    },
];

impl Words {
    pub fn best(wanted: &Preference) -> &'static Self {
        &LANGUAGES[wanted.best_of(&LANGUAGES.each_ref().map(|words| words.language))]
    }
}
