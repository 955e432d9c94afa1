use crate::page::{bytes, value};
use resilient_fetch::{
    browser::BrowserPlatform,
    host::Platform,
    model::{http::Head, value::Shape},
};
use wasm_bindgen_test::wasm_bindgen_test;

#[wasm_bindgen_test]
fn references_resolve_against_the_page() {
    let platform = BrowserPlatform::default();
    let url = platform.resolve("/caf\u{e9}/../menu?a=b c#top").unwrap();
    assert_eq!(url.origin(), value("location.origin").text().unwrap());
    assert_eq!((url.path(), url.query()), ("/menu", "?a=b%20c"));
    assert!(platform.resolve("http://").is_none());
}

#[wasm_bindgen_test]
fn a_reference_resolves_the_same_whatever_was_resolved_before() {
    let origin = value("location.origin").text().unwrap();
    let starts = ["", "/", &origin, "http://127.0.0.1:1", "https://a.example", "https://A.example:443"];
    let parts = ["", "/", "a", ".", "..", "%2e", "?", "#", "\\", " ", ":80", "@", "'", "\u{e9}", "=&,+~"];
    let remembering = BrowserPlatform::default();
    let href = |platform: &BrowserPlatform, text: &str| platform.resolve(text).map(|url| url.href().to_owned());
    for (first, second) in parts.iter().flat_map(|first| parts.map(|second| (first, second))) {
        for (start, third) in starts.iter().flat_map(|start| parts.map(|third| (start, third))) {
            let reference = format!("{start}{first}{second}{third}");
            href(&remembering, &format!("{start}/"));
            assert_eq!(href(&remembering, &reference), href(&BrowserPlatform::default(), &reference), "{reference}");
        }
    }
}

#[wasm_bindgen_test]
fn json_is_parsed_from_utf_8_and_an_empty_body_is_undefined() {
    let platform = BrowserPlatform::default();
    let parse = |text| platform.parse_json(&platform.encode(text)).ok();
    assert_eq!(parse("\u{feff}[\"\u{1f600}\"]").unwrap().to_json().unwrap(), "[\"\u{1f600}\"]");
    assert!(matches!(parse("").unwrap().shape(), Shape::Undefined));
    assert!(parse("<html>").is_none());
}

#[wasm_bindgen_test]
async fn a_rebuilt_response_and_its_branch_each_give_the_whole_body() {
    let platform = BrowserPlatform::default();
    let head = Head {
        status: 201,
        status_text: "Made".into(),
        headers: vec![("etag".into(), "7".into())],
        redirected_to: None,
    };
    let url = platform.resolve("/made").unwrap();
    let reply = platform.rebuild(&head, Some(&platform.encode("whole")), &url).unwrap();
    for mut reply in [reply.branch().unwrap(), reply] {
        assert_eq!((reply.status(), reply.head().status_text.as_str()), (201, "Made"));
        assert_eq!(reply.header("etag").as_deref(), Some("7"));
        let reader = reply.open().ok().unwrap();
        while reader.next().await.ok().unwrap().is_some() {}
        assert_eq!(bytes(&reader.take().ok().unwrap()), b"whole");
    }
}

#[wasm_bindgen_test]
fn a_status_that_allows_no_body_can_be_rebuilt() {
    let platform = BrowserPlatform::default();
    let reply = platform.rebuild(&Head::bare(204), Some(&platform.encode("")), &platform.resolve("/").unwrap());
    assert_eq!(reply.unwrap().status(), 204);
}
