//! A display of its own to run the demo on, and ways to read the picture that it leaves.

use std::io::Write;
use std::ops::Range;
use std::process::Command;
use std::sync::Mutex;

use image::RgbImage;
use serde_json::Value;
use tempfile::{TempDir, tempdir};

/// `frame` returns once the demo has drawn a frame after the input so far, which a quick save shows.
/// It presses again only after a wait, or a slow machine would have a pile of saves to work off.
const HELPERS: &str = r#"
    show() { "$DEMO" "$@" --json --screenshot shot.png; }
    frame() {
        rm -f *.quicksave
        until [ -e *.quicksave ]; do
            xdotool key ctrl+s
            for _ in $(seq 30); do [ -e *.quicksave ] || sleep 0.1; done
        done
    }
    click() { xdotool mousemove "$1" "$2" click 1; frame; }
    keys() { xdotool key "$@"; frame; }"#;
const DEMO: &str = env!("CARGO_BIN_EXE_hecs-desk-demo");

pub(crate) type Area = (Range<u32>, Range<u32>);

/// A screen of 1280 by 800 points, and a folder for the demo's files.
pub(crate) struct Desktop {
    folder: TempDir,
    pub(crate) pixel_ratio: f32,
}

impl Desktop {
    /// `None` if a tool is missing.
    pub(crate) fn new() -> Option<Self> {
        for tool in ["xvfb-run", "xdotool", "xrdb"] {
            if Command::new(tool).arg("--help").output().is_err() {
                // Written directly, since the test harness hides what `eprintln!` prints.
                let mut unhidden = std::io::stderr();
                writeln!(unhidden, "SKIPPED: the window test needs {tool}").unwrap();
                return None;
            }
        }
        let (folder, pixel_ratio) = (tempdir().unwrap(), 1.0);
        Some(Self {
            folder,
            pixel_ratio,
        })
    }

    /// The summary of a run without a window.
    pub(crate) fn headless(&self, arguments: &str) -> Value {
        let script = format!(r#""$DEMO" {arguments} --headless --json"#);
        self.summary(Command::new("sh").args(["-c", &script]))
    }

    /// Runs a shell script in which `show` starts the demo. Returns the summary and the last frame.
    pub(crate) fn run(&self, script: &str) -> (Value, RgbImage) {
        // Two servers that start together may pick one display number.
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let _turn = ONE_AT_A_TIME.lock();
        let [width, height, dpi] = [1280.0, 800.0, 96.0].map(|it| it * self.pixel_ratio);
        let screen = format!("-screen 0 {width}x{height}x24 -noreset");
        let script = format!("{HELPERS}\necho 'Xft.dpi: {dpi}' | xrdb -nocpp\n{script}");
        let mut command = Command::new("xvfb-run");
        command.args(["-a", "-s", &screen, "timeout", "120", "sh", "-c", &script]);
        let summary = self.summary(&mut command);
        let picture = image::open(self.folder.path().join("shot.png")).unwrap();
        (summary, picture.into_rgb8())
    }

    /// Starts the demo, gives it the input of `script` and quits.
    pub(crate) fn play(&self, arguments: &str, script: &str) -> (Value, RgbImage) {
        self.run(&format!(
            "show {arguments} &
            xdotool mousemove 4 4; frame
            {script}
            xdotool key ctrl+q; wait $!"
        ))
    }

    fn summary(&self, command: &mut Command) -> Value {
        command.env("DEMO", DEMO).current_dir(&self.folder);
        let output = command.output().unwrap();
        let text = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        assert!(output.status.success(), "{}: {text:?}", output.status);
        serde_json::from_str(text[0].lines().last().unwrap()).unwrap()
    }
}

pub(crate) fn count(picture: &RgbImage, (across, down): Area, test: fn([u8; 3]) -> bool) -> usize {
    let pixels = down.flat_map(|y| across.clone().map(move |x| picture.get_pixel(x, y).0));
    pixels.filter(|&pixel| test(pixel)).count()
}

/// The tints of sampling rates and the marks of the timeline are vivid, and nothing else there is.
pub(crate) fn is_vivid(pixel: [u8; 3]) -> bool {
    pixel.iter().max().unwrap() - pixel.iter().min().unwrap() > 70
}

pub(crate) fn is_ball_at_rest(pixel: [u8; 3]) -> bool {
    pixel == [72, 84, 108]
}
