use crate::{
    prelude::*,
    simulator::crowd::{Crowd, plain_retries},
};

#[test]
fn a_crowd_comes_back_from_an_outage_with_no_wave() {
    let run = |policy| Crowd { clients: 1000, interval: SECOND, policy }.run();
    let (own, plain) = (run(json!({})), run(plain_retries()));
    assert!(own.peak_after < 1.15 && own.shed_after == 0.0, "{own:?}");
    assert!(own.load_in_outage < plain.load_in_outage / 4.0, "{own:?} {plain:?}");
    assert!(own.seconds_to_recover <= 10, "{own:?}");
    assert!(plain.peak_after > 1.15, "the measure must be able to see a wave: {plain:?}");
}
