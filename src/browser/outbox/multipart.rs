//! Encodes FormData as the HTML standard does. WebKit cannot read back its own encoding of one that holds a file.

use crate::browser::value::{member, pairs, stringify};
use js_sys::{Array, Object};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    type Blob;
    #[wasm_bindgen(constructor, catch)]
    fn new(parts: &Array) -> Result<Blob, JsValue>;
}

/// Not by `instanceof`, which fails across realms.
pub fn is_form_data(body: &JsValue) -> bool {
    let tag = || js_sys::Reflect::get(body.unchecked_ref::<Object>(), &js_sys::Symbol::to_string_tag());
    body.is_object() && tag().is_ok_and(|tag| tag == "FormData")
}

/// Gives a Blob.
pub fn encode(form: &JsValue, boundary: &str) -> Result<JsValue, JsValue> {
    let parts = Array::new();
    let add = |texts: &[&str]| parts.push(&texts.concat().into());
    for (name, value) in pairs(form)? {
        let name = escape(&with_crlf(&stringify(&name)?));
        add(&["--", boundary, "\r\nContent-Disposition: form-data; name=\"", &name, "\""]);
        if let Some(text) = value.as_string() {
            add(&["\r\n\r\n", &with_crlf(&text)]);
        } else {
            let file_name = escape(&stringify(&member(&value, "name"))?);
            let media_type = member(&value, "type").as_string().filter(|media_type| !media_type.is_empty());
            let media_type = media_type.as_deref().unwrap_or("application/octet-stream");
            add(&["; filename=\"", &file_name, "\"\r\nContent-Type: ", media_type, "\r\n\r\n"]);
            parts.push(&value);
        }
        add(&["\r\n"]);
    }
    add(&["--", boundary, "--\r\n"]);
    Blob::new(&parts).map(Into::into)
}

fn with_crlf(text: &str) -> String {
    let (mut result, mut previous) = (String::new(), ' ');
    for letter in text.chars() {
        match letter {
            '\n' if previous == '\r' => {}
            '\r' | '\n' => result.push_str("\r\n"),
            _ => result.push(letter),
        }
        previous = letter;
    }
    result
}

fn escape(name: &str) -> String {
    let mut result = String::new();
    for letter in name.chars() {
        match letter {
            '\n' => result.push_str("%0A"),
            '\r' => result.push_str("%0D"),
            '"' => result.push_str("%22"),
            _ => result.push(letter),
        }
    }
    result
}
