//! Keeps count of a call's attempts, to say honestly what became of it.

use crate::model::{failure::Outcome, http::is_success};

#[derive(Clone, Copy, Default)]
pub struct Ledger {
    sent: u32,
    refused: u32,
    accepted: bool,
    redirected: bool,
}

impl Ledger {
    pub fn record_send(&mut self) {
        self.sent += 1;
    }

    /// For a redirect that led to a web page, which may be a sign-in form. Its status says nothing of the request.
    pub fn record_detour(&mut self) {
        self.redirected = true;
    }

    pub fn record_answer(&mut self, status: u16, redirected: bool) {
        self.accepted |= is_success(status);
        // Whatever the page behind a redirect said, the request itself may have been carried out.
        self.redirected |= redirected || status == 0 || (300..400).contains(&status);
        if !redirected && (400..500).contains(&status) {
            self.refused += 1;
        }
    }

    pub fn attempts(&self) -> u32 {
        self.sent
    }

    /// Whether the server is known to have acted on the request, so that a write must not be repeated.
    pub fn was_handled(&self) -> bool {
        self.accepted || self.redirected
    }

    /// An attempt is ambiguous from the moment it is sent, until the server accepts or refuses it.
    pub fn outcome(&self) -> Outcome {
        match self {
            Self { accepted: true, .. } => Outcome::Accepted,
            Self { sent: 0, .. } => Outcome::NotSent,
            Self { sent, refused, .. } if sent == refused => Outcome::Rejected,
            _ => Outcome::Unknown,
        }
    }
}
