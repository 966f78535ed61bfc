//! The harness that every benchmark suite shares: options, interleaved timing, tables and charts.
//!
//! A suite is a folder in `src/bin/`, and looks like this:
//!
//! ```no_run
//! use peers::{Axis, Chart, Result, Suite, Table, cpu_seconds, show};
//!
//! fn main() -> Result<()> {
//!     let suite = Suite::from_args("sorting", &["shuffled"])?;
//!     if suite.wants("shuffled") {
//!         let mut table = Table::new(["numbers", "stable over unstable"]);
//!         let mut points = Vec::new();
//!         for size in suite.sizes(&[1_000, 1_000_000], &[1_000]) {
//!             let numbers: Vec<u64> = (0..size).map(|n| n * 7_919 % size).collect();
//!             let [unstable, stable] = suite.compare([
//!                 &mut || cpu_seconds(|| numbers.clone().sort_unstable()),
//!                 &mut || cpu_seconds(|| numbers.clone().sort()),
//!             ]);
//!             table.row([show::count(size), show::times(stable / unstable)]);
//!             points.push((size as f64, unstable));
//!         }
//!         suite.table("ratios", &table)?;
//!         let (x, y) = (Axis::log("numbers"), Axis::log("time").show(show::duration));
//!         suite.chart("time", &Chart::new("Sorting", x, y).line("unstable", points))?;
//!     }
//!     Ok(())
//! }
//! ```
//!
//! With `--write`, the chart becomes `docs/images/sorting-time.svg`, and the table replaces what
//! stands between `<!-- sorting:ratios -->` and `<!-- /sorting:ratios -->` in `benches/README.md`.

#![warn(missing_docs)]

mod axis;
mod chart;
mod manual;
mod map;
pub mod show;
mod suite;
mod table;
mod timing;

pub use anyhow::Result;
pub use axis::Axis;
pub use chart::{Chart, Picture};
pub use map::Map;
pub use suite::Suite;
pub use table::Table;
pub use timing::{cpu_seconds, median};
