use hecs_desk::hecs::Entity;
use hecs_desk::{Span, Time};

use super::history::History;
use super::probe::Mark;
use super::rows::Rows;
use crate::scene::{Loop, Setup};
use crate::scenes::SCENES;
use crate::stage::{Call, Cue, Origin, Request, Stage};

/// The scene `load` with 40 balls under one loop, and those balls. Its trace holds `capacity` events.
fn balls_under(main_loop: Loop, capacity: usize) -> (Box<dyn Stage>, Vec<Entity>) {
    let scene = SCENES.iter().find(|scene| scene.name == "load").unwrap();
    let (objects, seed) = (40, 1);
    let mut stage = (scene.open)(Origin::New(Setup { objects, seed })).unwrap();
    for call in [Call::Record, Call::Trace(capacity), Call::Monitor] {
        stage.call(call).unwrap();
    }
    stage.send(Request::SwitchLoop(main_loop)).unwrap();
    let entities = stage.world().iter().map(|entity| entity.entity());
    let balls = entities.filter(|&entity| stage.label(entity).starts_with("ball"));
    let balls = balls.collect();
    (stage, balls)
}

fn run_to(stage: &mut dyn Stage, time: Time) {
    while !matches!(stage.run_until(time).unwrap(), Cue::Limit) {}
}

fn times<'a>(marks: impl IntoIterator<Item = &'a Mark>) -> Vec<Time> {
    marks.into_iter().map(|mark| mark.time).collect()
}

#[test]
fn a_member_s_row_has_a_tick_for_each_visit_that_was_announced_though_the_trace_is_short() {
    // Room for one beat's visits at least, and for far fewer than a run's.
    let (mut stage, balls) = balls_under(Loop::Cohorts, 40);
    let (mut history, mut expected) = (History::default(), vec![Vec::new(); balls.len()]);
    run_to(&mut *stage, Time::ZERO);
    for beat in 1..60 {
        let now = Time::ZERO + Span::hz(60) * beat;
        for (&ball, expected) in balls.iter().zip(&mut expected) {
            let next = times(&stage.next_visits(ball));
            assert!(matches!(next[..], [time] if time >= now), "{next:?}");
            expected.extend(next.into_iter().filter(|&time| time == now));
        }
        run_to(&mut *stage, now);
        history.follow(&*stage, &balls);
    }
    assert!(expected.concat().len() > 4 * 40);
    for (row, expected) in history.follow(&*stage, &balls).iter().zip(&expected) {
        assert_eq!((&times(&row.marks), row.known_from), (expected, Time::ZERO));
    }

    // A row that comes on screen now says how little is known of it.
    let mut late = History::default();
    for (row, expected) in late.follow(&*stage, &balls).iter().zip(&expected) {
        assert!(row.known_from > Time::from_millis(500));
        let known = expected.iter().filter(|&&time| time > row.known_from);
        assert!(times(&row.marks).iter().eq(known));
    }
}

#[test]
fn rows_forget_what_a_seek_has_undone() {
    for main_loop in [Loop::Discrete, Loop::Cohorts] {
        let (mut stage, balls) = balls_under(main_loop, 10_000);
        let mut history = History::default();
        let mut ticks = |stage: &dyn Stage| -> Vec<Vec<Time>> {
            let rows = history.follow(stage, &balls).iter();
            rows.map(|row| times(&row.marks)).collect()
        };
        let early = Time::from_millis(400);
        run_to(&mut *stage, early);
        let before = ticks(&*stage);
        run_to(&mut *stage, Time::from_millis(900));
        assert_ne!(ticks(&*stage), before);
        stage.call(Call::Pause).unwrap();
        stage.call(Call::Seek(early)).unwrap();
        run_to(&mut *stage, Time::NEVER);
        assert_eq!(ticks(&*stage), before);
    }
}

#[test]
fn visited_members_get_rows_and_a_measured_rate() {
    let (mut stage, balls) = balls_under(Loop::Cohorts, 10_000);
    run_to(&mut *stage, Time::from_millis(900));
    let mut rows = Rows::default();
    rows.refresh(&*stage, Time::ZERO);
    let rate = |ball: Entity| stage.sampling_rate(ball).unwrap_or(0.0);
    let fast: Vec<_> = balls.iter().filter(|&&ball| rate(ball) > 10.0).collect();
    assert!(!fast.is_empty());
    assert!(fast.iter().all(|ball| rows.entities.contains(ball)));
    assert!(balls.iter().all(|&ball| rate(ball) < 60.001));
}
