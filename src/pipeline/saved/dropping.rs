//! Drops saved copies, from memory at once and from storage as soon as it can, in every tab.

use super::vault::Vault;
use crate::{
    host::Task,
    model::{copy::Selection, event::Event, message::Message, url::Url},
    pipeline::{Client, notes::Progress},
    policy::{catalog::Filter, saving::key_prefix},
};
use futures_lite::future::zip;
use std::rc::Rc;

impl Client {
    pub(in crate::pipeline) fn drop_everywhere(self: &Rc<Self>, selection: Selection) -> Task<'static, ()> {
        self.post(&Message::Dropped { selection: selection.clone() });
        self.drop_for_good(selection)
    }

    /// Looks in every kind of storage, since an earlier visit may have used another.
    pub(in crate::pipeline) fn drop_for_good(self: &Rc<Self>, selection: Selection) -> Task<'static, ()> {
        self.drop_with_note(selection, |_| true)
    }

    pub(in crate::pipeline) fn drop_copies_of(self: &Rc<Self>, url: &Url) {
        if self.copies().is_in_use.get() {
            self.drop_in_background(Selection::KeyPrefix(key_prefix(url)));
        }
    }

    pub(in crate::pipeline) fn doubt_copies_of(&self, url: &Url) {
        if self.copies().is_in_use.get() {
            self.copies().doubt(key_prefix(url), self.stamp());
        }
    }

    pub(super) fn drop_in_background(self: &Rc<Self>, selection: Selection) {
        self.post(&Message::Dropped { selection: selection.clone() });
        self.host.clock.spawn(self.drop_with_note(selection, |vault| vault.is_in_use.get()));
    }

    /// The tab that spoke clears storage. But it has to search for a user's or an endpoint's copies, and that takes
    /// long enough for this tab to read one, or to add one that the search has missed.
    pub(in crate::pipeline) fn hear_dropped(self: &Rc<Self>, selection: Selection) {
        let is_searched = !matches!(selection, Selection::KeyPrefix(_));
        let dropping = self.drop_here(selection, if is_searched { |vault| vault.is_in_use.get() } else { |_| false });
        self.host.clock.spawn(Box::pin(async { _ = dropping.await }));
    }

    /// Storage may fail, or the page may not live to finish. The next client to start then finds the note.
    fn drop_with_note(self: &Rc<Self>, selection: Selection, is_affected: fn(&Vault) -> bool) -> Task<'static, ()> {
        let client = self.copies().vaults.iter().any(is_affected).then(|| self.clone());
        if let Some(client) = &client {
            client.note_drop(&selection, Progress::Begun);
        }
        let dropping = self.drop_here(selection.clone(), is_affected);
        Box::pin(async move {
            let progress = if dropping.await { Progress::Done } else { Progress::Failed };
            if let Some(client) = client {
                client.note_drop(&selection, progress);
            }
        })
    }

    /// The task says whether the storage in use has followed.
    fn drop_here(self: &Rc<Self>, selection: Selection, is_affected: fn(&Vault) -> bool) -> Task<'static, bool> {
        let (client, copies, filter) = (self.clone(), self.copies(), Rc::new(Filter::new(selection)));
        self.outdate_reads();
        copies.drop_from_memory(&filter);
        let affected = [0, 1].map(|at| copies.vaults.get(at).is_some_and(is_affected));
        for (vault, is_affected) in copies.vaults.iter().zip(affected) {
            if is_affected { vault.begin_drop(&filter) } else { vault.uncatalog(&filter) }
        }
        Box::pin(async move {
            let finish = async |at: usize| {
                if let Some(vault) = copies.vaults.get(at).filter(|_| affected.get(at) == Some(&true))
                    && let Err(fault) = vault.finish_drop(&*client.host.clock, &filter).await
                    && vault.is_in_use.get()
                {
                    client.emit("", Event::Storage { reason: fault.name() });
                    return false;
                }
                true
            };
            // Side by side, so that one hung storage does not keep a user's data in the other.
            zip(finish(0), finish(1)).await == (true, true)
        })
    }
}
