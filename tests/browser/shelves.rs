//! Both kinds of lasting storage keep the one contract of `Shelf`.

use crate::page::{bytes, script, shelf, value};
use futures_lite::future::zip;
use resilient_fetch::{
    host::Shelf,
    model::{
        copy::{FORMAT, Label, SavedCopy, StorageFault},
        http::{Body, Head},
        options::StorageKind::{self, IndexedDb, LocalStorage},
    },
};
use std::rc::Rc;
use wasm_bindgen_test::wasm_bindgen_test;

const KINDS: [StorageKind; 2] = [IndexedDb, LocalStorage];

fn copy(key: &str, asked_at: f64, body: &[u8]) -> Rc<SavedCopy> {
    let size = body.len() as f64;
    let label = Label {
        format: FORMAT,
        key: key.to_owned(),
        method: "GET".to_owned(),
        resource: "https://shop.example/stats".to_owned(),
        user: String::new(),
        asked_at,
        saved_at: 1000.0,
        expires_at: 2000.0,
        size,
    };
    let body = Body { bytes: value(&format!("Uint8Array.from({body:?})")), size };
    Rc::new(SavedCopy { label, head: Head::bare(200), body })
}

async fn body_of(shelf: &dyn Shelf, key: &str) -> Result<Option<Vec<u8>>, StorageFault> {
    Ok(shelf.read(key).await?.map(|copy| bytes(&copy.body)))
}

async fn keys(shelf: &dyn Shelf) -> Vec<String> {
    let mut keys: Vec<_> = shelf.labels().await.unwrap().into_iter().map(|label| label.key).collect();
    keys.sort();
    keys
}

#[wasm_bindgen_test]
async fn every_byte_comes_back_to_a_later_client_of_the_same_name() {
    let all: Vec<u8> = (0..=255).collect();
    for kind in KINDS {
        shelf("bytes", kind).write(copy("key", 1.0, &all)).await.unwrap();
        assert_eq!(body_of(&*shelf("bytes", kind), "key").await, Ok(Some(all.clone())));
        assert_eq!(body_of(&*shelf("bytes", kind), "ke").await, Ok(None));
        assert_eq!(body_of(&*shelf("other bytes", kind), "key").await, Ok(None));
    }
}

#[wasm_bindgen_test]
async fn an_older_answer_never_overwrites_a_newer_one() {
    for shelf in KINDS.map(|kind| shelf("order", kind)) {
        for (asked_at, body) in [(1.0, b"old"), (3.0, b"new"), (2.0, b"mid")] {
            shelf.write(copy("key", asked_at, body)).await.unwrap();
        }
        assert_eq!(body_of(&*shelf, "key").await, Ok(Some(b"new".to_vec())));
    }
}

#[wasm_bindgen_test]
async fn removal_goes_by_key_prefix() {
    for shelf in KINDS.map(|kind| shelf("removal", kind)) {
        for key in ["aa1", "aa2", "ab1", "b"] {
            shelf.write(copy(key, 1.0, b"x")).await.unwrap();
        }
        shelf.remove(vec!["aa".into(), "b".into()]).await.unwrap();
        assert_eq!(keys(&*shelf).await, ["ab1"]);
        assert_eq!(body_of(&*shelf, "aa1").await, Ok(None));
        shelf.remove(vec![String::new()]).await.unwrap();
        assert!(keys(&*shelf).await.is_empty());
    }
}

#[wasm_bindgen_test]
async fn operations_take_effect_in_the_order_started() {
    for shelf in KINDS.map(|kind| shelf("sequence", kind)) {
        let (write, remove) = (shelf.write(copy("key", 1.0, b"x")), shelf.remove(vec!["key".into()]));
        let (changes, read) = zip(zip(write, remove), body_of(&*shelf, "key")).await;
        assert_eq!((changes, read), ((Ok(()), Ok(())), Ok(None)));
    }
}

#[wasm_bindgen_test]
async fn a_corrupt_record_is_a_fault_and_listing_clears_it_away() {
    for kind in KINDS {
        shelf("corrupt", kind).write(copy("good", 1.0, b"x")).await.unwrap();
    }
    script(
        "localStorage.setItem('resilient-fetch:corrupt:copy:bad', '{\"label\":');
         const request = indexedDB.open('resilient-fetch:corrupt');
         await new Promise((resolve) => (request.onsuccess = resolve));
         const transaction = request.result.transaction(['copies', 'labels'], 'readwrite');
         for (const store of ['copies', 'labels']) transaction.objectStore(store).put({ label: 7 }, 'bad');
         await new Promise((resolve) => (transaction.oncomplete = resolve));
         request.result.close();",
    )
    .await;
    for shelf in KINDS.map(|kind| shelf("corrupt", kind)) {
        assert_eq!(body_of(&*shelf, "bad").await, Err(StorageFault::Corrupt));
        assert_eq!(keys(&*shelf).await, ["good"]);
        assert_eq!(body_of(&*shelf, "bad").await, Ok(None));
    }
}

#[wasm_bindgen_test]
async fn a_database_that_is_deleted_while_open_is_made_again() {
    let shelf = shelf("deleted", IndexedDb);
    shelf.write(copy("before", 1.0, b"x")).await.unwrap();
    script("await new Promise((resolve) => (indexedDB.deleteDatabase('resilient-fetch:deleted').onsuccess = resolve))")
        .await;
    shelf.write(copy("after", 1.0, b"x")).await.unwrap();
    assert_eq!(keys(&*shelf).await, ["after"]);
}

#[wasm_bindgen_test]
async fn a_newer_release_can_upgrade_the_database_which_is_then_unavailable() {
    let shelf = shelf("upgraded", IndexedDb);
    shelf.write(copy("key", 1.0, b"x")).await.unwrap();
    script("await new Promise((resolve) => (indexedDB.open('resilient-fetch:upgraded', 99).onsuccess = resolve))")
        .await;
    assert_eq!(body_of(&*shelf, "key").await, Err(StorageFault::Unavailable));
}

#[wasm_bindgen_test]
async fn full_local_storage_is_reported_as_full() {
    script(
        "let filler = '';
         for (let size = 2 ** 23; size >= 1; size /= 2) {
           try { localStorage.setItem('filler', filler + 'x'.repeat(size)); filler += 'x'.repeat(size); } catch {}
         }",
    )
    .await;
    let written = shelf("full", LocalStorage).write(copy("key", 1.0, b"x")).await;
    script("localStorage.removeItem('filler')").await;
    assert_eq!(written, Err(StorageFault::Full));
}
