//! The share of entities due in each frame above which polling is faster.

use anyhow::{Context, Result};
use hecs_desk::Span;
use peers::{Axis, Chart, Suite, Table, show};

use crate::{
    contenders::{FRAME, Who},
    model::workload::Workload,
    race::race,
};

const SHARES: [f64; 7] = [0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 1.0];

pub(crate) fn run(suite: &Suite) -> Result<()> {
    let headings = SHARES.map(show::percent);
    let headings = headings.iter().map(String::as_str);
    let mut table = Table::new(["entities"].into_iter().chain(headings).chain(["level at"]));
    let x = Axis::log("entities due in each frame").show(show::percent);
    let y = Axis::log("time of polling ÷ time of hecs-desk").show(show::times);
    let mut chart = Chart::new("Above the dashed line, events beat polling", x, y);

    for size in suite.sizes(&[10_000, 100_000, 1_000_000], &[10_000]) {
        let mut ratios = Vec::new();
        for share in SHARES {
            let mean = Span::from_ticks(FRAME).as_secs_f64() / share;
            let hold = Workload::hold(crate::entities(size)?, mean);
            let times = race(suite, &[Who::Desk, Who::Polling], &hold)?;
            ratios.push((share, times.ratio(Who::Polling).context("both have run")?));
        }
        let level = level_at(&ratios).map_or("–".to_owned(), show::percent);
        let cells = ratios.iter().map(|&(_, ratio)| show::times(ratio));
        table.row([show::count(size)].into_iter().chain(cells).chain([level]));
        chart = chart.line(&format!("{} entities", show::count(size)), ratios);
    }
    suite.table("polling", &table)?;
    suite.chart("polling", &chart.guide("level", SHARES.map(|x| (x, 1.0))))
}

/// Where the ratio first falls through 1, along a straight line on logarithmic axes.
fn level_at(ratios: &[(f64, f64)]) -> Option<f64> {
    let mut pairs = ratios.iter().zip(&ratios[1..]);
    let (&(low, above), &(high, below)) = pairs.find(|(a, b)| a.1 >= 1.0 && b.1 < 1.0)?;
    Some(low * (high / low).powf(above.ln() / (above / below).ln()))
}

#[cfg(test)]
mod tests {
    use super::level_at;

    #[test]
    fn an_inverse_ratio_is_level_where_arithmetic_says() {
        let ratios = [0.001, 0.01, 0.1].map(|share| (share, 0.02 / share));
        assert!((level_at(&ratios).unwrap() - 0.02).abs() < 1e-12);
        assert_eq!(level_at(&ratios[..2]), None);
    }
}
