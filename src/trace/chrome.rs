//! Export in the Trace Event Format of Chrome, which Perfetto opens.

use std::{
    collections::HashMap,
    io::{self, BufWriter, Write},
};

use hecs::Entity;
use serde_json::{Value, json};

use super::{Cause, Trace};
use crate::{Event, TICKS_PER_SECOND, Time};

/// Events take no time, but a slice needs a length to be seen and to hold an arrow.
const LONGEST_SLICE_NANOS: u64 = 1_000_000;
struct Slice {
    track: usize,
    start: u64,
    length: u64,
}

fn nanos(time: Time) -> u64 {
    (u128::from(time.ticks()) * 1_000_000_000 / u128::from(TICKS_PER_SECOND)) as u64
}

fn micros(nanos: u64) -> f64 {
    nanos as f64 / 1e3
}

impl<E: Event> Trace<E> {
    /// Writes the trace as JSON for Perfetto or `chrome://tracing`, buffering as it goes.
    ///
    /// Each entity has a track, which `name` labels, and an arrow leads from each cause to its
    /// effect. An event is drawn up to a millisecond long. Those of one instant are set four
    /// nanoseconds apart, and more once a run is some days old. The exact time is among each one's
    /// arguments.
    ///
    /// # Errors
    ///
    /// Those of the writer.
    pub fn write_chrome(
        &self,
        writer: impl Write,
        mut name: impl FnMut(Entity) -> String,
    ) -> io::Result<()> {
        let mut out = BufWriter::new(writer);
        let process =
            json!({"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "world"}});
        write!(
            out,
            "{{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n{process}"
        )?;
        let mut emit = |record: Value| write!(out, ",\n{record}");

        let margin = self.margin();
        let (mut entities, slices) = self.lay_out(2 * margin);
        let mut tracks: HashMap<Entity, usize> = entities.iter().copied().zip(1..).collect();
        for member in self.iter().flat_map(|entry| self.visits(entry)) {
            tracks.entry(member).or_insert_with(|| {
                entities.push(member);
                entities.len()
            });
        }
        for (track, entity) in (1..).zip(entities) {
            let args = json!({"name": name(entity)});
            emit(json!({"ph": "M", "name": "thread_name", "pid": 1, "tid": track, "args": args}))?;
        }
        let first = self.iter().next().map_or(0, |entry| entry.number);
        for (entry, slice) in self.iter().zip(&slices) {
            let cause = self.cause(entry.ticket);
            let args = json!({
                "number": entry.number,
                "time": entry.time.to_string(),
                "ticks": entry.time.ticks(),
                "entity": format!("{:?}", entry.entity),
                "source": entry.source.map_or("none".into(), |source| format!("{source:?}")),
                "cause": match cause {
                    Cause::Event(cause) => cause.to_string(),
                    Cause::Outside => "outside".into(),
                    Cause::Unknown => "before the trace".into(),
                },
            });
            emit(json!({
                "ph": "X", "cat": "event", "name": format!("{:?}", entry.kind), "args": args,
                "pid": 1, "tid": slice.track, "ts": micros(slice.start), "dur": micros(slice.length),
            }))?;
            for member in self.visits(entry) {
                emit(json!({
                    "ph": "i", "s": "t", "cat": "visit", "name": format!("{:?}", entry.kind),
                    "pid": 1, "tid": tracks[&member], "ts": micros(slice.start),
                }))?;
            }
            if let Cause::Event(cause) = cause {
                // Each end of an arrow binds to the slice that encloses it.
                for (phase, end) in [
                    ("s", &slices[(cause.number - first) as usize]),
                    ("f", slice),
                ] {
                    emit(json!({
                        "ph": phase, "cat": "cause", "name": "cause", "id": entry.number, "bp": "e",
                        "pid": 1, "tid": end.track, "ts": micros(end.start + margin),
                    }))?;
                }
            }
        }
        out.write_all(b"\n]}\n")?;
        out.flush()
    }

    /// The nanoseconds between an arrow's end and the edges of its slice. Viewers read times as
    /// doubles, which have 53 bits, so it grows with the age of the run to stay above their rounding.
    fn margin(&self) -> u64 {
        let latest = self.iter().next_back().map_or(0, |entry| nanos(entry.time));
        (latest >> 48).max(2)
    }

    /// The entities in the order of their tracks, and a slice for each entry. None overlap.
    fn lay_out(&self, shortest: u64) -> (Vec<Entity>, Vec<Slice>) {
        let (mut entities, mut slices) = (Vec::new(), Vec::<Slice>::new());
        let mut latest = HashMap::new();
        for (index, entry) in self.iter().enumerate() {
            let earliest = slices.last().map_or(0, |last| last.start + shortest);
            let start = nanos(entry.time).max(earliest);
            let track = match latest.insert(entry.entity, index) {
                Some(previous) => {
                    let previous = &mut slices[previous];
                    previous.length = previous.length.min(start - previous.start);
                    previous.track
                }
                None => {
                    entities.push(entry.entity);
                    entities.len()
                }
            };
            let length = LONGEST_SLICE_NANOS;
            slices.push(Slice {
                track,
                start,
                length,
            });
        }
        (entities, slices)
    }
}
