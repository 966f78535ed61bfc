//! A run without a window, as fast as it goes. Its frames still fire, and draw nothing.

use std::time::Duration;

use anyhow::{Result, bail};
use hecs_desk::Span;

use crate::cli::{Options, Usage};
use crate::console::Tone;
use crate::platform::{self, DASHES};
use crate::scene::Shell;
use crate::session::{Session, Summary, Turn};
use crate::stage::Call;

pub(crate) fn run(mut session: Session, options: &Options) -> Result<Summary> {
    let (start, end) = (session.stage.now(), session.end);
    let mut progress = platform::progress(session.scene.name);

    let mut last_frame = platform::now();
    schedule_frame(&mut session, Duration::ZERO)?;
    loop {
        match session.advance()? {
            Turn::Frame => {
                session.frames += 1;
                platform::sleep(Duration::from_millis(options.slow_draw));
                let now = platform::now();
                schedule_frame(&mut session, now.saturating_sub(last_frame))?;
                last_frame = now;
                progress((session.stage.now() - start).ratio(end - start));
            }
            Turn::Console if options.replay.is_none() => refuse_failed_command(&session)?,
            Turn::Console => {}
            Turn::End => break,
        }
    }
    drop(progress);
    session.finish(options)
}

/// The next frame is as far off as the last one took, within the frame rate's floor and ceiling.
fn schedule_frame(session: &mut Session, last_took: Duration) -> Result<()> {
    let rate = session.frame_rate;
    let period = Span::from(last_took).clamp(Span::hz(rate.ceiling()), Span::hz(rate.floor()));
    let due = session.stage.now() + period;
    let timer = Call::SetTimer(session.screen, due, Shell::Render);
    session.stage.call(timer)
}

/// Nobody reads the console here, so a command that fails ends the run.
fn refuse_failed_command(session: &Session) -> Result<()> {
    let mut output = session.console.output.iter();
    if let Some((_, cause)) = output.find(|line| line.0 == Tone::Error) {
        bail!(Usage(format!("{DASHES}at: {cause}")));
    }
    Ok(())
}
