//! A URL that the host has already parsed and written out, so finding its parts takes no parser.

#[derive(Clone)]
pub struct Url {
    href: String,
    path_start: usize,
    path_end: usize,
}

impl Url {
    pub fn new(mut href: String) -> Self {
        let find = |href: &str, from: usize, stops: &[u8]| {
            href.bytes().skip(from).position(|byte| stops.contains(&byte)).map_or(href.len(), |at| from + at)
        };
        href.truncate(find(&href, 0, b"#"));
        let scheme_end = href.len().min(find(&href, 0, b":") + 1);
        if href.get(scheme_end..scheme_end + 2) != Some("//") {
            // The rest of a `data:` or `blob:` URL is content, which must not turn up in names or messages.
            return Self { href, path_start: scheme_end, path_end: scheme_end };
        }
        let path_start = find(&href, scheme_end + 2, b"/?");
        let path_end = find(&href, path_start, b"?");
        Self { href, path_start, path_end }
    }

    /// The whole URL, less its fragment.
    pub fn href(&self) -> &str {
        &self.href
    }

    pub fn origin(&self) -> &str {
        self.href.get(..self.path_start).unwrap_or_default()
    }

    pub fn has_credentials(&self) -> bool {
        self.origin().bytes().any(|byte| byte == b'@')
    }

    pub fn path(&self) -> &str {
        self.href.get(self.path_start..self.path_end).unwrap_or_default()
    }

    /// Origin and path. Without the query, it is safe to show and to store.
    pub fn resource(&self) -> &str {
        self.href.get(..self.path_end).unwrap_or_default()
    }

    pub fn query(&self) -> &str {
        self.href.get(self.path_end..).unwrap_or_default()
    }

    pub fn segments(&self) -> impl Iterator<Item = &str> {
        self.path().split('/').filter(|segment| !segment.is_empty())
    }

    /// Origin and path, the same with or without a trailing slash.
    pub fn resource_key(&self) -> &str {
        self.resource().strip_suffix('/').unwrap_or(self.resource())
    }

    /// Puts a relative reference under this URL's path, whether or not it starts with a slash.
    pub fn join(&self, reference: &str) -> String {
        let reference = reference.trim_ascii();
        if is_absolute(reference) {
            reference.to_owned()
        } else if reference.is_empty() || reference.starts_with('?') {
            [self.resource(), reference].concat()
        } else {
            [self.resource_key(), "/", reference.strip_prefix('/').unwrap_or(reference)].concat()
        }
    }
}

/// Whether a reference names its own scheme or host.
pub fn is_absolute(reference: &str) -> bool {
    let after_scheme = reference.bytes().find(|byte| !byte.is_ascii_alphanumeric() && !b"+-.".contains(byte));
    let has_scheme = after_scheme == Some(b':') && reference.bytes().next().is_some_and(|b| b.is_ascii_alphabetic());
    has_scheme || reference.starts_with("//")
}
