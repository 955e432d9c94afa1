//! The options of an outbox. The doc comments here are the hover docs that users see.

use super::{Period, Positive, Scope, Text};

options! {
    /// What an outbox is made from.
    OutboxOptions {
        /// With `'user'`, an entry is listed and sent only while the user who added it is signed in, so the client
        /// needs `user`. With `'public'`, it belongs to whoever uses this device. Default: `'user'`.
        "scope" scope: Scope,
        /// Outboxes with the same name share their entries across tabs. Default: the client's name, or else the
        /// origin of its `baseUrl` if that is not the page's, or else `'default'`.
        "name" name: Text,
        /// How long the server remembers an idempotency key. An entry that may have arrived that long ago becomes
        /// `'unknown'`, and is not sent again unasked. Default: 24 h.
        "keyLifetime" key_lifetime: Period,
        /// The wait after an entry's first failed call. It doubles each time, with jitter. Default: 1 s.
        "baseDelay" base_delay: Period,
        /// The longest such wait. It never shortens a `Retry-After`, which is followed for up to 1 h. Default: 1 minute.
        "maxDelay" max_delay: Period,
        /// `add()` rejects once this many entries are stored, counting all users and states. Default: 50,000.
        "maxEntries" max_entries: Positive,
        /// `add()` rejects if the stored URLs, headers and bodies would exceed this. Default: 100,000,000.
        "maxBytes" max_bytes: Positive,
        /// Headers that may be stored although their names suggest a credential.
        /// @example ['X-Partition-Key']
        "harmlessHeaders" harmless_headers: Vec<Text>,
    }
}
