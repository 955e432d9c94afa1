//! Word left on the device for the tabs and visits to come.

use super::Client;
use crate::model::{copy::Selection, message::Message};
use std::rc::Rc;

/// If one more fails, the next visit drops all copies.
const MOST_DUE_DROPS: usize = 20;

/// How far storage has got with a drop.
#[derive(Clone, Copy)]
pub enum Progress {
    Begun,
    Done,
    Failed,
}

impl Client {
    /// Notes are read at once, before the first call. Workers have none, and rely on the answers to `Hello`.
    pub(super) fn catch_up(self: &Rc<Self>) {
        let (client, notes) = (self.clone(), self.peers().map(|peers| peers.notes()).unwrap_or_default());
        self.post(&Message::Hello);
        if !notes.is_empty() {
            self.unread_notes.set(notes);
            // As a task, so that the app can add its listeners first.
            self.in_background(Box::pin(async move { client.read_notes() }));
        }
    }

    /// Each call begins with this, in case it has come before that task.
    pub(super) fn read_notes(self: &Rc<Self>) {
        let notes = self.unread_notes.take();
        if notes.is_empty() {
            return;
        }
        let wall = self.host.clock.wall();
        for note in notes {
            match note {
                Message::Opened { until, .. } if until <= wall => {}
                Message::Dropped { selection } => self.host.clock.spawn(self.drop_for_good(selection)),
                _ => self.hear(note),
            }
        }
        self.note_knowledge();
    }

    pub(super) fn note_knowledge(&self) {
        let config = self.config();
        self.edit_notes(&|notes| {
            notes.retain(|note| match note {
                Message::SignedIn { origin, .. } => origin != config.origin(),
                _ => is_drop(note),
            });
            notes.extend(self.knowledge());
        });
    }

    pub(super) fn note_drop(&self, selection: &Selection, progress: Progress) {
        self.edit_notes(&|notes| {
            notes.retain(|note| !matches!(note, Message::Dropped { selection: noted } if noted == selection));
            let has_room = notes.iter().filter(|note| is_drop(note)).count() < MOST_DUE_DROPS;
            match progress {
                Progress::Begun | Progress::Failed if has_room => {
                    notes.push(Message::Dropped { selection: selection.clone() });
                }
                Progress::Failed => {
                    notes.retain(|note| !is_drop(note));
                    notes.push(Message::Dropped { selection: Selection::KeyPrefix(String::new()) });
                }
                Progress::Begun | Progress::Done => {}
            }
        });
    }

    fn edit_notes(&self, edit: &dyn Fn(&mut Vec<Message>)) {
        if let Some(peers) = self.peers() {
            let mut notes = peers.notes();
            edit(&mut notes);
            peers.leave_notes(&notes);
        }
    }
}

fn is_drop(note: &Message) -> bool {
    matches!(note, Message::Dropped { .. })
}
