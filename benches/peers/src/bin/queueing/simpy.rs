//! Runs `simpy_models.py` in a virtual environment under `target/`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

const REQUIREMENT: &str = "simpy==4.1.2";

pub struct SimPy {
    python: PathBuf,
}

pub struct Run {
    pub cpu_seconds: f64,
    pub stay: f64,
    pub versions: String,
}

impl SimPy {
    /// Installs SimPy from PyPI, unless an earlier run has.
    pub fn install() -> Result<Self> {
        let home = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/simpy");
        let python = home.join(if cfg!(windows) {
            "Scripts/python"
        } else {
            "bin/python"
        });
        if output(Command::new(&python).args(["-c", "import simpy"])).is_err() {
            output(Command::new("python3").args(["-m", "venv"]).arg(&home))?;
            output(Command::new(&python).args(["-m", "pip", "install", REQUIREMENT]))?;
        }
        Ok(Self { python })
    }

    pub fn run(&self, model: &str, clients: u64) -> Result<Run> {
        let script = include_str!("simpy_models.py");
        let text =
            output(Command::new(&self.python).args(["-c", script, model, &clients.to_string()]))?;
        let [seconds, stay, simpy, python] = text.split_whitespace().collect::<Vec<_>>()[..] else {
            bail!("simpy_models.py printed {text:?}");
        };
        Ok(Run {
            cpu_seconds: seconds.parse()?,
            stay: stay.parse()?,
            versions: format!("SimPy {simpy} on Python {python}"),
        })
    }
}

fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command
        .output()
        .with_context(|| format!("cannot run {program}"))?;
    ensure!(
        output.status.success(),
        "{program} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}
