//! A client's options, checked as a whole and ready to give each call its plan.

use super::{
    endpoint::{Endpoint, route_name},
    plan::Plan,
    router::Router,
    spelling::{USUAL_METHODS, has_plausible_origin},
};
use crate::model::{
    http::Headers,
    options::{Callback, ClientConfig, Mistake, Policy, Setting, StorageKind, Text},
    url::{Url, is_absolute},
    value::Value,
};
use std::cell::Cell;

/// Resolves a reference as `fetch` would.
pub type Resolve<'a> = &'a dyn Fn(&str) -> Option<Url>;

/// Paths need an origin to be matched under. Where there is no page and no `baseUrl`, no call has this one.
const NO_ORIGIN: &str = "http://no-base-url.invalid/";

#[derive(Default)]
pub struct Config {
    pub name: Option<Text>,
    pub base: Option<Url>,
    pub headers: Headers,
    pub token: Option<Value>,
    pub refresh: Option<Value>,
    pub user: Option<Value>,
    pub fetch: Option<Value>,
    /// The kinds of storage in which its rules save copies.
    pub storages: Vec<StorageKind>,
    trusted_origins: Vec<String>,
    has_warned: Cell<bool>,
    root: Option<Url>,
    defaults: Policy,
    router: Router,
    /// In the order of the router's endpoints.
    rules: Vec<(String, Policy)>,
}

impl Config {
    pub fn new(options: ClientConfig, resolve: Resolve) -> Result<Self, Mistake> {
        let base = options.base_url.map(|text| base_url(&text, resolve)).transpose()?;
        let root = base.clone().or_else(|| resolve("/"));
        let auth = options.auth.unwrap_or_default();
        let mut trusted_origins: Vec<_> = root.iter().map(|root| root.origin().to_owned()).collect();
        for (index, text) in auth.origins.iter().flatten().enumerate() {
            let origin =
                resolve(text).filter(|url| is_absolute(text) && url.path() == "/" && has_plausible_origin(url));
            let wrong = || Mistake::expected("an origin such as 'https://api.example', with no *").under_index(index);
            trusted_origins.push(origin.ok_or_else(|| wrong().under("auth.origins"))?.origin().to_owned());
        }
        let function = |callback: Option<Callback>| callback.map(|callback| callback.0);
        let mut config = Self {
            name: options.name,
            base,
            headers: options.headers.unwrap_or_default(),
            token: function(auth.token),
            refresh: function(auth.refresh),
            user: function(options.user),
            fetch: function(options.fetch),
            storages: Vec::new(),
            trusted_origins,
            has_warned: Cell::new(false),
            root,
            defaults: options.defaults.unwrap_or_default(),
            router: Router::default(),
            rules: options.endpoints.unwrap_or_default().0,
        };
        for (key, _) in &config.rules {
            let endpoint = config.rule(key, resolve).map_err(|mistake| under_rule(mistake, key))?;
            config.router.add(endpoint);
        }
        config.storages = config.check_rules()?;
        Ok(config)
    }

    /// With no rules and no callbacks.
    pub fn bare(name: Option<Text>, base: Option<Url>) -> Self {
        Self { name, base, ..Self::default() }
    }

    pub fn names_dependency(&self, name: &str) -> bool {
        let policies = self.rules.iter().map(|(_, policy)| policy);
        policies.chain([&self.defaults]).any(|policy| policy.dependency.as_deref() == Some(name))
    }

    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or("default")
    }

    /// That of `baseUrl`, else the page's.
    pub fn origin(&self) -> &str {
        self.root.as_ref().map_or("", Url::origin)
    }

    /// Whether `headers` and the token may go to this URL.
    pub fn trusts(&self, url: &Url) -> bool {
        self.trusted_origins.iter().any(|origin| origin == url.origin())
    }

    /// Given once, to a call: a module that is also imported on a server may well make no call there.
    pub fn take_warning(&self) -> Option<&'static str> {
        let has_extras = !self.headers.is_empty() || self.token.is_some() || self.refresh.is_some();
        (self.trusted_origins.is_empty() && has_extras && !self.has_warned.replace(true))
            .then_some("auth and headers apply to no call, since there is no page. Set baseUrl or auth.origins.")
    }

    /// Resolves a call's or a fallback's URL.
    pub fn locate(&self, reference: &str, resolve: Resolve) -> Option<Url> {
        match &self.base {
            Some(base) => resolve(&base.join(reference)),
            None => resolve(reference),
        }
    }

    pub fn endpoint(&self, key: &str, resolve: Resolve) -> Result<Endpoint, Mistake> {
        let root = self.root.clone().unwrap_or_else(|| Url::new(NO_ORIGIN.to_owned()));
        let endpoint = Endpoint::parse(key, &|pattern| resolve(&root.join(pattern)))?;
        endpoint.check_spelling(key)?;
        Ok(endpoint)
    }

    /// As `endpoint`, for a key that something hangs on. Meant for one query, it would hold for all of them.
    pub fn rule(&self, key: &str, resolve: Resolve) -> Result<Endpoint, Mistake> {
        let endpoint = Some(self.endpoint(key, resolve)?).filter(|endpoint| endpoint.pattern.query().is_empty());
        endpoint.ok_or_else(|| Mistake::new("may have no query, since calls are matched by their path alone"))
    }

    /// The names of the dependencies that the calls to a key belong to.
    pub fn dependencies_of(&self, key: &str, resolve: Resolve) -> Result<Vec<String>, Mistake> {
        let endpoint = self.endpoint(key, resolve)?;
        let any_method = USUAL_METHODS.into_iter().filter(|_| endpoint.methods.is_empty());
        let mut names = Vec::new();
        for method in endpoint.methods.iter().map(String::as_str).chain(any_method) {
            let plan = self.plan(method, &endpoint.pattern, None)?;
            let name = plan.dependency().to_owned();
            if (plan.named_dependency.is_some() || !endpoint.is_wildcard()) && !names.contains(&name) {
                names.push(name);
            }
        }
        if names.is_empty() {
            return Err(Mistake::new("covers many routes, each with its own breaker; give their rule a dependency"));
        }
        Ok(names)
    }

    /// Each rule's key as written, with its endpoint.
    pub fn endpoints(&self) -> impl Iterator<Item = (&str, &Endpoint)> {
        self.rules.iter().map(|(key, _)| key.as_str()).zip(self.router.endpoints())
    }

    /// Merges all that applies to a call. `own` is its `init.policy`.
    pub fn plan(&self, method: &str, url: &Url, own: Option<&Policy>) -> Result<Plan, Mistake> {
        let mut policy = self.defaults.clone();
        let mut pattern = None;
        // A general fallback must never make a failed payment look paid. But any rule may turn these off.
        let (mut fallback_for_writes, mut latest_for_writes) = (None, None);
        let rules = self.router.matches(method, url).into_iter();
        let rules = rules.filter_map(|at| Some((self.router.endpoints().get(at), &self.rules.get(at)?.1)));
        for (endpoint, layer) in rules.chain(own.map(|own| (None, own))) {
            policy.merge(layer);
            let names_method = endpoint.is_none_or(|endpoint| !endpoint.methods.is_empty());
            fallback_for_writes =
                layer.fallback.as_ref().filter(|given| names_method || given.0.is_empty()).or(fallback_for_writes);
            latest_for_writes = layer.latest.filter(|is_on| names_method || !is_on).or(latest_for_writes);
            pattern = endpoint.filter(|endpoint| !endpoint.is_wildcard()).or(pattern);
        }
        let route = pattern.map_or_else(|| route_name(url, true), |endpoint| route_name(&endpoint.pattern, false));
        let mut plan = Plan::new(policy, method, route, self.user.is_some())?;
        // No server is behind these, and one that fails will fail again.
        if url.href().starts_with("blob:") || url.href().starts_with("data:") {
            (plan.retry.attempts, plan.breaker) = (1, None);
        }
        if !plan.is_read {
            plan.fallbacks = fallback_for_writes.cloned();
            plan.latest = latest_for_writes == Some(true);
        }
        Ok(plan)
    }

    /// Plans a call to every rule, so that what is missing from a merged policy shows now and not in production.
    fn check_rules(&self) -> Result<Vec<StorageKind>, Mistake> {
        let mut storages = Vec::new();
        let mut check = |layer: &Policy, plan: Result<Plan, Mistake>| {
            if layer.idempotency_key.as_ref().is_some_and(|key| key.literal.is_some()) {
                let problem = "may be a literal key only in init.policy, since each write needs its own; use true";
                return Err(Mistake::new(problem).under("idempotencyKey"));
            }
            storages.extend(plan?.stale.map(|stale| stale.storage).filter(|kind| !storages.contains(kind)));
            Ok(())
        };
        let general = Plan::new(self.defaults.clone(), "GET", String::new(), self.user.is_some());
        check(&self.defaults, general).map_err(|mistake| mistake.under("defaults"))?;
        for ((key, layer), endpoint) in self.rules.iter().zip(self.router.endpoints()) {
            let any_method = endpoint.methods.is_empty().then_some("GET");
            for method in endpoint.methods.iter().map(String::as_str).chain(any_method) {
                check(layer, self.plan(method, &endpoint.pattern, None)).map_err(|mistake| under_rule(mistake, key))?;
            }
        }
        Ok(storages)
    }
}

fn base_url(text: &str, resolve: Resolve) -> Result<Url, Mistake> {
    let is_usable = |url: &Url| !url.path().is_empty() && url.query().is_empty() && has_plausible_origin(url);
    let url = Some(text).filter(|text| text.starts_with('/') || is_absolute(text)).and_then(resolve).filter(is_usable);
    let accepted = "a URL such as 'https://api.example/v1' or, in a page, '/v1', with no query or credentials";
    url.ok_or_else(|| Mistake::expected(accepted).under("baseUrl"))
}

fn under_rule(mistake: Mistake, key: &str) -> Mistake {
    mistake.under_key(key).under("endpoints")
}
