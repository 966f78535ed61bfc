//! Binary format 2, beside format 1 and JSON.

use hecs_desk::save::{Format, Snapshot};
use peers::{Result, Suite, Table, cpu_seconds, show};

use crate::model::{Hold, Plan, schema};

/// What `to_bytes` did when format 1 was the one written. It read nothing back.
fn format_1(snapshot: &Snapshot<Hold>) -> Result<Vec<u8>> {
    let body = postcard::to_stdvec(snapshot)?;
    let (length, checksum) = (
        (body.len() as u64).to_le_bytes(),
        crc32fast::hash(&body).to_le_bytes(),
    );
    Ok([b"hecs-desk save\0", &length[..], &checksum, &body].concat())
}

pub fn run(suite: &Suite) -> Result<()> {
    let schema = schema();
    let mut table = Table::new([
        "entities",
        "format",
        "size",
        "save",
        "load",
        "size / format 1",
        "save + load / format 1",
    ]);
    for entities in suite.sizes(&[1_000, 100_000], &[10_000]) {
        let mut game = Plan::new(entities).spawn();
        // So that each event has a source, and their order numbers are mixed.
        for _ in 0..3 * entities {
            let fired = game
                .scheduler
                .step(&mut game.world)?
                .expect("it never ends");
            game.wake(fired.entity);
        }
        let mut save = |format: usize| {
            let snapshot = game.snapshot(&schema);
            match format {
                0 => format_1(&snapshot),
                1 => Ok(snapshot.to_bytes(Format::Binary)?),
                _ => Ok(snapshot.to_bytes(Format::Json)?),
            }
        };
        let files = [save(0)?, save(1)?, save(2)?];
        let load = |format: usize| schema.from_bytes(&files[format])?.restore();
        let times = suite.interleave(6, |index| match index % 2 {
            0 => cpu_seconds(|| save(index / 2).expect("it fits")),
            _ => cpu_seconds(|| load(index / 2).expect("it is sound")),
        });
        for (format, name) in ["binary 1", "binary 2", "JSON"].into_iter().enumerate() {
            let (size, save, load) = (
                files[format].len() as f64,
                times[2 * format],
                times[2 * format + 1],
            );
            table.row([
                show::count(entities),
                name.into(),
                show::bytes(size / entities as f64),
                show::duration(save / entities as f64),
                show::duration(load / entities as f64),
                show::times(size / files[0].len() as f64),
                show::times((save + load) / (times[0] + times[1])),
            ]);
        }
    }
    suite.table("formats", &table)
}
