//! Labels come from storage and messages from other tabs, so either may be from another release, or damaged.

use super::{damage, for_each_rng};
use crate::{prelude::*, seeds::pick};
use fastrand::Rng;
use resilient_fetch::model::{copy::Label, message::Message};

fn label(rng: &mut Rng) -> Json {
    json!({
        "format": 1, "key": "0a1b", "method": "GET", "resource": "https://shop.example/a", "user": "",
        "askedAt": rng.f64() * 2e12, "savedAt": rng.f64() * 2e12, "expiresAt": rng.f64() * 2e12, "size": rng.f64() * 1e6,
    })
}

fn message(rng: &mut Rng) -> Json {
    let (name, at) = ("https://shop.example/a", 1_798_761_600_000.0 + (rng.f64() - 0.5) * 1e4);
    let selection = pick(rng, &["keyPrefix", "user", "endpoint"]);
    let messages = [
        json!({ "type": "hello" }),
        json!({ "type": "tally", "dependency": name, "successes": rng.u32(..), "failed": rng.bool() }),
        json!({ "type": "opened", "dependency": name, "at": at, "since": at - 1.0, "until": at + 1e4 }),
        json!({ "type": "closed", "dependency": name, "at": at }),
        json!({ "type": "paused", "dependency": name, "until": at }),
        json!({ "type": "signedIn", "user": "0a1b", "at": at }),
        json!({ "type": "saved", "storage": "indexeddb", "label": label(rng) }),
        json!({ "type": "dropped", "selection": { selection: name } }),
    ];
    pick(rng, &messages)
}

#[test]
fn a_message_is_read_as_it_was_written_whatever_fields_a_later_release_adds() {
    for_each_rng(|rng| {
        let written = message(rng);
        let mut later = written.clone();
        later["added"] = json!([1]);
        assert_eq!(json!(Message::read(&value(later)).unwrap()), written);
    });
}

#[test]
fn a_damaged_label_is_refused_or_still_sound() {
    for_each_rng(|rng| {
        let mut record = label(rng);
        damage(rng, &mut record);
        if let Some(label) = Label::read(&value(record.clone())) {
            assert!(record["format"] == 1 && label.size >= 0.0 && record["key"] == label.key, "{record}");
        }
    });
}

#[test]
fn no_message_however_damaged_keeps_a_client_from_a_healthy_server_for_good() {
    for_each_rng(|rng| {
        let (world, tab) = open(json!({ "user": "fn:user", "defaults": { "stale": { "scope": "public" } } }));
        let stranger =
            Tab::new(&world, json!({})).unwrap().client.host.platform.join("default", std::rc::Rc::new(drop));
        let mut messages = [(); 4].map(|()| message(rng));
        for message in &mut messages {
            damage(rng, message);
            Message::read(&value(message.clone())).inspect(|message| stranger.post(message));
            tab.fetch("/a");
        }
        world.wait(DAY);
        assert_eq!(tab.fetch("/a"), "200", "{messages:?}");
    });
}
