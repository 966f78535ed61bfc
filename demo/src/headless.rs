//! A run without a window, as fast as it goes. Its frames still fire, and draw nothing.

use std::time::Duration;

use anyhow::Result;
use hecs_desk::Span;

use crate::cli::Options;
use crate::platform;
use crate::run::Run;
use crate::scene::{Report, Shell};

pub(crate) fn run(options: &Options) -> Result<Report> {
    let mut run = Run::start(options)?;
    let mut progress = platform::progress(run.scene.name);
    let (start, mut last_frame) = (run.sim.state().now, platform::now());
    let (mut due, mut took) = (start, Span::ZERO);
    loop {
        // The next frame is as far off as the last one took, within the frame rate's floor and ceiling.
        let rate = run.frame_rate;
        due += took.clamp(Span::hz(rate.ceiling()), Span::hz(rate.floor()));
        run.sim.set_timer(run.screen, Some(due), Shell::Render)?;
        if !run.next_frame()? {
            break;
        }
        run.frames += 1;
        platform::sleep(Duration::from_millis(options.slow_draw));
        let previous = std::mem::replace(&mut last_frame, platform::now());
        took = last_frame.saturating_sub(previous).into();
        progress((due - start).ratio(run.end - start));
    }
    drop(progress);
    run.finish(options)
}
