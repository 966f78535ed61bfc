//! Runs every suite in `src/bin/`, one after another, and hands its own options on to each.

use std::{env, fs, path::Path, process::Command};

use anyhow::{Context, Result, ensure};

fn main() -> Result<()> {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut suites = Vec::new();
    for entry in fs::read_dir(package.join("src/bin"))? {
        suites.push(entry?.file_name().to_string_lossy().into_owned());
    }
    suites.sort();

    let mut failed = Vec::new();
    for suite in suites {
        let status = Command::new(env!("CARGO"))
            .args(["run", "--release", "--all-features", "--manifest-path"])
            .arg(package.join("Cargo.toml"))
            .args(["--bin", &suite, "--"])
            .args(env::args_os().skip(1))
            .status()
            .context("cannot start cargo")?;
        if !status.success() {
            failed.push(suite);
        }
    }
    ensure!(failed.is_empty(), "failed: {}", failed.join(", "));
    Ok(())
}
