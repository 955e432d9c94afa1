//! The review as a Markdown document.

use super::{
    Cascade, Gap, Review, Row,
    calls::ANY_OTHER,
    wording::{code, codes, printable},
};

pub fn write(review: &Review) -> String {
    let mut blocks = vec![format!("## Resilience review: {}", escaped(&review.name)), table(&review.rows)];
    blocks.push("### Gaps (ranked)".to_owned());
    blocks.extend(review.gaps.iter().zip(1..).map(|(found, rank)| gap(found, rank)));
    if review.gaps.is_empty() {
        blocks.push("None found.".to_owned());
    }
    blocks.push("Not checked:".to_owned());
    blocks.push(review.unchecked.iter().map(|note| format!("- {note}")).collect::<Vec<_>>().join("\n"));
    blocks.push("### Cascade analysis".to_owned());
    blocks.extend(review.cascade.iter().map(cascade));
    blocks.join("\n\n") + "\n"
}

fn table(rows: &[Row]) -> String {
    let mut table =
        "| Call | Timeout | Retry | Idempotent | Breaker | Degradation |\n|---|---|---|---|---|---|".to_owned();
    for row in rows {
        let cells = [&code(&row.call), &row.timeout, &row.retry, &row.idempotent, &row.breaker, &row.degradation];
        // A pipe ends a cell even inside a code span.
        table += &format!("\n| {} |", cells.map(|cell| cell.replace('|', "\\|")).join(" | "));
    }
    table
}

fn gap(gap: &Gap, rank: u32) -> String {
    let number = format!("{rank}. ");
    let calls = (!gap.calls.is_empty()).then(|| format!("Calls: {}", codes(gap.calls.iter().map(String::as_str))));
    let details = calls.into_iter().chain([format!("Consequence: {}", gap.consequence), format!("Fix: {}", gap.fix)]);
    let heading = format!("{number}**{}** ({}): {}", gap.severity.name(), gap.check, gap.problem);
    details.fold(heading, |item, detail| format!("{item}\n{}- {detail}", " ".repeat(number.len())))
}

fn cascade(cascade: &Cascade) -> String {
    let subject = match &cascade.dependency {
        Some(name) => code(name),
        None if cascade.calls.iter().all(|call| call.starts_with(ANY_OTHER)) => "any other route".to_owned(),
        None => format!("a route of {}", codes(cascade.calls.iter().map(String::as_str))),
    };
    let Cascade { wait, connections, spread, user_sees, .. } = cascade;
    format!(
        "#### If {subject} hangs\n\n- **Callers wait:** {wait}\n- **Connections held:** {connections}\n\
         - **What else suffers:** {spread}\n- **The user sees:** {user_sees}"
    )
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for letter in printable(text).chars() {
        if "\\`*_[]<>|&~#$:@".contains(letter) {
            escaped.push('\\');
        }
        escaped.push(letter);
    }
    escaped
}
