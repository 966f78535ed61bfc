//! Time per event, for each workload, size and contender.

use anyhow::{Context, Result};
use peers::{Axis, Chart, Suite, Table, show};

use crate::{
    contenders::Who,
    model::{
        delays::Delays,
        workload::{Churn, Hold, Mail, Periodic, Sleepers, Staggered, Timeouts, Workload},
    },
    race::{Times, race},
};

/// The parts that run one workload at several sizes.
pub(crate) const PARTS: [&str; 10] = [
    "hold", "three", "varied", "uniform", "skewed", "periodic", "timeouts", "churn", "instant",
    "messages",
];

pub(crate) fn run(suite: &Suite, part: &str) -> Result<()> {
    match part {
        "hold" => series(suite, part, |n| Hold::new(n, Delays::exponential(1.0))),
        "three" => series(suite, part, Staggered::<false>),
        "varied" => series(suite, part, Staggered::<true>),
        "uniform" => series(suite, part, |n| Hold::new(n, Delays::uniform())),
        "skewed" => series(suite, part, |n| Hold::new(n, Delays::skewed())),
        "periodic" => series(suite, part, Periodic),
        "timeouts" => series(suite, part, Timeouts::new),
        "churn" => series(suite, part, Churn::new),
        "instant" => series(suite, part, Hold::together),
        "messages" => series(suite, part, Mail::new),
        _ => unreachable!("`{part}` is not in PARTS"),
    }
}

fn sizes(suite: &Suite, part: &str) -> Vec<u64> {
    let all: &[u64] = match part {
        "hold" => &[100, 10_000, 100_000, 1_000_000, 10_000_000],
        "three" | "varied" => &[1_000, 10_000, 100_000, 1_000_000],
        "messages" => &[100, 10_000, 100_000],
        _ => &[100, 10_000, 100_000, 1_000_000],
    };
    suite.sizes(all, &all[..2])
}

/// A contender has a row only where it shows something.
fn has_row(who: Who, part: &str) -> bool {
    match who {
        Who::TwoLookUps | Who::NexosimModels | Who::Nexosim | Who::Desque | Who::Handler => {
            part == "hold"
        }
        Who::OrderedRadix => part == "instant",
        // A timer component holds one deadline.
        Who::Polling => !matches!(part, "three" | "varied" | "messages"),
        _ => true,
    }
}

/// Why a contender sits out, if it does.
fn excuse(who: Who, size: u64) -> Option<&'static str> {
    let most = match who {
        Who::NexosimModels => 100_000,
        Who::TwoLookUps | Who::Desque | Who::Nexosim => 1_000_000,
        _ => return None,
    };
    (size > most).then_some("A dash saves memory and time.")
}

fn series<W: Workload>(suite: &Suite, part: &str, workload: impl Fn(u32) -> W) -> Result<()> {
    let mut rows = Who::chosen(suite)?;
    rows.retain(|&who| has_row(who, part));
    let sizes = sizes(suite, part);
    let counted = if part == "messages" { part } else { "entities" };
    let headings = sizes.iter().map(|&size| show::count(size));
    let mut table = Table::new([counted.to_owned()].into_iter().chain(headings));

    let mut by_size = Vec::new();
    for size in sizes {
        let mut field = rows.clone();
        field.retain(|&who| {
            let excuse = excuse(who, size);
            excuse.inspect(|why| table.note(why)).is_none()
        });
        let [times] = race(suite, &field, [workload(crate::entities(size)?)])
            .with_context(|| format!("in `{part}` at {}", show::count(size)))?;
        by_size.push((size, times));
    }

    for &who in &rows {
        let cells = by_size.iter().map(|(_, times)| times.cell(who));
        table.row([who.name().to_owned()].into_iter().chain(cells));
    }
    suite.table(part, &table)?;
    if part == "hold" && by_size.len() > 1 {
        suite.chart(part, &chart(&rows, &by_size))?;
        suite.table("headline", &headline(&by_size))?;
    }
    Ok(())
}

/// The README's figures.
fn headline(by_size: &[(u64, Times)]) -> Table {
    let sizes = by_size.iter().map(|(size, _)| show::count(*size));
    let mut table = Table::new(["Entities".to_owned()].into_iter().chain(sizes));
    let ratios = by_size.iter().map(|(_, times)| times.ratio(Who::Heap));
    if let Some(cells) = ratios
        .map(|it| it.map(show::times))
        .collect::<Option<Vec<_>>>()
    {
        table.row(
            ["Times as fast as the heap".to_owned()]
                .into_iter()
                .chain(cells),
        );
    }
    table
}

fn chart(rows: &[Who], by_size: &[(u64, Times)]) -> Chart {
    let x = Axis::log("entities, each with one event pending");
    let y = Axis::log("time per event").show(show::duration);
    let empty = Chart::new("The hold model: lower is faster", x, y);
    rows.iter().fold(empty, |chart, &who| {
        let points = (by_size.iter()).filter_map(|(n, times)| Some((*n as f64, times.of(who)?)));
        match who {
            Who::Handler => chart.guide(who.name(), points),
            Who::NexosimModels | Who::TwoLookUps => chart,
            _ => chart.line(who.name(), points),
        }
    })
}

pub(crate) fn sleepers(suite: &Suite) -> Result<()> {
    let count = suite.sizes(&[1_000_000], &[10_000]).into_iter().max();
    let count = crate::entities(count.context("no size")?)?;
    let busy = Hold::new(1_000, Delays::exponential(1.0));
    let among = |pending, mixed| {
        busy.clone().among(Sleepers {
            count,
            pending,
            mixed,
        })
    };
    let workloads = [
        busy.clone(),
        among(false, false),
        among(true, false),
        among(true, true),
    ];
    let mut rows = Who::chosen(suite)?;
    rows.retain(|&who| has_row(who, "sleepers"));
    let times = race(suite, &rows, workloads).context("in `sleepers`")?;

    let mut table = Table::new([
        &format!("{} sleepers", show::count(count.into())),
        "none",
        "without events",
        "an event each",
        "an event each, mixed in",
    ]);
    for who in rows {
        let cells = times.iter().map(|times| times.cell(who));
        table.row([who.name().to_owned()].into_iter().chain(cells));
    }
    suite.table("sleepers", &table)
}
