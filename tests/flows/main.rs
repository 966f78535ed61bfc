//! Flows: each rule of the manual's page, and random networks against a game that ticks.

#[path = "../../examples/away.rs"]
#[expect(dead_code, reason = "its `main` is not called")]
mod away;
mod changes;
mod clocks;
mod model;
mod rig;
mod shares;
mod stored;

type Outcome<T = ()> = Result<T, hecs_desk::Error>;

#[test]
fn bases_make_what_they_would_in_ticks() -> Outcome {
    let (flowed, ticked) = (away::with_flows(2, 1)?, away::with_ticks(2, 1, 1));
    assert!(
        flowed > 50_000.0 && (flowed / ticked - 1.0).abs() < 1e-3,
        "{flowed} and {ticked}"
    );
    Ok(())
}
