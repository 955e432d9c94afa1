//! The substitutes that an endpoint may declare.

use super::{Mistake, Setting, Text, setting::fill_fields};
use crate::model::value::{Shape, Value};
use std::rc::Rc;

pub enum Fallback {
    Url(Text),
    Json(String),
    Discard,
    Function(Value),
}

/// Tried in order. `false` reads as none.
#[derive(Clone)]
pub struct Fallbacks(pub Rc<Vec<Fallback>>);

#[derive(Clone)]
pub struct Json(pub String);

scalar!(Json, "unknown", "a value that JSON.stringify can write", |value| value.to_json().map(Self));

impl Fallback {
    fn read(value: &Value) -> Result<Self, Mistake> {
        let wrong = || Mistake::expected("{ url }, { json }, 'discard' or a function");
        match value.shape() {
            Shape::Function => Ok(Self::Function(value.clone())),
            Shape::Text(text) if text == "discard" => Ok(Self::Discard),
            Shape::Object(_) => {
                let (mut url, mut json) = (None, None);
                fill_fields(value, "url, json", &mut [&mut url, &mut json])?;
                match (url, json) {
                    (Some(url), None) => Ok(Self::Url(url)),
                    (None, Some(Json(json))) => Ok(Self::Json(json)),
                    _ => Err(wrong()),
                }
            }
            _ => Err(wrong()),
        }
    }
}

impl Setting for Fallbacks {
    fn read(value: &Value) -> Result<Self, Mistake> {
        let mut fallbacks = Vec::new();
        match value.shape() {
            Shape::Bool(false) => {}
            Shape::List(items) => {
                for (index, item) in items.iter().enumerate() {
                    fallbacks.push(Fallback::read(item).map_err(|mistake| mistake.under_index(index))?);
                }
            }
            _ => fallbacks.push(Fallback::read(value)?),
        }
        Ok(Self(Rc::new(fallbacks)))
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn typescript() -> String {
        "Fallback | readonly Fallback[] | false".to_owned()
    }
}
