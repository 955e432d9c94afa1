//! What format 1 left on users' devices. Every later release must open it, so never edit these records.

use crate::page::{bytes, script, shelf};
use resilient_fetch::model::options::StorageKind;
use wasm_bindgen_test::wasm_bindgen_test;

const KEY: &str = "0123456789abcdef0123456789abcdeffedcba9876543210fedcba9876543210";

const LOCAL_STORAGE: &str = r#"
    localStorage.setItem(
      'resilient-fetch:format-1:copy:0123456789abcdef0123456789abcdeffedcba9876543210fedcba9876543210',
      '{"label":{"format":1,"key":"0123456789abcdef0123456789abcdeffedcba9876543210fedcba9876543210",' +
        '"method":"GET","resource":"https://shop.example/menu","user":"00112233445566778899aabbccddeeff",' +
        '"askedAt":1798761600000.001,"savedAt":1798761600020,"expiresAt":1798848000020,"size":60},' +
        '"head":{"status":200,"statusText":"OK","headers":[["content-type","application/json"]]},' +
        '"body":"\\"caf\u00c3\u00a9\\""}',
    );
"#;

const INDEXED_DB: &str = r#"
    const label = {
      format: 1,
      key: '0123456789abcdef0123456789abcdeffedcba9876543210fedcba9876543210',
      method: 'GET',
      resource: 'https://shop.example/menu',
      user: '00112233445566778899aabbccddeeff',
      askedAt: 1798761600000.001,
      savedAt: 1798761600020,
      expiresAt: 1798848000020,
      size: 60,
    };
    const head = { status: 200, statusText: 'OK', headers: [['content-type', 'application/json']] };
    const body = Uint8Array.of(34, 99, 97, 102, 195, 169, 34);
    const request = indexedDB.open('resilient-fetch:format-1', 1);
    request.onupgradeneeded = () => {
      request.result.createObjectStore('copies').put({ label, head, body }, label.key);
      request.result.createObjectStore('labels').put(label, label.key);
    };
    await new Promise((resolve) => (request.onsuccess = resolve));
    request.result.close();
"#;

async fn assert_opens(kind: StorageKind) {
    let shelf = shelf("format-1", kind);
    let mut labels = shelf.labels().await.unwrap();
    let copy = shelf.read(KEY).await.unwrap().unwrap();
    assert_eq!(bytes(&copy.body), "\"caf\u{e9}\"".as_bytes());
    assert_eq!((copy.head.status, copy.head.status_text.as_str()), (200, "OK"));
    assert_eq!(copy.head.headers, [("content-type".into(), "application/json".into())]);
    labels.push(copy.label);
    assert_eq!(labels.len(), 2);
    for label in labels {
        assert_eq!([&*label.key, &label.method, &label.resource], [KEY, "GET", "https://shop.example/menu"]);
        assert_eq!(label.user, "00112233445566778899aabbccddeeff");
        let numbers = [label.asked_at, label.saved_at, label.expires_at, label.size];
        assert_eq!(numbers, [1798761600000.001, 1798761600020.0, 1798848000020.0, 60.0]);
    }
}

#[wasm_bindgen_test]
async fn a_copy_in_local_storage_still_opens() {
    script(LOCAL_STORAGE).await;
    assert_opens(StorageKind::LocalStorage).await;
}

#[wasm_bindgen_test]
async fn a_copy_in_indexed_db_still_opens() {
    script(INDEXED_DB).await;
    assert_opens(StorageKind::IndexedDb).await;
}
