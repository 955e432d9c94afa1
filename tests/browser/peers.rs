use crate::page::{script, until};
use futures_lite::future::poll_once;
use resilient_fetch::{
    browser::BrowserPlatform,
    host::{News, Peers, Platform},
    model::message::Message,
};
use std::{cell::RefCell, rc::Rc};
use wasm_bindgen_test::wasm_bindgen_test;

struct Member {
    peers: Box<dyn Peers>,
    heard: Rc<RefCell<Vec<String>>>,
}

impl Member {
    fn join(name: &str) -> Self {
        let heard = Rc::new(RefCell::new(Vec::new()));
        let log = heard.clone();
        let hear = move |news| {
            log.borrow_mut().push(match news {
                News::Message(message) => describe(&message),
                News::Online => "online".to_owned(),
                News::Unfocused => "unfocused".to_owned(),
                News::Resumed => "resumed".to_owned(),
            });
        };
        Self { peers: BrowserPlatform::default().join(name, Rc::new(hear)), heard }
    }

    async fn first(&self, count: usize) -> Vec<String> {
        until(|| self.heard.borrow().len() >= count).await;
        self.heard.take()
    }
}

fn paused(dependency: &str) -> Message {
    Message::Paused { dependency: dependency.to_owned(), until: 1.5 }
}

fn describe(message: &Message) -> String {
    match message {
        Message::Paused { dependency, until } => format!("{dependency} until {until}"),
        _ => "another message".to_owned(),
    }
}

#[wasm_bindgen_test]
async fn a_message_reaches_the_other_clients_of_that_name_only() {
    let [speaker, listener, stranger, its_friend] = ["talk", "talk", "other", "other"].map(Member::join);
    speaker.peers.post(&paused("first"));
    assert_eq!(listener.first(1).await, ["first until 1.5"]);
    listener.peers.post(&paused("second"));
    its_friend.peers.post(&paused("third"));
    assert_eq!(speaker.first(1).await, ["second until 1.5"]);
    assert_eq!(stranger.first(1).await, ["third until 1.5"]);
}

#[wasm_bindgen_test]
async fn nonsense_on_the_channel_is_passed_over() {
    let member = Member::join("nonsense");
    script(
        "const channel = new BroadcastChannel('resilient-fetch:nonsense');
         for (const data of [null, 7, 'hello', { type: 'paused' }, { type: 'new' }, new Map()]) channel.postMessage(data);
         channel.postMessage({ type: 'paused', dependency: 'real', until: 2 });",
    )
    .await;
    assert_eq!(member.first(1).await, ["real until 2"]);
}

#[wasm_bindgen_test]
async fn notes_outlast_their_writer_until_they_are_replaced() {
    Member::join("notes").peers.leave_notes(&[paused("a"), paused("b")]);
    let later = Member::join("notes");
    assert_eq!(later.peers.notes().iter().map(describe).collect::<Vec<_>>(), ["a until 1.5", "b until 1.5"]);
    later.peers.leave_notes(&[]);
    assert!(later.peers.notes().is_empty());
    script("localStorage.setItem('resilient-fetch:notes', '[{')").await;
    assert!(later.peers.notes().is_empty());
}

#[wasm_bindgen_test]
async fn a_lock_has_one_holder_until_it_is_dropped() {
    let [first, second, stranger] = ["locks", "locks", "other locks"].map(Member::join);
    let held = first.peers.lock("probe", false).await.unwrap();
    assert!(second.peers.lock("probe", false).await.is_none());
    let mut waiting = second.peers.lock("probe", true);
    assert!(second.peers.lock("refresh", false).await.is_some());
    assert!(stranger.peers.lock("probe", false).await.is_some());
    assert!(poll_once(&mut waiting).await.is_none());
    drop(held);
    assert!(waiting.await.is_some());
}

#[wasm_bindgen_test]
async fn a_waiter_who_gives_up_does_not_keep_the_lock() {
    let member = Member::join("giving up");
    let held = member.peers.lock("refresh", true).await;
    let mut waiting = member.peers.lock("refresh", true);
    assert!(poll_once(&mut waiting).await.is_none());
    drop((waiting, held));
    assert!(member.peers.lock("refresh", true).await.is_some());
}

#[wasm_bindgen_test]
async fn a_page_that_is_put_away_frees_its_locks_and_is_told_when_it_is_back() {
    let member = Member::join("hidden");
    let _held = member.peers.lock("probe", false).await.unwrap();
    script(
        "dispatchEvent(new Event('blur'));
         dispatchEvent(new Event('pagehide'));
         await navigator.locks.request('resilient-fetch:hidden probe', () => {});
         dispatchEvent(new Event('pageshow'));
         dispatchEvent(new Event('online'));",
    )
    .await;
    assert_eq!(member.first(4).await, ["unfocused", "unfocused", "resumed", "online"]);
}

#[wasm_bindgen_test]
async fn a_client_that_has_left_hears_nothing() {
    let Member { peers, heard } = Member::join("left");
    drop(peers);
    script("dispatchEvent(new Event('online'))").await;
    assert!(heard.borrow().is_empty());
}
