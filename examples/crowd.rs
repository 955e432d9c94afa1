//! Prints how 10,000 clients treat a server that fails for 30 s: `cargo run --release --example crowd`.

#[cfg(not(target_arch = "wasm32"))]
#[path = "../tests/simulator/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the tests use the rest of the simulator")]
mod simulator;

#[cfg(not(target_arch = "wasm32"))]
fn main() {
    use simulator::crowd::{Crowd, Figures, plain_retries};

    println!(
        "| Each client calls | Policy | Load in the outage | Busiest second after | Shed after | 99% answered after |"
    );
    println!("|---|---|--:|--:|--:|--:|");
    for seconds in [1.0, 10.0] {
        for (name, policy) in [("Defaults", serde_json::json!({})), ("Plain retries", plain_retries())] {
            let crowd = Crowd { clients: 10_000, interval: seconds * 1000.0, policy };
            let Figures { load_in_outage, peak_after, shed_after, seconds_to_recover } = crowd.run();
            println!(
                "| every {seconds} s | {name} | {load_in_outage:.2}x | {peak_after:.2}x | {shed_after} | {seconds_to_recover} s |"
            );
        }
    }
}

#[cfg(target_arch = "wasm32")]
fn main() {}
