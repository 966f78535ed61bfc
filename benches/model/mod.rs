//! The workloads, and the two contenders that every benchmark needs: this crate and a heap.
//!
//! `cargo bench` and the suites in `benches/peers` share these files. Times are plain ticks here,
//! so that no peer pays for a conversion. Handlers are always inlined, as if each had been written
//! out in its contender's own loop.

pub(crate) mod delays;
pub(crate) mod desk;
pub(crate) mod queue;
pub(crate) mod runner;
pub(crate) mod workload;
