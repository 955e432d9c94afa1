//! JavaScript values, as the core sees them.

use crate::model::{
    http::Headers,
    options::Mistake,
    table::Table,
    value::{Fields, Foreign, Shape, Value},
};
use js_sys::{Array, JSON, Reflect, Symbol};
use serde::Serialize;
use std::cell::RefCell;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = Headers)]
    type AnyHeaders;
    #[wasm_bindgen(constructor, catch, js_class = Headers)]
    fn new(init: &JsValue) -> Result<AnyHeaders, JsValue>;
    #[wasm_bindgen(catch, js_namespace = Object, js_name = entries)]
    fn entries(object: &JsValue) -> Result<Array, JsValue>;
    #[wasm_bindgen(catch, js_namespace = Object, js_name = assign)]
    pub fn assign(target: &JsValue, source: &JsValue) -> Result<JsValue, JsValue>;
    /// It throws on a revoked proxy, such as an Immer draft that was kept.
    #[wasm_bindgen(catch, js_namespace = Array, js_name = isArray)]
    fn is_array(value: &JsValue) -> Result<bool, JsValue>;
    #[wasm_bindgen(catch, js_namespace = Array, js_name = from)]
    fn array_from(items: &JsValue) -> Result<Array, JsValue>;
    #[wasm_bindgen(catch, js_name = String)]
    pub fn stringify(value: &JsValue) -> Result<String, JsValue>;
}

struct Js(JsValue);

pub fn wrap(value: JsValue) -> Value {
    Value::new(Js(value))
}

pub fn unwrap(value: &Value) -> &JsValue {
    value.downcast::<Js>().map_or(const { &JsValue::UNDEFINED }, |js| &js.0)
}

/// Our own records hold nothing that can fail to convert.
pub fn to_js(record: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(record).unwrap_or_default()
}

/// For the few words that cross to JavaScript on every call, so that each is decoded only once.
pub fn word(text: &str) -> JsValue {
    thread_local!(static WORDS: RefCell<Table<JsValue>> = RefCell::default());
    WORDS.with_borrow_mut(|words| {
        words.get(text).cloned().unwrap_or_else(|| {
            words.insert(text, text.into());
            text.into()
        })
    })
}

pub fn type_error(message: &str) -> JsValue {
    js_sys::TypeError::new(message).into()
}

pub fn thrown(mistake: Mistake) -> JsValue {
    type_error(&mistake.message())
}

/// A member of an app's object, or `undefined` if reading it throws, as it does on a proxy of a platform object.
/// An exception that is not caught at its import would crash the core.
pub fn member(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &word(name)).unwrap_or_default()
}

/// The entries of a `Headers`, a `FormData` or anything that passes for one.
pub fn pairs(entries: &JsValue) -> Result<Vec<(JsValue, JsValue)>, JsValue> {
    Ok(array_from(entries)?.iter().map(|pair| (member(&pair, "0"), member(&pair, "1"))).collect())
}

/// Made by a literal or by `JSON.parse`, in any realm.
pub fn is_plain(value: &JsValue) -> bool {
    value.is_object()
        && Reflect::get_prototype_of(value).is_ok_and(|prototype| {
            prototype.is_null() || Reflect::get_prototype_of(&prototype).is_ok_and(|next| next.is_null())
        })
}

pub fn new_headers(init: &JsValue) -> Result<web_sys::Headers, JsValue> {
    // The platform's own complaint quotes the value.
    let hide = |error: JsValue| match error.is_instance_of::<js_sys::TypeError>() {
        true => {
            type_error("resilient-fetch: headers must be pairs of a valid name and a Latin-1 value with no line break")
        }
        false => error,
    };
    AnyHeaders::new(init).map(JsCast::unchecked_into).map_err(hide)
}

pub fn list_headers(headers: &web_sys::Headers) -> Headers {
    let text = |value: &JsValue| value.as_string().unwrap_or_default();
    pairs(headers).unwrap_or_default().iter().map(|(name, value)| (text(name), text(value))).collect()
}

impl Foreign for Js {
    fn shape(&self) -> Shape {
        let value = &self.0;
        if let Some(text) = value.as_string() {
            Shape::Text(text)
        } else if let Some(number) = value.as_f64() {
            Shape::Number(number)
        } else if let Some(flag) = value.as_bool() {
            Shape::Bool(flag)
        } else if value.is_undefined() {
            Shape::Undefined
        } else if value.is_null() {
            Shape::Null
        } else if value.is_function() {
            Shape::Function
        } else if is_array(value) == Ok(true) {
            array_from(value).map_or(Shape::Other, |items| Shape::List(items.iter().map(wrap).collect()))
        } else if is_plain(value)
            && let Ok(entries) = entries(value)
        {
            let mut fields = Vec::new();
            for entry in entries.iter().map(JsCast::unchecked_into::<Array>) {
                let field = entry.get(1);
                if !field.is_undefined() {
                    fields.push((entry.get(0).as_string().unwrap_or_default(), wrap(field)));
                }
            }
            Shape::Object(Fields(fields))
        } else {
            Shape::Other
        }
    }

    fn to_json(&self) -> Option<String> {
        JSON::stringify(&self.0).ok()?.as_string()
    }

    /// Stricter than `new Headers()`, which turns a function or a promise into text, or into no headers at all.
    fn to_headers(&self) -> Option<Headers> {
        let is_iterable = Reflect::has(&self.0, &Symbol::iterator()).ok()?;
        let given = if is_iterable { array_from(&self.0) } else { entries(Some(&self.0).filter(|it| is_plain(it))?) };
        let kept = Array::new();
        for pair in given.ok()?.iter() {
            match Js(member(&pair, "1")).shape() {
                Shape::Undefined if member(&pair, "length") == 2 => {}
                Shape::Text(_) | Shape::Number(_) | Shape::Bool(_) => _ = kept.push(&pair),
                _ => return None,
            }
        }
        new_headers(&kept).ok().map(|headers| list_headers(&headers))
    }
}
