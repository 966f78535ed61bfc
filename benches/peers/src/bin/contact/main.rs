//! A gas of hard discs, projectiles among boxes, and rays, beside rapier2d.

mod desk;
mod gas;
mod rapier;
mod yard;

use desk::Desk;
use gas::{COVER, Gas};
use peers::{Axis, Chart, Result, Suite, Table, cpu_seconds, show};
use rapier::{BARE, LEAN, Rapier, USUAL};
use yard::Yard;

fn main() -> Result<()> {
    let suite = Suite::from_args(
        "contact",
        &["scaling", "rapier", "projectiles", "rays", "density"],
    )?;
    if suite.wants("scaling") {
        scaling(&suite)?;
    }
    if suite.wants("rapier") {
        beside_rapier(&suite)?;
    }
    if suite.wants("projectiles") {
        projectiles(&suite)?;
    }
    if suite.wants("rays") {
        rays(&suite)?;
    }
    if suite.wants("density") {
        density(&suite)?;
    }
    Ok(())
}

fn scaling(suite: &Suite) -> Result<()> {
    let sizes = suite.sizes(&[1_000, 10_000, 100_000], &[1_000, 100_000]);
    let mut desks = sizes
        .iter()
        .map(|&size| Desk::settled(size, COVER))
        .collect::<Result<Vec<_>>>()?;
    let before: Vec<_> = desks
        .iter()
        .map(|desk| (desk.events(), desk.collisions))
        .collect();
    let costs = suite.interleave(sizes.len(), |index| {
        let (desk, seconds) = (
            &mut desks[index],
            suite.pick(400_000.0, 200_000.0) / sizes[index] as f64,
        );
        let collisions = desk.collisions;
        cpu_seconds(|| desk.run(seconds)) / (desk.collisions - collisions) as f64
    });

    let mut table = Table::new([
        "discs",
        "time per collision",
        "events per collision",
        "cost over the smallest",
    ]);
    for (index, desk) in desks.iter().enumerate() {
        let (events, collisions) = before[index];
        let ratio = costs[index] / costs[0];
        table.row([
            show::count(sizes[index]),
            show::duration(costs[index]),
            show::number((desk.events() - events) as f64 / (desk.collisions - collisions) as f64),
            show::times(ratio),
        ]);
    }
    suite.table("scaling", &table)
}

fn beside_rapier(suite: &Suite) -> Result<()> {
    let start = Desk::settled(10_000, COVER)?.gas();
    let settings = [USUAL, LEAN, BARE];
    let (mut desk, mut rapiers) = (
        Desk::new(&start)?,
        settings.map(|settings| Rapier::new(&start, settings)),
    );
    let (span, mut simulated) = (suite.pick(2.0, 1.0), 0.0);
    let costs = suite.interleave(1 + rapiers.len(), |index| {
        simulated += if index == 0 { span } else { 0.0 };
        cpu_seconds(|| match index {
            0 => desk.run(span),
            _ => rapiers[index - 1].run(span),
        }) / span
    });

    let mut table = Table::new([
        "",
        "time per simulated second",
        "over hecs-desk",
        "energy drift",
        "escapes",
        "deepest overlap",
    ]);
    let names = ["hecs-desk"]
        .into_iter()
        .chain(settings.map(|settings| settings.name));
    let ends = [desk.gas()]
        .into_iter()
        .chain(rapiers.iter().map(Rapier::gas));
    for ((name, end), cost) in names.zip(ends).zip(&costs) {
        table.row([
            name.to_owned(),
            show::duration(*cost),
            show::times(cost / costs[0]),
            drift(&start, &end),
            show::count(end.escapes()),
            show::percent(end.deepest_overlap()),
        ]);
    }
    let rate = 2.0 * desk.collisions as f64 / start.discs.len() as f64 / simulated;
    table.note(format!(
        "Each disc was hit {} times a second. The last three columns are after {} simulated seconds; \
         an overlap is a share of the radius.",
        show::number(rate),
        show::number(simulated),
    ));
    suite.table("rapier", &table)
}

fn projectiles(suite: &Suite) -> Result<()> {
    let (yard, size, settings) = (Yard::new(), yard::SIZE, [USUAL, LEAN]);
    let mut desk = Desk {
        sim: yard.on_desk()?.0,
        size,
        collisions: 0,
    };
    let mut rapiers = settings.map(|settings| Rapier {
        world: yard.on_rapier(settings),
        size,
    });
    let (start, span) = (desk.gas(), suite.pick(4.0, 1.0));
    let costs = suite.interleave(1 + rapiers.len(), |index| {
        cpu_seconds(|| match index {
            0 => desk.run(span),
            _ => rapiers[index - 1].run(span),
        }) / span
    });

    let mut table = Table::new([
        "",
        "time per simulated second",
        "over hecs-desk",
        "energy drift",
    ]);
    let names = ["hecs-desk", USUAL.name, LEAN.name];
    let ends = [desk.gas(), rapiers[0].gas(), rapiers[1].gas()];
    for ((name, end), cost) in names.into_iter().zip(ends).zip(&costs) {
        table.row([
            name.to_owned(),
            show::duration(*cost),
            show::times(cost / costs[0]),
            show::percent(yard::energy(&end.discs) / yard::energy(&start.discs) - 1.0),
        ]);
    }
    let seconds = desk.sim.now().as_secs_f64();
    table.note(format!(
        "Each projectile hit something {} times a second. The drift is after {} simulated seconds.",
        show::number(desk.collisions as f64 / start.discs.len() as f64 / seconds),
        show::number(seconds),
    ));
    suite.table("projectiles", &table)
}

fn rays(suite: &Suite) -> Result<()> {
    let yard = Yard::new().without_projectiles();
    let ((sim, space), world) = (yard.on_desk()?, yard.on_rapier(LEAN));
    let mut table = Table::new([
        "length of a ray",
        "stopped",
        "hecs-desk",
        "rapier2d",
        "rapier2d over hecs-desk",
    ]);
    for length in [5.0, 50.0, 500.0] {
        let rays = yard.rays(suite.pick(200_000, 20_000), length);
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        let costs = suite.compare([
            &mut || cpu_seconds(|| ours = yard::cast_on_desk(&sim, space, &rays)),
            &mut || cpu_seconds(|| theirs = yard::cast_on_rapier(&world, &rays, length)),
        ]);
        // In single precision a ray that grazes a corner can go the other way.
        let differs = |(a, b): &(&Option<f64>, &Option<f64>)| {
            (a.unwrap_or(length) - b.unwrap_or(length)).abs() > 0.01
        };
        let differing = ours.iter().zip(&theirs).filter(differs).count();
        anyhow::ensure!(
            differing < rays.len() / 1000,
            "the two disagree on {differing} rays"
        );
        table.row([
            format!("{length} m"),
            show::percent(ours.iter().flatten().count() as f64 / rays.len() as f64),
            show::duration(costs[0] / rays.len() as f64),
            show::duration(costs[1] / rays.len() as f64),
            show::times(costs[1] / costs[0]),
        ]);
    }
    suite.table("rays", &table)
}

/// The speeds stay the same, so a denser gas has more hits.
fn density(suite: &Suite) -> Result<()> {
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
        let (mut desk, mut rapier) = (Desk::new(&start)?, Rapier::new(&start, LEAN));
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
            drift(&start, &rapier.gas()),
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

fn drift(start: &Gas, end: &Gas) -> String {
    show::percent(end.energy() / start.energy() - 1.0)
}
