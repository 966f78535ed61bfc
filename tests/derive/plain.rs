//! Kinds, priorities and system events.

use std::collections::HashSet;
use std::fmt::Debug;

use hecs_desk::hecs::World;
use hecs_desk::{Event, Scheduler, Span};

const URGENT: i8 = 100;

#[derive(Clone, Debug, PartialEq, Event)]
enum Game {
    Tick,
    #[event(priority = 5)]
    Hit {
        damage: u32,
    },
    #[event(priority = -128)]
    Say(String, f32),
    #[event(priority = URGENT + 1)]
    Alarm,
    #[event(system)]
    Render,
}

fn traits<E: Event>(event: E) -> (E::Kind, i8, bool) {
    (event.kind(), event.priority(), event.is_system())
}

#[test]
fn each_variant_has_its_kind_priority_and_class() {
    assert_eq!(traits(Game::Tick), (GameKind::Tick, 0, false));
    assert_eq!(traits(Game::Hit { damage: 1 }), (GameKind::Hit, 5, false));
    let say = Game::Say("hello".into(), f32::NAN);
    assert_eq!(traits(say), (GameKind::Say, -128, false));
    assert_eq!(traits(Game::Alarm), (GameKind::Alarm, 101, false));
    assert_eq!(traits(Game::Render), (GameKind::Render, 0, true));
}

#[test]
fn a_kind_is_a_small_key_that_prints_its_name() {
    let kinds = HashSet::from([GameKind::Hit, GameKind::Tick, GameKind::Hit]);
    assert_eq!(kinds.len(), 2);
    assert_eq!(format!("{:?}", GameKind::Hit), "Hit");
    assert_eq!(size_of::<GameKind>(), 1);
}

#[test]
fn an_event_stands_for_its_kind_whatever_its_fields() {
    let (mut world, mut scheduler) = (World::new(), Scheduler::<Game>::new());
    let mut timers = scheduler.spawn(&mut world, ());
    timers.set_after(Span::from_secs(1), Game::Hit { damage: 1 });
    timers.set_after(Span::from_secs(2), Game::Hit { damage: 2 });
    assert!(timers.scheduled().contains(GameKind::Hit));
    assert_eq!(timers.cancel(Game::Hit { damage: 3 }), 1);
}

#[test]
fn options_on_the_enum_are_defaults() {
    #[derive(Clone, Event)]
    #[event(priority = 3)]
    enum Combat {
        Swing,
        #[event(priority = 0)]
        Rest,
        #[event(system)]
        Flash,
    }
    assert_eq!(traits(Combat::Swing), (CombatKind::Swing, 3, false));
    assert_eq!(traits(Combat::Rest), (CombatKind::Rest, 0, false));
    assert_eq!(traits(Combat::Flash), (CombatKind::Flash, 0, true));

    #[derive(Clone, Event)]
    #[event(system, kind = Panel)]
    enum Screen {
        Draw,
        #[event(system = false, priority = 2)]
        Click,
    }
    assert_eq!(traits(Screen::Draw), (Panel::Draw, 0, true));
    assert_eq!(traits(Screen::Click), (Panel::Click, 2, false));
}

#[test]
fn a_struct_has_one_kind() {
    #[derive(Clone, Event)]
    #[event(system)]
    struct Frame;
    #[derive(Clone, Debug, PartialEq, Event)]
    #[event(priority = -1)]
    struct Heal(u32);
    #[derive(Clone, Debug, PartialEq, Event)]
    struct Move {
        x: f32,
    }
    assert_eq!(traits(Frame), (FrameKind, 0, true));
    assert_eq!(traits(Heal(1)), (HealKind, -1, false));
    assert_eq!(MoveKind::from(Move { x: 1.0 }), MoveKind);
}

#[test]
fn generic_events_share_one_kind_and_need_no_bounds_for_it() {
    #[derive(Clone, Debug, PartialEq, Event)]
    enum Mail<T = u8, const N: usize = 2>
    where
        T: Debug,
    {
        Letter(T),
        Parcel([T; N]),
    }
    assert_eq!(Mail::<&str>::Letter("hi").kind(), MailKind::Letter);
    assert_eq!(MailKind::from(Mail::Parcel([1.5; 3])), MailKind::Parcel);
}

#[test]
fn discriminants_raw_names_and_cfg_are_no_obstacle() {
    #[derive(Clone, Event)]
    #[allow(non_camel_case_types)]
    #[repr(u8)]
    enum Odd {
        r#type = 7,
        Kind = 9,
        #[cfg(false)]
        Absent,
    }
    let names = [Odd::r#type, Odd::Kind].map(|event| match event.kind() {
        OddKind::r#type => "type",
        OddKind::Kind => "kind",
    });
    assert_eq!(names, ["type", "kind"]);
}

#[test]
fn it_works_inside_a_macro() {
    macro_rules! events {
        ($name:ident: $($variant:ident = $priority:expr),*) => {
            #[derive(Clone, Event)]
            enum $name { $(#[event(priority = $priority)] $variant),* }
        };
    }
    events!(Made: Low = -3, High = 1 + 2);
    assert_eq!(traits(Made::Low), (MadeKind::Low, -3, false));
    assert_eq!(traits(Made::High), (MadeKind::High, 3, false));
}
