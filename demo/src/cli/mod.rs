//! The command line, or in a browser the page's address.

mod address;

use std::fmt;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{ArgAction, CommandFactory, FromArgMatches, Parser};
use hecs_desk::Time;
use hecs_desk::realtime::FrameRate;

use crate::console::Command;
use crate::platform::{self, DASHES};
use crate::scene::Loop;

/// The most that a time on the command line may be: about three years.
const MAX_SECONDS: f64 = 1e8;

/// Scenes that show hecs-desk at work: objects are visited only when their events fall due.
#[derive(Clone, Debug, Parser)]
#[command(name = "hecs-desk-demo", version, allow_negative_numbers = true)]
pub(crate) struct Options {
    /// The scene to run [default: balls, or the scene of the file to load or replay]
    #[arg(ignore_case = true)]
    pub(crate) scene: Option<String>,
    /// How many objects; each scene has its own default and limits
    #[arg(long, value_name = "N")]
    pub(crate) objects: Option<u64>,
    /// The seed of every random draw [default: 1]
    #[arg(long, value_name = "N")]
    pub(crate) seed: Option<u64>,
    /// Frames a second. A range gives up frames under load; `adaptive` is 10-60 [default: adaptive; 60 if headless]
    #[arg(long, value_name = "N|adaptive")]
    pub(crate) fps: Option<FrameRate>,
    /// End the run at this simulated time [default: never in a window; each scene has one for --headless]
    #[arg(long, value_name = "S", value_parser = seconds)]
    pub(crate) seconds: Option<Time>,
    /// Open no window and run as fast as possible
    #[arg(long)]
    pub(crate) headless: bool,
    /// Print the summary of the run as one JSON object
    #[arg(long)]
    pub(crate) json: bool,
    /// Save the last frame as a PNG
    #[arg(long, value_name = "FILE", conflicts_with = "headless")]
    pub(crate) screenshot: Option<PathBuf>,
    /// Which loop runs the scene, if it has a choice
    #[arg(
        long = "loop",
        value_name = "LOOP",
        ignore_case = true,
        conflicts_with = "replay"
    )]
    pub(crate) main_loop: Option<Loop>,
    /// Run a console command at a simulated time, as in --at 5 "spawn 100"; may be repeated
    #[arg(long, num_args = 2, value_names = ["S", "COMMAND"], action = ArgAction::Append, conflicts_with = "replay")]
    at: Vec<String>,
    /// Make every frame take this many milliseconds longer, as on a slow machine
    #[arg(long, value_name = "MS", default_value = "0", value_parser = clap::value_parser!(u64).range(..=1_000))]
    pub(crate) slow_draw: u64,

    /// Save the world at the end of the run
    #[arg(long, value_name = "FILE", help_heading = "Saving")]
    pub(crate) save: Option<PathBuf>,
    /// Go on from a saved world; --seconds is still the time at which the run ends
    #[arg(
        long,
        value_name = "FILE",
        help_heading = "Saving",
        conflicts_with = "replay"
    )]
    pub(crate) load: Option<PathBuf>,
    /// Write the start of the run and all input to it
    #[arg(long, value_name = "FILE", help_heading = "Saving")]
    pub(crate) record: Option<PathBuf>,
    /// Play a recording again; without --seconds, a headless run ends where the recording does
    #[arg(long, value_name = "FILE", help_heading = "Saving")]
    pub(crate) replay: Option<PathBuf>,
    /// Write the last 50,000 events and their causes, as a Chrome trace that Perfetto opens
    #[arg(long, value_name = "FILE", help_heading = "Saving")]
    pub(crate) trace: Option<PathBuf>,

    /// Tells which parts of a page's address were passed over.
    #[arg(skip)]
    pub(crate) note: Option<String>,
}

impl Options {
    /// The options, or the exit status once help or a fault has been printed. Each scene is given by
    /// its name and its caption.
    pub(crate) fn read(scenes: &[(&'static str, &'static str)]) -> Result<Self, u8> {
        let command = Self::command_for(scenes);
        let parsed = match platform::address_parameters() {
            Some(parameters) => address::parse(command, &parameters),
            None => {
                Ok(Self::from_arg_matches(&command.get_matches()).unwrap_or_else(|it| it.exit()))
            }
        };
        let options = parsed.map_err(|refusal| {
            let status = refusal.exit_code() as u8;
            _ = platform::print(address::explain(refusal));
            status
        })?;
        let inputs = [("--load", &options.load), ("--replay", &options.replay)];
        let input = inputs.iter().find(|input| input.1.is_some());
        let output = options.outputs().next().map(|output| output.0);
        if platform::IS_BROWSER
            && let Some(flag) = input.map(|input| input.0).or(output)
        {
            let flag = flag.trim_start_matches('-');
            platform::warn(format_args!("error: {flag}: a browser has no files"));
            return Err(2);
        }
        Ok(options)
    }

    fn command_for(scenes: &[(&'static str, &'static str)]) -> clap::Command {
        let names = (scenes.iter()).map(|&(name, caption)| PossibleValue::new(name).help(caption));
        Self::command().mut_arg("scene", |it| {
            it.value_parser(PossibleValuesParser::new(names))
        })
    }

    /// The save or the recording that the world comes from.
    pub(crate) fn start_file(&self) -> Option<&Path> {
        self.replay.as_deref().or(self.load.as_deref())
    }

    /// Whether a window has anything to print or write when it ends.
    pub(crate) fn has_results(&self) -> bool {
        self.json || self.seconds.is_some() || self.outputs().next().is_some()
    }

    /// Refuses at the start what would otherwise fail at the end of a long run.
    pub(crate) fn check_outputs(&self) -> Result<(), Usage> {
        for (index, (flag, path)) in self.outputs().enumerate() {
            let folder = path.parent().filter(|folder| folder != &Path::new(""));
            let cause = if path.is_dir() {
                "that is a folder".to_owned()
            } else if let Some(folder) = folder.filter(|folder| !folder.is_dir()) {
                format!("there is no folder {}", folder.display())
            } else if let Some((other, _)) =
                self.outputs().take(index).find(|other| other.1 == path)
            {
                format!("{other} writes the same file")
            } else if flag != "--save" && self.load.as_ref() == Some(path) {
                "that would overwrite the save to load".to_owned()
            } else if flag != "--record" && self.replay.as_ref() == Some(path) {
                "that would overwrite the recording to replay".to_owned()
            } else {
                continue;
            };
            return Err(Usage(format!("{flag} {}: {cause}", path.display())));
        }
        Ok(())
    }

    /// The lines given with `--at`, each with its time.
    pub(crate) fn script(&self) -> Result<Vec<(Time, String)>, Usage> {
        let check = |time: &str, line: &str| {
            line.parse::<Command>().map_err(|cause| cause.to_string())?;
            Ok((seconds(time)?, line.to_owned()))
        };
        let pairs = self.at.as_chunks().0.iter();
        pairs
            .map(|[time, line]| {
                check(time, line)
                    .map_err(|cause: String| Usage(format!("{DASHES}at {time} {line:?}: {cause}")))
            })
            .collect()
    }

    /// The files that the end of the run writes, each with its flag.
    fn outputs(&self) -> impl Iterator<Item = (&'static str, &PathBuf)> {
        let all = [
            ("--save", &self.save),
            ("--record", &self.record),
            ("--trace", &self.trace),
            ("--screenshot", &self.screenshot),
        ];
        all.into_iter()
            .filter_map(|(flag, path)| Some((flag, path.as_ref()?)))
    }

    /// The options for starting a scene from time zero, without the file or the script of this run.
    pub(crate) fn fresh(&self, scene: &str, is_same_scene: bool) -> Self {
        Self {
            scene: Some(scene.to_owned()),
            objects: self.objects.filter(|_| is_same_scene),
            main_loop: self.main_loop.filter(|_| is_same_scene),
            load: None,
            replay: None,
            at: Vec::new(),
            ..self.clone()
        }
    }
}

/// A fault in the arguments that shows only once the scene is known. The exit status is 2.
#[derive(Debug)]
pub(crate) struct Usage(pub(crate) String);

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

fn seconds(text: &str) -> Result<Time, String> {
    match text.parse() {
        Ok(seconds @ 0.0..=MAX_SECONDS) => Ok(Time::from_secs_f64(seconds)),
        _ => Err(format!(
            "a time is a number of seconds from 0 to {MAX_SECONDS}"
        )),
    }
}
