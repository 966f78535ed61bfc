//! Sets the figures beside their targets. A target whose figures were not measured has no row.

use peers::{
    Table,
    Target::{self, AtLeast, AtMost, Over, Under},
    show,
};

use crate::{
    contenders::Who,
    latency::Longest,
    race::Times,
    throughput::{AmongSleepers, Series},
};

const AGAINST_HEAP: [(u64, f64); 4] = [(100, 0.8), (10_000, 1.5), (100_000, 1.5), (1_000_000, 5.0)];
const AGAINST_BEST: Target = AtLeast(0.8);

pub(crate) fn hold(table: &mut Table, series: &Series) {
    let mut against = |peer: fn(Who) -> bool, target: &dyn Fn(u64) -> Option<Target>| {
        for (size, times) in &series.by_size {
            if let (Some((who, ratio)), Some(target)) = (fastest(times, peer), target(*size)) {
                let measure = format!("hold at {}, against {}", show::count(*size), who.name());
                table.target(measure, ratio, target, show::times);
            }
        }
    };
    against(|who| who == Who::Heap, &|size| {
        let row = AGAINST_HEAP.iter().find(|row| row.0 == size);
        row.map(|row| AtLeast(row.1))
    });
    against(|who| who == Who::Radix, &|size| {
        (size >= 10_000).then_some(Over(1.0))
    });
    against(
        |who| matches!(who, Who::Nexosim | Who::NexosimModels),
        &|_| Some(AtLeast(5.0)),
    );

    let million = series.by_size.iter().find(|(size, _)| *size == 1_000_000);
    if let Some(ratio) = million.and_then(|(_, times)| times.ratio(Who::Handler)) {
        let measure = "hold at 1,000,000, time over the handler's alone";
        table.target(measure, 1.0 / ratio, AtMost(2.5), show::times);
    }
}

/// The size from 10,000 up at which hecs-desk does worst against the best exact peer.
pub(crate) fn worst_size(table: &mut Table, series: &Series) {
    let worst = (series.by_size.iter())
        .filter(|(size, _)| *size >= 10_000)
        .filter_map(|(size, times)| Some((*size, fastest(times, Who::is_exact_peer)?)))
        .min_by(|(_, a), (_, b)| a.1.total_cmp(&b.1));
    if let Some((size, (who, ratio))) = worst {
        let (part, size, who) = (series.part, show::count(size), who.name());
        let measure = format!("{part} at its worst: {size}, against {who}");
        table.target(measure, ratio, AGAINST_BEST, show::times);
    }
}

pub(crate) fn sleepers(table: &mut Table, times: &AmongSleepers) {
    let worst = (times.added.iter().chain([&times.mixed]))
        .filter_map(|times| fastest(times, Who::is_exact_peer))
        .min_by(|a, b| a.1.total_cmp(&b.1));
    if let Some((who, ratio)) = worst {
        let measure = format!("sleepers at its worst, against {}", who.name());
        table.target(measure, ratio, AGAINST_BEST, show::times);
    }

    let added = times.added.iter().filter_map(|times| times.of(Who::Desk));
    if let (Some(slower), Some(alone)) = (added.reduce(f64::max), times.alone.of(Who::Desk)) {
        let measure = format!("slowing by {} added sleepers", show::count(times.count));
        table.target(measure, slower / alone - 1.0, Under(0.1), show::percent);
    }
}

pub(crate) fn latency(table: &mut Table, longest: &Longest) {
    let measure = format!("longest step, {} pending", show::count(longest.pending));
    table.target(measure, longest.seconds, Under(2e-3), show::duration);
}

/// The fastest of some peers, and how many times as fast hecs-desk is.
fn fastest(times: &Times, among: fn(Who) -> bool) -> Option<(Who, f64)> {
    let who = times.fastest(among)?;
    Some((who, times.ratio(who)?))
}
