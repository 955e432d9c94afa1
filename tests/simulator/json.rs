//! JSON in place of the app's JavaScript values.

use resilient_fetch::model::{
    http::{Body, Headers, is_token},
    value::{Fields, Foreign, Shape, Value},
};
pub use serde_json::Value as Json;

/// `None` is `undefined`.
struct Simulated(Option<Json>);

pub fn value(json: impl Into<Json>) -> Value {
    Value::new(Simulated(Some(json.into())))
}

pub fn undefined() -> Value {
    Value::new(Simulated(None))
}

pub fn json_of(value: &Value) -> Json {
    value.downcast::<Simulated>().unwrap().0.clone().unwrap_or_default()
}

pub fn body(text: &str) -> Body {
    Body { bytes: value(text), size: text.len() as f64 }
}

pub fn text_of(body: &Body) -> String {
    json_of(&body.bytes).as_str().unwrap().to_owned()
}

/// One object with the fields of two records, as the app sees events and metrics.
pub fn merged(first: impl serde::Serialize, second: impl serde::Serialize) -> Json {
    let mut fields = serde_json::Map::new();
    for record in [serde_json::to_value(first), serde_json::to_value(second)] {
        let Ok(Json::Object(record)) = record else { panic!("a record must be an object") };
        fields.extend(record);
    }
    fields.into()
}

impl Foreign for Simulated {
    fn shape(&self) -> Shape {
        match &self.0 {
            None => Shape::Undefined,
            Some(Json::Null) => Shape::Null,
            Some(Json::Bool(flag)) => Shape::Bool(*flag),
            Some(Json::Number(number)) => Shape::Number(number.as_f64().unwrap()),
            Some(Json::String(text)) if text.starts_with("fn:") => Shape::Function,
            Some(Json::String(text)) => Shape::Text(text.clone()),
            Some(Json::Array(items)) => Shape::List(items.iter().cloned().map(value).collect()),
            Some(Json::Object(fields)) => {
                Shape::Object(Fields(fields.iter().map(|(key, field)| (key.clone(), value(field.clone()))).collect()))
            }
        }
    }

    fn to_json(&self) -> Option<String> {
        self.0.as_ref().map(Json::to_string)
    }

    fn to_headers(&self) -> Option<Headers> {
        let header =
            |name: &str, text: &Json| is_token(name).then_some((name.to_ascii_lowercase(), text.as_str()?.to_owned()));
        match self.0.as_ref()? {
            Json::Array(pairs) => pairs.iter().map(|pair| header(pair[0].as_str()?, &pair[1])).collect(),
            record => record.as_object()?.iter().map(|(name, text)| header(name, text)).collect(),
        }
    }
}
