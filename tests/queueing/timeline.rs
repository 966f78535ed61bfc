//! What a run did, in the terms in which the tests state their expectations.

use hecs_desk::queueing::{Client, Model, Notice, Outcome, Queues, Report, Until};

/// The number of the client that a notice is about.
pub(crate) fn number(queues: &Queues<'_>, notice: Notice) -> u64 {
    let client = notice.client().unwrap();
    queues.world().get::<&Client>(client).unwrap().number()
}

pub(crate) fn now(queues: &Queues<'_>) -> f64 {
    queues.now().as_secs_f64()
}

/// Each start of a service as (client, time), until nothing is left.
pub(crate) fn starts(model: &Model) -> Vec<(u64, f64)> {
    let mut starts = Vec::new();
    let listener = |queues: &mut Queues<'_>, notice| {
        if let Notice::Started { .. } = notice {
            starts.push((number(queues, notice), now(queues)));
        }
        Ok(())
    };
    model.run_with(Until::empty(), listener).unwrap();
    starts
}

/// Each end of a visit as (client, time, outcome), until nothing is left.
pub(crate) fn ends(model: Model) -> Vec<(u64, f64, Outcome)> {
    recorded(&model.records().run(Until::empty()).unwrap())
}

pub(crate) fn recorded(report: &Report) -> Vec<(u64, f64, Outcome)> {
    report
        .records
        .iter()
        .map(|it| (it.client, it.departed, it.outcome))
        .collect()
}

#[track_caller]
pub(crate) fn assert_close(found: f64, expected: f64) {
    assert!(
        (found - expected).abs() <= 1e-9 * expected.abs().max(1.0),
        "{found} is not {expected}"
    );
}
