//! Scripts: the macro against the compiler, and each rule of the manual's page.

mod bodies;
mod bursts;
#[path = "../../examples/colony.rs"]
#[expect(dead_code, reason = "its `main` is not called")]
mod colony;
mod endings;
mod interrupting;
mod rig;
mod stored;
mod stores;
mod waits;

type Outcome<T = ()> = Result<T, hecs_desk::Error>;

#[test]
fn in_the_colony_no_wood_is_lost_and_nobody_idles() -> Outcome {
    (0..10).try_for_each(colony::play)
}
