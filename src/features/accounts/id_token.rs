//! An ID token: its signature, and whom it vouches for.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use ring::signature::{self, RsaPublicKeyComponents, UnparsedPublicKey};
use serde_json::Value;

use crate::domain::Time;

const MAX_BYTES: usize = 32 << 10;
const GOOGLE: &str = "https://accounts.google.com";

/// A token that is read, and not yet believed.
pub struct IdToken<'a> {
    header: Value,
    pub claims: Value,
    signed: &'a str,
    signature: Vec<u8>,
}

/// Whom tokens must be from and for.
pub struct Parties {
    pub issuer: String,
    pub client_id: String,
    /// Other clients, whose tokens give a guest's session.
    pub audiences: Vec<String>,
}

pub struct Person {
    pub issuer: String,
    pub subject: String,
    pub verified_email: Option<String>,
    pub name: Option<String>,
    /// Whether the ID token was issued to another client of the provider.
    pub is_guest: bool,
}

impl<'a> IdToken<'a> {
    pub fn parse(token: &'a str) -> Option<Self> {
        let (signed, signature) = Some(token.trim()).filter(|own| own.len() <= MAX_BYTES)?.rsplit_once('.')?;
        let json = |part| serde_json::from_slice(&decode(part)?).ok().filter(Value::is_object);
        let (header, claims) = signed.split_once('.')?;
        Some(Self { header: json(header)?, claims: json(claims)?, signed, signature: decode(signature)? })
    }

    /// Whether one of the provider's published `keys` signed it. Neither `none` nor a shared secret counts.
    pub fn is_signed_by(&self, keys: &[Value]) -> bool {
        let fits = |key: &Value, name: &str| {
            key[name].is_null() || self.header[name].is_null() || key[name] == self.header[name]
        };
        let mut candidates = keys.iter().filter(|key| key["use"] != "enc" && fits(key, "kid") && fits(key, "alg"));
        self.header["crit"].is_null() && candidates.any(|key| self.verify(key).is_some())
    }

    fn verify(&self, key: &Value) -> Option<()> {
        let (message, part) = (self.signed.as_bytes(), |name: &str| decode(key[name].as_str()?));
        let with_rsa = |parameters| {
            let without_zeros = |name| Some(Vec::from_iter(part(name)?.into_iter().skip_while(|&byte| byte == 0)));
            RsaPublicKeyComponents { n: without_zeros("n")?, e: without_zeros("e")? }
                .verify(parameters, message, &self.signature)
                .ok()
        };
        let with_curve =
            |algorithm, point: Vec<u8>| UnparsedPublicKey::new(algorithm, point).verify(message, &self.signature).ok();
        let point = || Some([vec![4], part("x")?, part("y")?].concat());
        match (self.header["alg"].as_str()?, key["crv"].as_str().or(key["kty"].as_str())?) {
            ("RS256", "RSA") => with_rsa(&signature::RSA_PKCS1_2048_8192_SHA256),
            ("RS384", "RSA") => with_rsa(&signature::RSA_PKCS1_2048_8192_SHA384),
            ("RS512", "RSA") => with_rsa(&signature::RSA_PKCS1_2048_8192_SHA512),
            ("PS256", "RSA") => with_rsa(&signature::RSA_PSS_2048_8192_SHA256),
            ("PS384", "RSA") => with_rsa(&signature::RSA_PSS_2048_8192_SHA384),
            ("PS512", "RSA") => with_rsa(&signature::RSA_PSS_2048_8192_SHA512),
            ("ES256", "P-256") => with_curve(&signature::ECDSA_P256_SHA256_FIXED, point()?),
            ("ES384", "P-384") => with_curve(&signature::ECDSA_P384_SHA384_FIXED, point()?),
            ("EdDSA" | "Ed25519", "Ed25519") => {
                UnparsedPublicKey::new(&signature::ED25519, part("x")?).verify(message, &self.signature).ok()
            }
            _ => None,
        }
    }
}

impl Parties {
    /// The person in the `claims` of a signed token, or why they do not count here.
    pub fn person(&self, claims: &Value, now: Time) -> Result<Person, &'static str> {
        let issuer = claims["iss"].as_str().unwrap_or_default();
        // Google names itself with or without its scheme.
        if issuer != self.issuer && self.issuer.split_once("://").is_none_or(|(_, bare)| issuer != bare) {
            return Err("the ID token names another issuer");
        } else if claims["exp"].as_f64().is_none_or(|seconds| seconds * 1000.0 <= now.0 as f64) {
            return Err("the ID token has expired");
        }
        let audiences = claims["aud"].as_array().map_or(std::slice::from_ref(&claims["aud"]), Vec::as_slice);
        let is_for = |id: &String| audiences.iter().any(|own| own == id);
        if !is_for(&self.client_id) && !self.audiences.iter().any(is_for) {
            return Err("the ID token is for another client");
        }
        let subject = claims["sub"].as_str().filter(|own| (1..=255).contains(&own.len()) && !own.contains('\0'));
        // Where a token has several audiences, `azp` names the client that it was issued to.
        let is_ours = is_for(&self.client_id)
            && claims["azp"].as_str().map_or(audiences.len() == 1, |party| party == self.client_id);
        Ok(Person {
            issuer: self.issuer.clone(),
            subject: subject.ok_or("the ID token has no subject")?.into(),
            verified_email: self.verified_email(claims),
            name: claims["name"].as_str().map(String::from),
            is_guest: !is_ours,
        })
    }

    fn verified_email(&self, claims: &Value) -> Option<String> {
        let (email, is_true) = (claims["email"].as_str()?, |name: &str| {
            claims[name] == true || claims[name] == "true" || claims[name] == "1"
        });
        // Google once checked an outside address, which may have had another owner since.
        let is_googles_own = email.to_lowercase().ends_with("@gmail.com") || claims["hd"].is_string();
        ((is_true("email_verified") || is_true("xms_edov")) && (self.issuer != GOOGLE || is_googles_own))
            .then(|| email.into())
    }
}

fn decode(part: &str) -> Option<Vec<u8>> {
    URL_SAFE_NO_PAD.decode(part.trim_end_matches('=')).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn googles_word_counts_only_for_its_own_addresses_and_entras_claim_counts() {
        for (issuer, mut claims, is_verified) in [
            (GOOGLE, json!({ "iss": "accounts.google.com", "email": "a@Gmail.com", "email_verified": true }), true),
            (
                GOOGLE,
                json!({ "iss": GOOGLE, "email": "a@example.com", "email_verified": true, "hd": "example.com" }),
                true,
            ),
            (GOOGLE, json!({ "iss": GOOGLE, "email": "a@example.com", "email_verified": true }), false),
            (
                "https://entra.example",
                json!({ "iss": "https://entra.example", "email": "a@example.com", "xms_edov": true }),
                true,
            ),
            (
                "https://entra.example",
                json!({ "iss": "https://entra.example", "email": "a@example.com", "xms_edov": false }),
                false,
            ),
        ] {
            (claims["aud"], claims["sub"], claims["exp"]) = ("us".into(), "1".into(), 1.into());
            let parties = Parties { issuer: issuer.into(), client_id: "us".into(), audiences: Vec::new() };
            assert_eq!(parties.person(&claims, Time(0)).unwrap().verified_email.is_some(), is_verified, "{claims}");
        }
    }
}
