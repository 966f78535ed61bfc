use super::model::{Terminal, TerminalEvent};
use crate::scenes::trial::Trial;

#[test]
fn a_reset_makes_the_queues_forget_an_overload() {
    let mean_after = |last: TerminalEvent| {
        let mut trial = Trial::<Terminal>::new();
        let [overload, calm] = [5.0, 1.2].map(TerminalEvent::Arrivals);
        for (event, second) in [(overload, 100), (calm, 600), (last, 900)] {
            trial.sim.input(trial.model.log, event);
            trial.run_to(second);
        }
        trial.figure("security_queue")
    };
    // At a load near 60%, theory gives about one. The overload left over 200 to work off.
    assert!(mean_after(TerminalEvent::Read) > 15.0);
    assert!(mean_after(TerminalEvent::Reset) < 3.0);
}
