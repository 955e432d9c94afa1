//! Values that belong to the app: options, callbacks, data and thrown errors.

use super::http::Headers;
use std::{any::Any, ops::Deref, rc::Rc};

/// A handle on an app's value. The core passes most of them along unread.
#[derive(Clone)]
pub struct Value(Rc<dyn Foreign>);

pub trait Foreign: Any {
    /// Looks one level deep, so a cyclic or huge value costs nothing until it is read.
    fn shape(&self) -> Shape;
    fn to_json(&self) -> Option<String>;
    /// Reads any of the forms that `new Headers()` takes. Names come back in lower case.
    fn to_headers(&self) -> Option<Headers>;
}

pub enum Shape {
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Value>),
    /// A plain object, less its `undefined` fields.
    Object(Fields),
    Function,
    Other,
}

pub struct Fields(pub Vec<(String, Value)>);

impl Value {
    pub fn new(foreign: impl Foreign) -> Self {
        Self(Rc::new(foreign))
    }

    pub fn downcast<T: Foreign>(&self) -> Option<&T> {
        (&*self.0 as &dyn Any).downcast_ref()
    }

    pub fn fields(&self) -> Option<Fields> {
        match self.shape() {
            Shape::Object(fields) => Some(fields),
            _ => None,
        }
    }

    pub fn list(&self) -> Option<Vec<Value>> {
        match self.shape() {
            Shape::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn text(&self) -> Option<String> {
        match self.shape() {
            Shape::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn number(&self) -> Option<f64> {
        match self.shape() {
            Shape::Number(number) if !number.is_nan() => Some(number),
            _ => None,
        }
    }

    pub fn flag(&self) -> Option<bool> {
        match self.shape() {
            Shape::Bool(flag) => Some(flag),
            _ => None,
        }
    }
}

impl Deref for Value {
    type Target = dyn Foreign;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl Fields {
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.get(name)?.text()
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.get(name)?.number()
    }
}
