//! A run without a window, as fast as it goes. Its frames still fire, and draw nothing.

use std::time::Duration;

use anyhow::{Result, bail};
use hecs_desk::Span;

use crate::cli::{Options, Usage};
use crate::console::{Console, Tone};
use crate::platform;
use crate::scene::{Model, Shell, View};
use crate::session::{Session, Summary};

pub(crate) fn run<V: View>(options: &Options) -> Result<Summary> {
    let mut session = Session::<V::Model>::start(options)?;
    let (start, end) = (session.scheduler.now(), session.tape.end);
    let progress = platform::progress(V::Model::NAME)?;

    let mut last_frame = platform::now();
    schedule_frame(&mut session, Duration::ZERO)?;
    while let Some(fired) = session.step()? {
        let is_console = fired.entity == session.console;
        if session.handle(fired)? {
            platform::sleep(Duration::from_millis(options.slow_draw));
            let now = platform::now();
            schedule_frame(&mut session, now.saturating_sub(last_frame))?;
            last_frame = now;
            progress((session.scheduler.now() - start).ratio(end - start));
        } else if is_console && options.replay.is_none() {
            refuse_failed_command(&session)?;
        }
    }
    drop(progress);
    session.finish(&V::default(), options)
}

/// The next frame is as far off as the last one took, within the frame rate's floor and ceiling.
fn schedule_frame<M: Model>(session: &mut Session<M>, last_took: Duration) -> Result<()> {
    let rate = session.pace.frame_rate;
    let period = Span::from(last_took).clamp(Span::hz(rate.ceiling()), Span::hz(rate.floor()));
    session
        .scheduler
        .on(&mut session.world, session.screen)?
        .set_after(period, Shell::Render);
    Ok(())
}

/// Nobody reads the console here, so a command that fails ends the run.
fn refuse_failed_command<M: Model>(session: &Session<M>) -> Result<()> {
    let console = session.world.get::<&Console>(session.console)?;
    if let Some((_, cause)) = console.output.iter().find(|line| line.0 == Tone::Error) {
        bail!(Usage(format!("--at: {cause}")));
    }
    Ok(())
}
