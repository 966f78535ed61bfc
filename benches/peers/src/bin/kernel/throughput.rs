//! Time per event, for each workload, size and contender.

use anyhow::{Context, Result};
use peers::{Axis, Chart, Suite, Table, show};

use crate::{
    contenders::Who,
    model::workload::Workload,
    race::{Times, race},
};

pub(crate) fn hold(suite: &Suite) -> Result<()> {
    let rows = Who::chosen(suite)?;
    let sizes = [100, 10_000, 100_000, 1_000_000, 10_000_000];
    let by_size = series(suite, &rows, &sizes, |size| Workload::hold(size, 1.0))?;
    suite.table("hold", &table("entities", &rows, &by_size))?;
    if by_size.len() > 1 {
        suite.chart("hold", &chart(&rows, &by_size))?;
    }
    Ok(())
}

pub(crate) fn messages(suite: &Suite) -> Result<()> {
    let mut rows = Who::chosen(suite)?;
    // A timer component holds one deadline, and the others would show nothing new.
    rows.retain(|who| {
        !matches!(
            who,
            Who::Polling | Who::Desque | Who::Nexosim | Who::Handler
        )
    });
    let by_size = series(suite, &rows, &[100, 10_000, 100_000], Workload::mail)?;
    suite.table("messages", &table("messages", &rows, &by_size))
}

fn series(
    suite: &Suite,
    rows: &[Who],
    sizes: &[u64],
    workload: fn(u32) -> Workload,
) -> Result<Vec<(u64, Times)>> {
    let at_size = |size: u64| {
        let mut field = rows.to_vec();
        // These two sit out the largest worlds, to save memory and time.
        field.retain(|who| size <= 1_000_000 || !matches!(who, Who::Desque | Who::Nexosim));
        let times = race(suite, &field, &workload(crate::entities(size)?));
        Ok((
            size,
            times.with_context(|| format!("at {}", show::count(size)))?,
        ))
    };
    let sizes = suite.sizes(sizes, &sizes[..2]);
    sizes.into_iter().map(at_size).collect()
}

fn table(counted: &str, rows: &[Who], by_size: &[(u64, Times)]) -> Table {
    let headings = by_size.iter().map(|(size, _)| show::count(*size));
    let mut table = Table::new([counted.to_owned()].into_iter().chain(headings));
    for &who in rows {
        let cells = by_size.iter().map(|(_, times)| times.cell(who));
        table.row([who.name().to_owned()].into_iter().chain(cells));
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
            _ => chart.line(who.name(), points),
        }
    })
}
