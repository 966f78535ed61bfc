//! A gas of hard discs beside rapier2d, from thin to dense.

mod desk;
mod gas;
mod rapier;

use desk::Desk;
use peers::{Axis, Chart, Result, Suite, Table, cpu_seconds, show};
use rapier::Rapier;

/// The speeds stay the same, so a denser gas has more hits.
fn main() -> Result<()> {
    let suite = Suite::from_args("contact", &["density"])?;
    let covers: &[f64] = suite.pick(
        &[0.01, 0.05, 0.2, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85],
        &[0.05, 0.6, 0.8],
    );
    let span = suite.pick(0.2, 0.1);
    let mut table = Table::new([
        "box covered",
        "hits per disc and second",
        "hecs-desk, per simulated second",
        "rapier2d",
        "rapier2d over hecs-desk",
        "rapier2d's energy drift",
    ]);
    let mut rows = Vec::new();
    for &cover in covers {
        let start = Desk::settled(10_000, cover)?.gas();
        let (mut desk, mut rapier) = (Desk::new(&start)?, Rapier::new(&start));
        let mut simulated = 0.0;
        let [ours, theirs] = suite.compare([
            &mut || {
                simulated += span;
                cpu_seconds(|| desk.run(span)) / span
            },
            &mut || cpu_seconds(|| rapier.run(span)) / span,
        ]);
        table.row([
            show::percent(cover),
            show::number(2.0 * desk.collisions as f64 / start.discs.len() as f64 / simulated),
            show::duration(ours),
            show::duration(theirs),
            show::times(theirs / ours),
            show::percent(rapier.energy() / start.energy() - 1.0),
        ]);
        rows.push((cover, ours, theirs));
    }
    table.note(break_even(&rows).map_or(
        "rapier2d won at none of these densities.".to_owned(),
        |cover| {
            format!(
                "rapier2d is the faster from a cover of about {:.0}%.",
                100.0 * cover
            )
        },
    ));
    suite.table("density", &table)?;

    let x = Axis::linear("share of the box that the discs cover").show(show::percent);
    let y = Axis::log("time per simulated second").show(show::duration);
    let chart = Chart::new("10,000 discs at one temperature", x, y)
        .line("hecs-desk", rows.iter().map(|row| (row.0, row.1)))
        .line("rapier2d", rows.iter().map(|row| (row.0, row.2)));
    suite.chart("density", &chart)
}

/// Where the two lines of the chart first cross.
fn break_even(rows: &[(f64, f64, f64)]) -> Option<f64> {
    rows.windows(2).find_map(|pair| {
        let [before, after] = [pair[0], pair[1]].map(|(_, ours, theirs)| (theirs / ours).ln());
        (before > 0.0 && after <= 0.0)
            .then(|| pair[0].0 + (pair[1].0 - pair[0].0) * before / (before - after))
    })
}
