//! Which writes may be stored: those that are safe to repeat, and that hold no credential.

use super::Settings;
use crate::{
    host::outbox::{Draft, KeyTerms},
    model::{
        http::{is_blank, looks_secret},
        options::Mistake,
        outbox::StoredKey,
        url::Url,
        value::{Shape, Value},
    },
    policy::{idempotency::Key, plan::KeyPlan},
};

const LONGEST_LANE_NAME: usize = 200;

/// Completes the draft's write, and gives the name of its lane.
pub fn admit(draft: &mut Draft, settings: &Settings, random: [u8; 16]) -> Result<String, Mistake> {
    let Draft { write, terms, .. } = draft;
    let call = [&write.method, " ", Url::new(write.url.clone()).resource()].concat();
    if terms.is_read {
        return Err(Mistake::new("is a read, and the outbox takes only writes; set method").under(&call));
    }
    if terms.key.is_none() && !terms.is_idempotent {
        let problem = "may be sent twice by the outbox, so its policy must say that this is safe: set idempotencyKey \
                       if the server deduplicates on that key, or idempotent if a repeat does no harm";
        return Err(Mistake::new(problem).under(&call));
    }
    if write.option("mode") == Some("no-cors") {
        return Err(Mistake::new("cannot be 'no-cors' in the outbox, which must see the status").under("mode"));
    }
    let key_header = terms.key.as_ref().map(|key| key.header.to_ascii_lowercase());
    // Every write with a key such as "undefined" would count as a repeat of the first.
    write
        .headers
        .retain(|(name, value)| name != key_header.as_deref().unwrap_or("idempotency-key") || !is_blank(value));
    for (name, _) in write.headers.iter().filter(|(name, _)| Some(name) != key_header.as_ref()) {
        check_header(name, settings)?;
    }
    if let Some(policy) = &draft.policy {
        write.policy = policy.to_json();
        if write.policy.is_none() || !survives_json(policy) {
            let problem = "is stored as JSON, so it cannot hold a function or Infinity; put those in an endpoint rule";
            return Err(Mistake::new(problem).under("policy"));
        }
    }
    if let Some((KeyTerms { header: name, quoted, literal }, header)) = terms.key.take().zip(key_header) {
        let plan = KeyPlan { header: name, quoted, literal };
        let from_caller = write.headers.iter().position(|(name, _)| *name == header);
        let key = Key::new(&plan, from_caller.map(|at| write.headers.remove(at).1), || random);
        write.headers.push((header.clone(), key.header_value));
        write.key = Some(StoredKey { text: key.text, header, quoted });
    }
    let Some(lane) = &draft.lane else { return Ok("default".to_owned()) };
    let name = lane.text().filter(|name| (1..=LONGEST_LANE_NAME).contains(&name.len()));
    name.ok_or_else(|| Mistake::expected("text of 1 to 200 bytes").under("lane"))
}

/// It is refused and not dropped, since the write would then go out as someone else, or as nobody.
fn check_header(name: &str, settings: &Settings) -> Result<(), Mistake> {
    let is_allowed =
        name != "authorization" && settings.harmless_headers.iter().any(|own| own.eq_ignore_ascii_case(name));
    if is_allowed || !looks_secret(name) {
        return Ok(());
    }
    let problem = "looks like a credential, and the outbox stores none. Give it to the client as auth or headers, \
                   which are attached at send time; if it is no secret, list it in harmlessHeaders";
    Err(Mistake::new(problem).under_key(name).under("headers"))
}

fn survives_json(value: &Value) -> bool {
    match value.shape() {
        Shape::Function => false,
        Shape::Number(number) => number.is_finite(),
        // The outbox takes no fallback, so what that holds does not matter.
        Shape::Object(fields) => fields.0.iter().all(|(name, field)| name == "fallback" || survives_json(field)),
        _ => true,
    }
}
