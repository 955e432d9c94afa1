//! The options of a client. The doc comments here are the hover docs that users see.

use super::{Callback, Mistake, Policy, Setting, Text};
use crate::model::{http::Headers, value::Value};

options! {
    /// What a client is made from. Apart from callbacks it can be plain JSON.
    ClientConfig {
        /// Relative URLs and endpoint paths go under this URL, its path included: with `https://shop.example/v1`,
        /// both `/cart` and `cart` mean `https://shop.example/v1/cart`. Without it they resolve as under `fetch`.
        "baseUrl" base_url: Text,
        /// Sent with every call to the origin of `baseUrl` (else the page's) and to `auth.origins`.
        /// A call's own header of the same name wins.
        "headers" headers: Headers,
        /// Sends a bearer token, and renews it after a 401.
        "auth" auth: AuthOptions,
        /// Returns the id of whoever is signed in, or nothing. Calls and saved copies belong to that user.
        "user" user: Callback as "UserSource",
        /// Sends the requests. Default: the global `fetch`, looked up each time, so later mocks apply.
        "fetch" fetch: Callback as "FetchFunction",
        /// Clients with the same name share breakers, pauses and saved copies across tabs. Default: `'default'`.
        "name" name: Text,
        /// The policy of every call, beneath its endpoint's.
        "defaults" defaults: Policy,
        /// Policies by `[METHOD[|METHOD] ]pattern`. A pattern is a path or an absolute URL, with `:param` segments
        /// and an optional last `/*`. All rules that match are merged, and the most specific wins.
        /// @example { 'GET /stats/:repo': { stale: { scope: 'public' } }, 'POST /pay': { idempotencyKey: true } }
        "endpoints" endpoints: Endpoints,
    }
}

options! {
    /// How calls are authorised.
    AuthOptions {
        /// Asked before every attempt. What it gives is sent as `Authorization: Bearer ...`.
        "token" token: Callback as "TokenSource",
        /// Runs once after a 401, however many calls saw it. Each of them is then sent once more.
        /// Give calls that it makes through this client the policy `auth: false`.
        "refresh" refresh: Callback as "(() => unknown)",
        /// Further origins that may see the token and `headers`.
        "origins" origins: Vec<Text>,
    }
}

/// Endpoint keys with their policies, in the order written.
#[derive(Clone, Default)]
pub struct Endpoints(pub Vec<(String, Policy)>);

const MAX_RULES: usize = 10_000;

impl Setting for Endpoints {
    fn read(value: &Value) -> Result<Self, Mistake> {
        let fields = value.fields().filter(|fields| fields.0.len() <= MAX_RULES);
        let fields =
            fields.ok_or_else(|| Mistake::expected("a plain object of at most 10,000 policies by endpoint"))?;
        let mut rules = Vec::new();
        for (key, policy) in fields.0 {
            let policy = Policy::read(&policy).map_err(|mistake| mistake.under_key(&key))?;
            rules.push((key, policy));
        }
        Ok(Self(rules))
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn typescript() -> String {
        "Record<string, Policy | undefined>".to_owned()
    }
}
