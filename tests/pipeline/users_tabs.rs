//! A sign-in changes the cookies of every tab before any client knows of it.

use crate::{
    prelude::*,
    users::{ann, tab_of},
};

/// Ann has two tabs. The first has a copy of `/me`.
fn two_tabs() -> (std::rc::Rc<World>, Tab, Tab) {
    let (world, first) = ann();
    let second = tab_of(&world, "ann");
    gists(&[first.start("/me"), second.start("/a")]);
    world.wait(SECOND);
    assert_eq!(world.storage.labels().len(), 1);
    (world, first, second)
}

#[test]
fn a_copy_saved_after_a_sign_in_that_no_client_had_noticed_is_dropped() {
    let (world, first, second) = two_tabs();
    second.sign_in("bob");
    first.fetch("/me");
    world.finish();
    assert!(world.storage.labels().is_empty());
    assert!(first.client.signed_in().1);
}

#[test]
fn it_is_dropped_even_if_the_tab_that_saved_it_has_gone() {
    let (world, first, second) = two_tabs();
    second.sign_in("bob");
    world.channel.lateness.set(50.0);
    first.fetch("/me");
    world.wait(20.0);
    first.kill();
    world.finish();
    assert!(world.storage.labels().is_empty());
}

#[test]
fn a_tab_that_is_overtaken_drops_what_it_may_have_saved_for_the_wrong_user() {
    let (world, _first, second) = two_tabs();
    second.sign_in("bob");
    second.fetch("/me");
    world.finish();
    assert_eq!(world.storage.labels().len(), 1);
    world.server.script("/me", [status(503)]);
    assert_eq!(tab_of(&world, "bob").fetch("/me"), "200 cache");
}

#[test]
fn a_tab_tells_of_its_new_user_as_it_loses_the_focus() {
    let (world, first, second) = two_tabs();
    second.sign_in("bob");
    second.blur();
    world.wait(5.0);
    assert!(first.client.signed_in().1);
}

#[test]
fn being_behind_is_said_once() {
    let (world, first, _second) = two_tabs();
    tab_of(&world, "bob").fetch("/a");
    first.fetch("/me");
    assert_eq!(first.warnings().len(), 1);
    first.fetch("/me");
    assert_eq!(first.warnings().len(), 1);
}

#[test]
fn a_tab_that_signs_out_on_hearing_of_a_sign_in_does_not_put_the_new_user_behind() {
    let (world, first, second) = two_tabs();
    second.sign_in("bob");
    second.fetch("/a");
    first.sign_in(Json::Null);
    first.fetch("/a");
    assert!(!second.client.signed_in().1);
    world.finish();
}

#[test]
fn public_copies_and_those_of_another_api_are_left_alone() {
    let (world, first, _second) = two_tabs();
    first.fetch(ask("/a").policy(json!({ "stale": { "scope": "public" } })));
    first.configure(json!({ "user": "fn:user", "auth": { "origins": ["https://other.example"] } }));
    let other = world.tab(json!({ "baseUrl": "https://other.example", "user": "fn:user" }));
    other.sign_in("user-7");
    other.fetch(ask("/me").policy(json!({ "stale": { "scope": "user" } })));
    world.finish();
    assert_eq!(world.storage.labels().iter().filter(|label| label.user.is_empty()).count(), 1);
    assert_eq!(world.storage.labels().len(), 3);
}

#[test]
fn each_api_has_one_note_of_its_newest_user() {
    let (world, first) = ann();
    let other = world.tab(json!({ "baseUrl": "https://other.example", "user": "fn:user" }));
    for user in ["ann", "bob", "cy"] {
        for tab in [&first, &other] {
            tab.sign_in(user);
            tab.fetch("/a");
        }
    }
    assert_eq!(world.channel.notes_left(), 2);
}
