//! What Jackson's theorem says of the network. Walks are pure delays, and change nothing.

use super::plan::{AGAIN, DESKS, Rates, TO_DESKS};

/// The long run at one station.
#[derive(Clone, Copy)]
pub(super) struct Theory {
    /// The work that comes for each server. From 1 up, the station cannot keep pace.
    pub(super) load: f64,
    /// The mean number waiting, if the station keeps pace.
    pub(super) queue: Option<f64>,
}

pub(super) fn solve(rates: &Rates) -> [Theory; 4] {
    let capacity = |index: usize| rates.services[index] * f64::from(DESKS[index].1);
    let passed = |index: usize, flow: f64| flow.min(capacity(index));
    // An overloaded station passes on only its capacity, so the flows are found by iteration.
    let mut flows = [0.0; 4];
    for _ in 0..40 {
        flows[0] = rates.arrivals + AGAIN * passed(3, flows[3]);
        flows[1] = TO_DESKS * passed(0, flows[0]);
        flows[2] = (1.0 - TO_DESKS) * passed(0, flows[0]);
        flows[3] = passed(1, flows[1]) + passed(2, flows[2]);
    }
    std::array::from_fn(|index| {
        let load = flows[index] / capacity(index);
        // Erlang's probability of waiting, for one server and for two.
        let waits = match DESKS[index].1 {
            1 => load,
            _ => 2.0 * load * load / (1.0 + load),
        };
        let queue = (load < 1.0).then(|| waits * load / (1.0 - load));
        Theory { load, queue }
    })
}
