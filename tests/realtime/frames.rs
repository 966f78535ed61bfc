//! The frame rate under load, at rest, and where there is no sleeping.

use std::time::Duration;

use hecs_desk::monitor::Monitor;
use hecs_desk::realtime::FrameRate;
use hecs_desk::{Span, Time};

use crate::rig::{Game, Rig, adaptive, assert_near, fixed, ms};

/// A world that takes `share` of the machine at speed 1, and frames that take 10 ms.
fn loaded(rate: FrameRate, share: f64) -> Rig {
    let mut rig = Rig::windowed(rate);
    rig.tick_every(Span::hz(10_000));
    rig.event_cost = Duration::from_secs_f64(share / 10_000.0);
    rig.draw_cost = ms(10);
    rig
}

#[test]
fn frames_get_exactly_the_time_that_the_world_leaves() {
    for share in [0.5, 0.7, 0.85] {
        let mut rig = loaded(adaptive(10, 60), share);
        rig.run(3.0);
        let log = rig.run(3.0);
        assert_near(log.frame_rate(), (1.0 - share) / 0.010, 0.1);
        assert_near(log.speed(), 1.0, 0.001);
        let status = rig.sim.runner().status();
        assert_eq!((status.overloaded, status.dropped), (false, Duration::ZERO));
        assert_near(status.frame_rate, log.frame_rate(), 0.5);
    }
}

#[test]
fn the_frame_rate_falls_and_recovers_without_oscillating() {
    let mut rig = loaded(adaptive(10, 60), 0.8);
    // A frame may hold one event more or less than the last.
    let grain = 2e-4;
    let falling: Vec<f64> = rig.run(3.0).gaps().collect();
    assert!(falling.windows(2).all(|gap| gap[1] > gap[0] - grain));
    assert_near(falling[falling.len() - 1], 0.050, 2.0 * grain);

    rig.event_cost /= 8;
    let rising: Vec<f64> = rig.run(1.0).gaps().collect();
    assert!(
        rising[3..]
            .iter()
            .all(|gap| (gap - 1.0 / 60.0).abs() < grain)
    );
}

#[test]
fn a_world_too_heavy_slows_down_skips_nothing_and_says_so() {
    let mut rig = loaded(adaptive(10, 60), 3.0);
    rig.run(2.0);
    let log = rig.run(3.0);
    // The world gets 90 ms in every 100, and needs three for each one simulated.
    assert_near(log.frame_rate(), 10.0, 0.2);
    assert_near(log.speed(), 0.3, 0.005);
    let tick = Span::hz(10_000);
    assert!((log.events.windows(2)).all(|pair| pair[1].1.time - pair[0].1.time == tick));

    let status = rig.sim.runner().status();
    assert!(status.overloaded && status.lag > ms(200) && status.dropped > ms(3000));
    let line = "overloaded: slowed to speed 0.30, 10 frames a second";
    assert_eq!(status.to_string(), line);

    rig.sim.sender(1).send(rig.player, Game::Key(1)).unwrap();
    let before_next_frame = rig.run(0.001).events;
    assert!(
        before_next_frame
            .iter()
            .any(|(_, fired)| fired.event == Game::Key(1))
    );

    rig.event_cost = Duration::ZERO;
    rig.run(1.0);
    assert_near(rig.run(1.0).frame_rate(), 60.0, 0.01);
    let status = rig.sim.runner().status();
    assert_eq!((status.overloaded, status.lag), (false, Duration::ZERO));
}

#[test]
fn a_fixed_rate_holds_and_the_speed_gives_way() {
    let mut rig = loaded(fixed(25), 1.5);
    rig.run(2.0);
    let log = rig.run(3.0);
    assert_near(log.frame_rate(), 25.0, 0.5);
    assert_near(log.speed(), 0.75 / 1.5, 0.01);
}

#[test]
fn a_short_spike_is_made_up() {
    let mut rig = loaded(fixed(25), 2.0);
    rig.run(0.2);
    assert!(rig.sim.runner().status().lag > ms(50));
    rig.event_cost = Duration::ZERO;
    let (wall, time) = *rig.run(1.0).frames.last().unwrap();
    assert_eq!(Duration::from(time - Time::ZERO), wall);
}

#[test]
fn slow_drawing_does_not_starve_the_world() {
    let mut rig = loaded(fixed(60), 0.2);
    rig.draw_cost = ms(100);
    rig.run(2.0);
    let log = rig.run(3.0);
    assert_near(log.speed(), 1.0, 0.001);
    assert_near(log.frame_rate(), 0.8 / 0.100, 0.05);
}

#[test]
fn pausing_an_overloaded_world_stops_it_at_once() {
    let mut rig = loaded(adaptive(10, 60), 3.0);
    rig.run(2.0);
    rig.sim.set_speed(0.0).unwrap();
    // The wall time before the pause is still owed.
    rig.run(0.001);
    rig.run(0.001);
    assert_eq!(rig.run(1.0).speed(), 0.0);
    assert!(!rig.sim.runner().status().overloaded);
}

#[test]
fn frames_come_even_while_one_instant_never_ends() {
    let mut rig = Rig::windowed(adaptive(10, 60));
    rig.event_cost = Duration::from_micros(50);
    rig.sim.send(rig.player, Game::Spin);
    let log = rig.run(2.0);
    assert!(log.gaps().all(|gap| gap < 0.12), "{:?}", log.frames);
    assert_eq!(rig.sim.now(), Time::ZERO);
    assert!(rig.sim.runner().status().overloaded);
}

#[test]
fn free_time_is_slept() {
    let mut rig = loaded(fixed(25), 0.25);
    rig.run(1.0);
    rig.sim.set_monitor(Monitor::new());
    rig.run(1.0);
    let monitor = rig.sim.monitor().unwrap();
    let frame = monitor.frames().next_back().unwrap();
    assert_eq!(
        [frame.simulate, frame.draw, frame.free],
        [10, 10, 20].map(ms)
    );
    assert_eq!(frame.events, 400);
}

#[test]
fn waiting_for_the_display_can_count_as_free() {
    let mut rig = Rig::windowed(fixed(50));
    rig.sim.set_monitor(Monitor::new());
    for _ in 0..3 {
        rig.step();
        rig.clock.advance(ms(2));
        rig.sim.runner_mut().finish_drawing();
        rig.clock.advance(ms(18));
    }
    rig.step();
    let frame = *rig.sim.monitor().unwrap().frames().next_back().unwrap();
    assert_eq!([frame.draw, frame.free], [2, 18].map(ms));
}

#[test]
fn an_hour_in_the_window_s_own_event_loop_is_not_dropped() {
    let mut rig = Rig::windowed(fixed(60));
    rig.sim.runner_mut().finish_drawing_and_idle();
    rig.clock.advance(Duration::from_secs(3600));
    assert_eq!(rig.step().time, Time::from_secs(3600));
    assert_eq!(rig.sim.runner().status().dropped, Duration::ZERO);
}

#[test]
fn a_still_scene_has_frames_only_after_events() {
    let mut rig = Rig::windowed(fixed(60).when_idle(0));
    rig.sim.set_monitor(Monitor::new());
    rig.tick_every(Span::from_secs(5));
    rig.sim.runner_mut().set_animating(false);
    let walls: Vec<_> = rig.run(15.0).frames.iter().map(|frame| frame.0).collect();
    // The first shows the scene as it came to rest.
    assert_eq!(walls, [ms(1000) / 60, ms(5_000), ms(10_000), ms(15_000)]);
    assert!(rig.sim.runner().needs_drawing());
    assert_eq!(rig.sim.monitor().unwrap().total().slow_share(), 0.0);

    rig.sim.runner_mut().request_frame();
    assert_near(rig.step().time.as_secs_f64(), 15.0 + 1.0 / 60.0, 1e-8);
}

#[test]
fn idle_frames_read_input_but_need_no_drawing() {
    let mut rig = Rig::windowed(adaptive(10, 60));
    rig.sim.runner_mut().set_animating(false);
    rig.step();
    assert_near(rig.run(2.0).frame_rate(), 10.0, 1e-6);
    assert!(!rig.sim.runner().needs_drawing());

    rig.sim.sender(1).send(rig.player, Game::Key(1)).unwrap();
    let sent = rig.clock.elapsed();
    assert!(rig.run(0.001).frames[0].0 - sent < ms(17));
    assert!(rig.sim.runner().needs_drawing());
}

#[test]
fn a_browser_gets_every_frame_back_and_draws_only_those_that_are_due() {
    for (rate, expected) in [(10, 100), (60, 600), (240, 600)] {
        let rig = Rig::on(|clock| move || clock.elapsed());
        let mut rig = rig.with_frames(fixed(rate));
        let mut drawn = 0;
        // 60 animation frames a second, on a clock that counts whole milliseconds.
        for frame in 1..=600 {
            rig.clock
                .advance(ms(frame * 1000 / 60) - rig.clock.elapsed());
            assert_eq!(rig.step().event, Game::Render);
            drawn += u32::from(rig.sim.runner().needs_drawing());
        }
        assert_eq!(drawn, expected, "at {rate} frames a second");
        assert_eq!(rig.sim.now(), Time::from_secs(10));
    }
}

#[test]
fn the_frame_rate_can_change_while_running() {
    let mut rig = Rig::windowed(fixed(60));
    rig.run(1.5);
    rig.sim.runner_mut().set_frame_rate(fixed(10));
    assert_eq!(rig.run(1.0).frames.len(), 10);
}

#[test]
fn a_world_event_is_refused_as_the_frame() {
    let mut rig = Rig::headless();
    let error = rig.sim.real_time(rig.player, Game::Tick, fixed(60));
    assert!(
        error
            .unwrap_err()
            .to_string()
            .contains("Tick must be a system event")
    );
}

#[test]
fn frame_rates_are_read_as_people_write_them_and_bad_ones_name_the_cause() {
    assert_eq!(" 15 - 144\r\n".parse(), Ok(adaptive(15, 144)));
    assert_eq!("Adaptive".parse(), Ok(adaptive(10, 60)));
    assert_eq!(adaptive(15, 144).to_string(), "15-144");
    for (text, cause) in [
        ("0", "0 is not from 1 to 10000"),
        ("10-20000", "20000 is not from"),
        ("60-30", "the floor, 60, is above"),
        ("-5", "not a whole number"),
        ("", "not a whole number"),
    ] {
        let error = text.parse::<FrameRate>().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
