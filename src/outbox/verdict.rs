//! What the end of a call means for its entry, and when an entry may be sent.

use super::Settings;
use crate::{
    host::outbox::Report,
    model::{
        failure::Outcome,
        http::{is_success, names_html},
        outbox::{Answer, Change, ChangeKind, Conflict, Entry, Problem, State, Wait},
        time::{EpochMillis, HOUR, MINUTE, Millis, SECOND},
    },
    policy::pushback::{allowance_reset, retry_after},
};

/// One absurd header must not hold a lane for good.
const LONGEST_ORDERED_WAIT: Millis = HOUR;
const LONGEST_KEPT_BODY: usize = 64 * 1024;
/// How long a 409 is taken to mean that an earlier request is still running.
const CONFLICT_PATIENCE: Millis = 5.0 * MINUTE;
/// The same, where no earlier request is known of. Browsers resend one by themselves when a connection drops.
const FIRST_CONFLICT_PATIENCE: Millis = 5.0 * SECOND;

/// A call that has ended.
pub struct Sent {
    pub report: Report,
    pub requests: u32,
    /// Whether the server may have had the entry before this call.
    pub follows_doubt: bool,
}

enum Verdict {
    Later { at_least: Millis, ordered: Millis },
    Park(State),
}

impl Sent {
    /// The page behind a redirect may be a sign-in form, so it counts only if the caller asked to follow redirects.
    pub fn delivery(&self, entry: &Entry) -> Option<&Answer> {
        let Report::Answered { answer, redirected, .. } = &self.report else { return None };
        let is_from_endpoint = if *redirected { follows_redirects(entry) } else { !is_stray_page(answer, entry) };
        (is_success(answer.status) && is_from_endpoint).then_some(answer)
    }

    fn leaves_doubt(&self) -> bool {
        match self.report {
            Report::Answered { outcome, .. } | Report::Failed { outcome, .. } => {
                matches!(outcome, Outcome::Unknown | Outcome::Accepted)
            }
            Report::Interrupted | Report::Invalid(_) => self.requests > 0,
        }
    }
}

fn follows_redirects(entry: &Entry) -> bool {
    entry.write.option("redirect") == Some("follow")
}

/// A sign-in form or an app's shell. Many servers label an empty answer, `OK` or JSON as HTML, so the body counts too.
fn is_stray_page(answer: &Answer, entry: &Entry) -> bool {
    let asks_for_html = |(name, value): &(String, String)| name == "accept" && names_html(value);
    answer.header("content-type").is_some_and(|kind| names_html(&kind))
        && !entry.write.headers.iter().any(asks_for_html)
        && answer.body.as_ref().is_none_or(|body| body.trim_ascii_start().starts_with('<'))
}

/// `entry` is as it was stored for the call, with `sent_at` set.
pub fn judge(mut entry: Entry, sent: &Sent, settings: &Settings, wall: EpochMillis, random: f64) -> Change {
    entry.attempts = entry.attempts.saturating_add(sent.requests);
    let earlier_conflict = entry.conflict.take();
    if let Some(answer) = sent.delivery(&entry) {
        (entry.wait, entry.problem) = (None, None);
        return Change { kind: ChangeKind::Delivered, entry, answer: Some(answer.clone()) };
    }
    let mut is_in_doubt = sent.follows_doubt || sent.leaves_doubt();
    let later = |at_least| Verdict::Later { at_least, ordered: 0.0 };
    let (problem, verdict) = match &sent.report {
        Report::Interrupted => (Problem::named("interrupted"), later(0.0)),
        Report::Failed { code, retry_after, .. } => (Problem::named(code), later(retry_after.unwrap_or(0.0))),
        Report::Invalid(why) => {
            (Problem { body: Some(why.clone()), ..Problem::named("invalid") }, Verdict::Park(State::Rejected))
        }
        Report::Answered { answer, redirected, .. }
            if answer.status < 400 || (*redirected && !follows_redirects(&entry)) =>
        {
            let is_page = is_success(answer.status) && !redirected;
            let problem = if is_page {
                Problem { code: "html".to_owned(), ..problem_of(answer) }
            } else {
                Problem::named("redirected")
            };
            // A sign-in may cure it. If none does, an entry with no key must not hold its lane longer than one with a key.
            let run = earlier_conflict.unwrap_or(Conflict { since: wall, follows_doubt: true });
            entry.conflict = Some(run).filter(|_| entry.write.key.is_none());
            let is_overdue = has_expired(key_in_use_since(&entry).or(Some(run.since)), settings, wall);
            (problem, if is_overdue { Verdict::Park(State::Unknown) } else { later(settings.retry.max_delay) })
        }
        Report::Answered { answer, .. } => {
            let header = |name: &str| answer.header(name);
            let asked = retry_after(&header, wall).or_else(|| allowance_reset(answer.status, &header, wall));
            let as_asked = Verdict::Later { at_least: 0.0, ordered: asked.unwrap_or(0.0) };
            let verdict = match answer.status {
                401 => later(settings.retry.max_delay),
                408 | 425 | 429 | 500.. => as_asked,
                409 if entry.write.key.is_some() => {
                    let conflict = earlier_conflict.unwrap_or(Conflict { since: wall, follows_doubt: is_in_doubt });
                    (entry.conflict, is_in_doubt) = (Some(conflict), true);
                    let is_running = header("retry-after").is_some();
                    end_of_conflict(conflict, wall).filter(|_| !is_running).map_or(as_asked, Verdict::Park)
                }
                _ => Verdict::Park(State::Rejected),
            };
            (problem_of(answer), verdict)
        }
    };
    entry.problem = Some(problem);
    entry.sent_at = entry.sent_at.filter(|_| is_in_doubt);
    match verdict {
        Verdict::Park(state) => park(entry, state),
        Verdict::Later { at_least, ordered } => {
            let ordered = ordered.min(LONGEST_ORDERED_WAIT);
            // The backoff comes on top, so that the clients which were told one time do not all return at it.
            let length = settings.retry.backoff(entry.failures, random) + ordered;
            entry.wait = Some(Wait { since: wall, length: length.max(at_least.min(LONGEST_ORDERED_WAIT)), ordered });
            entry.failures = entry.failures.saturating_add(1);
            Change::new(ChangeKind::Postponed, entry)
        }
    }
}

fn end_of_conflict(conflict: Conflict, wall: EpochMillis) -> Option<State> {
    let (patience, state) = match conflict.follows_doubt {
        true => (CONFLICT_PATIENCE, State::Unknown),
        false => (FIRST_CONFLICT_PATIENCE, State::Rejected),
    };
    ((wall - conflict.since).abs() >= patience).then_some(state)
}

fn problem_of(answer: &Answer) -> Problem {
    let start =
        |body: &String| (0..=body.len().min(LONGEST_KEPT_BODY)).rev().find_map(|end| body.get(..end).map(Into::into));
    Problem { status: Some(answer.status), body: answer.body.as_ref().and_then(start), ..Problem::named("http") }
}

pub fn park(entry: Entry, state: State) -> Change {
    let kind = if state == State::Rejected { ChangeKind::Rejected } else { ChangeKind::Unknown };
    Change::new(kind, Entry { state, wait: None, conflict: None, ..entry })
}

/// A write that is safe to repeat with no key has none to expire.
pub fn key_in_use_since(entry: &Entry) -> Option<EpochMillis> {
    entry.sent_at.filter(|_| entry.write.key.is_some())
}

/// Whether the server may have forgotten the key by the time another request gets there.
/// A time well in the future shows that the clock was set back, and then any time may have passed.
pub fn has_expired(sent_at: Option<EpochMillis>, settings: &Settings, wall: EpochMillis) -> bool {
    let margin = (settings.key_lifetime / 10.0).min(10.0 * MINUTE);
    sent_at.is_some_and(|sent_at| !(-margin..settings.key_lifetime - margin).contains(&(wall - sent_at)))
}

/// How long an entry must still wait. Hurry ends a backoff, but not a wait that the server asked for.
pub fn wait_left(entry: &Entry, is_hurried: bool, settings: &Settings, wall: EpochMillis) -> Millis {
    // A wait that began in the future was timed before the clock was set back.
    let wait = entry.wait.filter(|wait| wait.since <= wall + SECOND);
    let longest = LONGEST_ORDERED_WAIT + settings.retry.max_delay;
    let length = |wait: Wait| if is_hurried { wait.ordered } else { wait.length }.min(longest);
    wait.map_or(0.0, |wait| wait.since + length(wait) - wall).max(0.0)
}
