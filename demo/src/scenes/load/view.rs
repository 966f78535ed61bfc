use hecs_desk::hecs::EntityRef;
use hecs_desk::motion::Motion;
use hecs_desk::{Span, Time};

use super::model::{Ball, FIRST_COUNT, Load, LoadEvent, Ramp, SPREAD};
use super::plots::{self, Series};
use super::readings::{Readings, Verdict};
use super::wind::SIZE;
use crate::egui::{Key, Ui, UiBuilder, vec2};
use crate::paint::{Bounds, Painter, palette};
use crate::scene::{Frame, Input, Loop, Marker, Report, View};
use crate::theme;

/// The share of the picture, from the top, that the balls have. The plots have the rest.
const FIELD_SHARE: f64 = 0.34;

/// The start of a stage pays for spawning and switching.
const SETTLING: Span = Span::from_millis(100);

/// The picture of `Load`.
#[derive(Debug, Default)]
pub struct LoadView {
    /// In the order of [`Loop::ALL`].
    readings: [Readings; 3],
    /// The times shown by the last two frames, latest first.
    shown: [Time; 2],
    /// The speed at the last frame.
    speed: f64,
    /// Where the balls end on the screen.
    field_bottom: f32,
}

impl LoadView {
    fn series(&self, main_loop: Loop) -> Series<'_> {
        let (name, colour) = match main_loop {
            Loop::Continuous => ("Frame loop", palette::PURPLE),
            Loop::Discrete => ("Events", palette::YELLOW),
            Loop::Cohorts => ("Cohorts", palette::CYAN),
        };
        Series {
            name,
            colour,
            readings: &self.readings[main_loop as usize],
        }
    }

    fn loops(&self) -> [Series<'_>; 3] {
        [Loop::Continuous, Loop::Discrete, Loop::Cohorts].map(|it| self.series(it))
    }

    /// Takes in the cost of the previous frame, if all of it lay well inside this stage, at speed 1.
    pub(super) fn measure(&mut self, frame: &Frame<'_, Load>, ramp: &Ramp) {
        let [end, start] = self.shown;
        self.shown = [frame.now, end];
        let speeds = [
            std::mem::replace(&mut self.speed, frame.speed()),
            frame.speed(),
        ];
        if frame.now < end && frame.now < Time::from_secs(1) {
            self.readings = Default::default();
        }
        let settled = ramp.since.is_some_and(|since| start > since + SETTLING);
        let last = frame.sim.monitor().and_then(|it| it.frames().next_back());
        if let Some(&cost) =
            last.filter(|_| settled && start < end && end < frame.now && speeds == [1.0; 2])
        {
            let readings = &mut self.readings[ramp.main_loop as usize];
            readings.add(ramp.balls.len() as u32, cost, end - start);
        }
    }

    /// Whether the running loop has been behind for most of a stage, and is still in the ramp.
    fn is_beaten(&self, frame: &Frame<'_, Load>, ramp: &Ramp) -> bool {
        let (course, count) = (frame.model.course(frame.world), ramp.balls.len() as u32);
        (ramp.since).is_some_and(|since| frame.now > since + course.stage(count) * 3 / 4)
            && self.readings[ramp.main_loop as usize].is_beaten_at(count)
            && course.loops.contains(&ramp.main_loop)
    }

    fn status(&self, frame: &Frame<'_, Load>, ramp: &Ramp) -> String {
        let is_unmeasured = |readings: &Readings| readings.verdict() == Verdict::Unmeasured;
        match ramp.since {
            Some(_) if frame.speed() != 1.0 => "Measuring needs speed 1.".into(),
            Some(_) => format!(
                "Measuring {} balls: {}",
                plots::balls(ramp.balls.len() as f64),
                self.series(ramp.main_loop).name
            ),
            None if self.readings.iter().all(is_unmeasured) => {
                "Nothing was measured: that needs a run at speed 1.".into()
            }
            None => "Finished.".into(),
        }
    }
}

impl View for LoadView {
    type Model = Load;

    const KEYS: &'static [(&'static str, &'static str)] = &[("R", "measure again")];

    fn bounds(&self, _: &Frame<'_, Load>) -> Bounds {
        Bounds::new([0.0, SIZE[1] - SIZE[1] / (FIELD_SHARE - 0.03)], SIZE)
    }

    fn draw(&mut self, frame: &Frame<'_, Load>, painter: &mut Painter) {
        let Some(ramp) = frame.get::<Ramp>(frame.model.ramp) else {
            return;
        };
        self.measure(frame, &ramp);
        let mut query = frame.world.query::<(&Ball, &Motion<2>)>();
        let balls = query.view();
        for &entity in ramp.balls.iter().take(FIRST_COUNT as usize) {
            if let Some((ball, motion)) = balls.get(entity) {
                let colour = palette::heat(1.0 + ball.lightness.log(SPREAD) as f32);
                // A fading tail shows the wind even in a still picture.
                let tail: u8 = if ball.lightness > 0.15 { 4 } else { 0 };
                for back in 1..=tail {
                    let at =
                        motion.position_at(frame.now - Span::from_millis(40) * u64::from(back));
                    painter.disc(
                        at,
                        0.03,
                        colour.gamma_multiply(0.6 - 0.11 * f32::from(back)),
                    );
                }
                painter.disc(
                    motion.position_at(frame.now),
                    0.035,
                    frame.tint(entity, colour),
                );
            }
        }
        self.field_bottom = painter.to_screen([0.0; 2]).y;
        painter.outline(Bounds::new([0.0; 2], SIZE), 1.0, palette::FAINT);
    }

    fn marker(&self, frame: &Frame<'_, Load>, entity: EntityRef<'_>) -> Option<Marker> {
        let (ball, motion) = (entity.get::<&Ball>()?, entity.get::<&Motion<2>>()?);
        ball.shown.then(|| Marker::moving(&motion, frame.now, 0.06))
    }

    fn name(entity: EntityRef<'_>) -> &'static str {
        match (entity.has::<Ball>(), entity.has::<Ramp>()) {
            (true, _) => "ball",
            (_, true) => "ramp",
            _ => "cohort",
        }
    }

    fn panel(&mut self, frame: &Frame<'_, Load>, ui: &mut Ui) {
        let Some(ramp) = frame.get::<Ramp>(frame.model.ramp) else {
            return;
        };
        ui.label(self.status(frame, &ramp));
        let loops = self.loops();
        let balls = |count: u32| plots::balls(count.into());
        for (index, series) in loops.iter().enumerate() {
            let verdict = match (series.readings.verdict(), loops[0].readings.verdict()) {
                (Verdict::Unmeasured, _) => "not measured".into(),
                (Verdict::Holds(count), _) => format!("still keeps up with {} balls", balls(count)),
                (Verdict::Behind(count), _) => format!("behind with {} balls", balls(count)),
                (Verdict::Limit(count), Verdict::Limit(frame_loop)) if index > 0 => {
                    let ratio = f64::from(count) / f64::from(frame_loop);
                    format!("25 a second up to {} balls, {ratio:.1}×", balls(count))
                }
                (Verdict::Limit(count), _) => format!("25 a second up to {} balls", balls(count)),
            };
            ui.colored_label(series.colour, format!("{}: {verdict}", series.name));
        }
        ui.label(theme::note(
            "Between two visits no ball moves farther than the fastest does in 1/60 s. The frame loop visits them all that often; the others let slow balls wait. The first 2,000 are drawn.",
        ));
        if ui.button("Measure again").clicked() {
            frame.restart();
        }
    }

    fn hud(&mut self, frame: &Frame<'_, Load>, ui: &mut Ui) {
        let Some(ramp) = frame.get::<Ramp>(frame.model.ramp) else {
            return;
        };
        if !frame.sim.is_replaying() && self.is_beaten(frame, &ramp) {
            frame.send(frame.model.ramp, LoadEvent::Retire(ramp.main_loop));
        }
        let (_, area) = ui
            .max_rect()
            .split_top_bottom_at_fraction(FIELD_SHARE as f32 + 0.02);
        // Only a zoom or a pan brings the balls behind the plots, and to cover them is slow in software.
        if self.field_bottom > area.top() {
            ui.painter().rect_filled(area, 0.0, palette::BACKGROUND);
        }
        let range = [ramp.most.min(FIRST_COUNT), ramp.most].map(|count| f64::from(count).log2());
        let inner = UiBuilder::new().max_rect(area.shrink2(vec2(10.0, 6.0)));
        plots::show(&mut ui.new_child(inner), &self.loops(), range);
    }

    fn input(&mut self, frame: &Frame<'_, Load>, input: Input) {
        if input == Input::Pressed(Key::R) {
            frame.restart();
        }
    }

    fn report(&self, report: &mut Report) {
        let fields = ["frame_loop_limit", "events_limit", "cohorts_limit"];
        for (field, series) in fields.into_iter().zip(self.loops()) {
            if let Verdict::Limit(balls) = series.readings.verdict() {
                report.add(field, balls);
            }
        }
    }
}
