//! Labels come from storage and messages from other tabs, so either may be from another release, or damaged.

use super::{
    damage, for_each_rng,
    samples::{label, message},
};
use crate::prelude::*;
use resilient_fetch::model::{copy::Label, message::Message};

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
        let mut messages = [(); 4].map(|()| message(rng));
        messages.iter_mut().for_each(|message| damage(rng, message));
        assert_client_recovers_from(&messages);
    });
}

pub fn assert_client_recovers_from(messages: &[Json]) {
    let (world, tab) = open(json!({ "user": "fn:user", "defaults": { "stale": { "scope": "public" } } }));
    let stranger = Tab::new(&world, json!({})).unwrap().client.host.platform.join("default", std::rc::Rc::new(drop));
    for message in messages {
        Message::read(&value(message.clone())).inspect(|message| stranger.post(message));
        tab.fetch("/a");
    }
    world.wait(DAY);
    assert_eq!(tab.fetch("/a"), "200", "{messages:?}");
}
