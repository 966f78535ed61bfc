use rand::SeedableRng;
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use crate::Span;
use crate::queueing::{Error, Times};

/// The seed of a run, from which every stream is derived by name.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Seed {
    pub(crate) model: u64,
    pub(crate) replication: u32,
}

impl Seed {
    /// The stream that these names lead to: a part, a purpose and perhaps a class.
    pub(crate) fn rng(self, names: &[&str]) -> Pcg32 {
        // FNV-1a, because the standard hashers may change between releases and platforms. The byte
        // 0xff, which is never part of UTF-8, ends each name.
        let names = names.iter().flat_map(|name| name.bytes().chain([0xff]));
        let bytes = self
            .model
            .to_le_bytes()
            .into_iter()
            .chain(self.replication.to_le_bytes());
        let hash = bytes
            .chain(names)
            .fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| {
                (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
            });
        Pcg32::seed_from_u64(hash)
    }

    /// A stream of `times` for the part `name`. `what` is its purpose, as errors word it.
    pub(crate) fn stream(
        self,
        name: &str,
        what: &str,
        class: &str,
        times: Times,
    ) -> Result<Stream, Error> {
        times
            .check(what)
            .map_err(|cause| Error::invalid(name, cause))?;
        Ok(Stream {
            times,
            rng: self.rng(&[name, what, class]),
            cursor: 0,
        })
    }
}

// These seed the streams as well as wording the errors, so a change alters every run's draws.
pub(crate) const GAP: &str = "the time between arrivals";
pub(crate) const SERVICE: &str = "the service time";
pub(crate) const PATIENCE: &str = "the patience";
pub(crate) const UPTIME: &str = "the time between breakdowns";
pub(crate) const REPAIR: &str = "the repair time";

/// Times, with the generator that draws them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Stream {
    pub(crate) times: Times,
    pub(crate) rng: Pcg32,
    pub(crate) cursor: u32,
}

impl Stream {
    /// The next time. A bad draw counts as zero, so that the event in hand can be completed, and
    /// leaves its error in `fault`.
    #[inline]
    pub(crate) fn draw(&mut self, name: &str, what: &str, fault: &mut Option<Error>) -> Span {
        self.times
            .draw(&mut self.rng, &mut self.cursor)
            .unwrap_or_else(|value| {
                fault.get_or_insert_with(|| bad_draw(name, what, value));
                Span::ZERO
            })
    }

    /// Takes the times of `other` and keeps its own generator, so that no draw is repeated.
    pub(crate) fn retime(&mut self, other: Self) {
        (self.times, self.cursor) = (other.times, 0);
    }
}

#[cold]
fn bad_draw(name: &str, what: &str, value: f64) -> Error {
    let sign = if value.is_nan() {
        ""
    } else {
        ", which is negative"
    };
    Error::invalid(name, format!("{what} was drawn as {value}{sign}"))
}
