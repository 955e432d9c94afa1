//! The arguments of a call.

use super::Json;
use resilient_fetch::{host::Upload, model::http::Headers};

#[derive(Clone)]
pub struct Ask {
    pub method: String,
    pub reference: String,
    pub headers: Headers,
    pub options: Vec<(String, String)>,
    pub body: String,
    pub upload: Upload,
    pub policy: Option<Json>,
    pub is_json: bool,
    pub schema: Option<String>,
    /// Of a call that waited for the core to load: for how long, and who made it.
    pub earlier: Option<(f64, Option<&'static str>)>,
}

/// Takes a line such as `POST /pay`. The method defaults to GET.
pub fn ask(line: &str) -> Ask {
    let (method, reference) = line.split_once(' ').unwrap_or(("GET", line));
    Ask {
        method: method.to_owned(),
        reference: reference.to_owned(),
        headers: Vec::new(),
        options: Vec::new(),
        body: String::new(),
        upload: Upload::Bytes(0.0),
        policy: None,
        is_json: false,
        schema: None,
        earlier: None,
    }
}

impl Ask {
    /// Makes it a call to `client.json()`.
    pub fn json(self) -> Self {
        Self { is_json: true, ..self }
    }

    pub fn schema(self, function: &str) -> Self {
        Self { schema: Some(function.to_owned()), ..self.json() }
    }

    pub fn policy(self, policy: Json) -> Self {
        Self { policy: Some(policy), ..self }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self.headers.sort();
        self
    }

    pub fn option(mut self, name: &str, value: &str) -> Self {
        self.options.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn body(self, body: &str) -> Self {
        Self { body: body.to_owned(), upload: Upload::Bytes(body.len() as f64), ..self }
    }

    pub fn upload(self, upload: Upload) -> Self {
        Self { upload, ..self }
    }
}

impl From<&str> for Ask {
    fn from(line: &str) -> Self {
        ask(line)
    }
}

impl From<String> for Ask {
    fn from(line: String) -> Self {
        ask(&line)
    }
}
