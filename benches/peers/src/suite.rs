use std::{fs, num::NonZero, process};

use anyhow::{Context, Result, ensure};
use pico_args::Arguments;

use crate::chart::{Picture, to_svg};
use crate::{Table, manual, median};

const OPTIONS: &str = "\
  --quick           small sizes and few repeats, to see that it runs
  --sizes N,N       these sizes in place of the usual ones
  --only NAME,NAME  these contenders alone, where a suite has many
  --repeats N       samples for each median (5; 3 with --quick)
  --write           refresh the tables in benches/README.md and the charts in docs/images/";

/// One run of a suite: its options, its timing and its output.
#[derive(Debug)]
pub struct Suite {
    name: &'static str,
    parts: Vec<String>,
    sizes: Option<Vec<u64>>,
    only: Option<Vec<String>>,
    repeats: usize,
    quick: bool,
    write: bool,
}

impl Suite {
    /// Reads the command line, on which any of `parts` may be named to run those alone.
    pub fn from_args(name: &'static str, parts: &[&str]) -> Result<Self> {
        let known = parts.join(", ");
        let usage = format!("usage: {name} [PART]... [OPTION]...\n\nparts: {known}\n\n{OPTIONS}");
        let mut args = Arguments::from_env();
        if args.contains(["-h", "--help"]) {
            println!("{usage}");
            process::exit(0);
        }
        let quick = args.contains("--quick");
        let repeats: Option<NonZero<usize>> = args
            .opt_value_from_str("--repeats")
            .context("--repeats takes a number from 1 up")?;
        let suite = Self {
            name,
            quick,
            repeats: repeats.map_or(if quick { 3 } else { 5 }, NonZero::get),
            write: args.contains("--write"),
            sizes: args
                .opt_value_from_fn("--sizes", |list| {
                    let size = |word: &str| word.replace('_', "").parse().map(NonZero::<u64>::get);
                    list.split(',').map(size).collect()
                })
                .context("--sizes takes numbers from 1 up, as in 100,10_000")?,
            only: args
                .opt_value_from_str::<_, String>("--only")?
                .map(|list| list.split(',').map(str::to_owned).collect()),
            parts: (args.finish().iter())
                .map(|word| word.to_string_lossy().into_owned())
                .collect(),
        };
        for part in &suite.parts {
            let is_known = parts.contains(&part.as_str());
            ensure!(is_known, "`{part}` is no part or option\n\n{usage}");
        }
        if cfg!(debug_assertions) {
            eprintln!("warning: without --release these figures mean nothing");
        }
        println!("# {name}\n");
        Ok(suite)
    }

    /// Whether to run this part: it was named, or none was.
    pub fn wants(&self, part: &str) -> bool {
        self.parts.is_empty() || self.parts.iter().any(|named| named == part)
    }

    /// The contenders that `--only` named.
    pub fn only(&self) -> Option<&[String]> {
        self.only.as_deref()
    }

    /// `full`, or `quick` under `--quick`.
    pub fn pick<T>(&self, full: T, quick: T) -> T {
        if self.quick { quick } else { full }
    }

    /// What `--sizes` gave; otherwise as [`Suite::pick`].
    pub fn sizes(&self, full: &[u64], quick: &[u64]) -> Vec<u64> {
        let usual = self.pick(full, quick);
        self.sizes.as_deref().unwrap_or(usual).to_vec()
    }

    /// How many samples go into a median.
    pub fn repeats(&self) -> usize {
        self.repeats
    }

    /// The median of what each contender returns, which is usually from [`crate::cpu_seconds`].
    pub fn compare<const N: usize>(&self, contenders: [&mut dyn FnMut() -> f64; N]) -> [f64; N] {
        let medians = self.interleave(N, |index| contenders[index]());
        std::array::from_fn(|index| medians[index])
    }

    /// As [`Suite::compare`], for contenders numbered from 0.
    ///
    /// They take turns, so that a slow spell of the machine falls on all of them.
    pub fn interleave(&self, contenders: usize, mut sample: impl FnMut(usize) -> f64) -> Vec<f64> {
        let mut samples = vec![Vec::new(); contenders];
        for _ in 0..self.repeats {
            for (index, samples) in samples.iter_mut().enumerate() {
                samples.push(sample(index));
            }
        }
        samples.into_iter().map(median).collect()
    }

    /// Prints a table that has rows. With `--write` it also goes between `<!-- SUITE:NAME -->`
    /// and `<!-- /SUITE:NAME -->` in the pages that have them.
    pub fn table(&self, name: &str, table: &Table) -> Result<()> {
        if table.is_empty() {
            return Ok(());
        }
        println!("## {name}\n\n{table}");
        let marker = format!("{}:{name}", self.name);
        if self.write && !manual::refresh(&marker, &table.to_string())? {
            eprintln!("warning: no page has `<!-- {marker} -->`");
        }
        Ok(())
    }

    /// Draws `SUITE-NAME.svg`: in `docs/images/` with `--write`, otherwise in `target/charts/`.
    pub fn chart(&self, name: &str, chart: &impl Picture) -> Result<()> {
        let folder = manual::root().join(if self.write {
            "docs/images"
        } else {
            "target/charts"
        });
        let path = folder.join(format!("{}-{name}.svg", self.name));
        let svg = to_svg(chart)?;
        fs::create_dir_all(&folder)
            .and_then(|()| fs::write(&path, svg))
            .with_context(|| format!("cannot write {}", path.display()))?;
        eprintln!("drew {}\n", path.display());
        Ok(())
    }
}
