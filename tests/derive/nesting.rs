//! Events that carry a module's events.

use hecs_desk::hecs::World;
use hecs_desk::{Event, Has, Scheduler, Span, Timers};

mod doors {
    #[derive(Clone, Debug, PartialEq, hecs_desk::Event)]
    pub(super) enum DoorEvent {
        Open,
        #[event(priority = 4)]
        Lock(u32),
        #[event(system)]
        Creak,
    }
}
use doors::{DoorEvent, DoorEventKind};

/// By hand, and its own kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Weather {
    Rain,
    Sun,
}

impl Event for Weather {
    type Kind = Self;

    fn kind(&self) -> Self {
        *self
    }
}

/// By hand, with another type as its kind.
#[derive(Clone, Debug, PartialEq)]
struct Key(char);

impl Event for Key {
    type Kind = char;

    fn kind(&self) -> char {
        self.0
    }
}

#[derive(Clone, Debug, PartialEq, Event)]
#[event(priority = 9)]
enum Level {
    Start,
    #[event(nested)]
    Door(DoorEvent),
    #[event(nested)]
    Weather {
        weather: Weather,
    },
    #[event(nested)]
    Key(Key),
}

/// Checks all that `Has` promises, and returns the outer event.
fn carried<M: Event, E: Has<M>>(inner: M) -> E {
    let outer = E::from(inner.clone());
    assert_eq!(outer.kind(), inner.kind().into());
    assert_eq!(outer.priority(), inner.priority());
    assert_eq!(outer.is_system(), inner.is_system());
    outer
}

#[test]
fn a_nested_event_keeps_its_kind_priority_and_class_despite_the_defaults() {
    for door in [DoorEvent::Open, DoorEvent::Lock(1), DoorEvent::Creak] {
        assert_eq!(carried::<_, Level>(door.clone()), Level::Door(door));
    }
    let kind = Level::Door(DoorEvent::Lock(1)).kind();
    assert_eq!(kind, LevelKind::Door(DoorEventKind::Lock));
    assert_eq!(Level::Start.priority(), 9);
}

#[test]
fn events_written_by_hand_can_be_nested() {
    for weather in [Weather::Rain, Weather::Sun] {
        assert_eq!(carried::<_, Level>(weather), Level::Weather { weather });
    }
    assert_eq!(carried::<_, Level>(Key('w')).kind(), LevelKind::Key('w'));
}

#[test]
fn a_module_replaces_and_cancels_only_its_own_kind() {
    fn operate<E: Has<DoorEvent>>(mut timers: Timers<'_, E>) -> usize {
        timers.set_after(Span::from_secs(1), DoorEvent::Lock(1));
        timers.set_after(Span::from_secs(2), DoorEvent::Lock(2));
        timers.set_after(Span::from_secs(3), DoorEvent::Open);
        timers.cancel(DoorEventKind::Open)
    }
    let (mut world, mut scheduler) = (World::new(), Scheduler::<Level>::new());
    assert_eq!(operate(scheduler.spawn(&mut world, ())), 1);
    let mut step = || scheduler.step(&mut world).unwrap().map(|fired| fired.event);
    assert_eq!([step(), step()], [Some(DoorEvent::Lock(2).into()), None]);
}

#[test]
fn nesting_goes_to_any_depth() {
    #[derive(Clone, Event)]
    enum Game {
        #[event(nested)]
        Level(Level),
    }
    let game: Game = carried(Level::Door(DoorEvent::Lock(1)));
    assert_eq!(format!("{:?}", game.kind()), "Level(Door(Lock))");
    assert_eq!(game.priority(), 4);
}

#[test]
fn generic_events_nest_and_are_nested() {
    #[derive(Clone, Debug, PartialEq, Event)]
    struct Mail<T>(T);

    #[derive(Clone, Debug, PartialEq, Event)]
    enum Office<T> {
        #[event(nested, kind = MailKind)]
        Mail(Mail<T>),
        #[event(nested)]
        Door(DoorEvent),
    }

    #[derive(Clone, Debug, PartialEq, Event)]
    enum Town {
        #[event(nested)]
        Office(Office<u8>),
    }

    let office: Office<u8> = carried(Mail(7));
    assert_eq!(office.kind(), OfficeKind::Mail(MailKind));
    assert_eq!(carried::<_, Town>(office.clone()), Town::Office(office));
    let door: Office<()> = carried(DoorEvent::Open);
    assert_eq!(door, Office::Door(DoorEvent::Open));
}

/// The overlap check treats another crate's associated types differently from this one's.
#[test]
fn an_event_of_another_crate_can_be_nested_beside_others() {
    use hecs_desk::contact::{ContactEvent, ContactEventKind};

    #[derive(Clone, Event)]
    enum Game {
        #[event(nested)]
        Contact(ContactEvent),
        #[event(nested)]
        Door(DoorEvent),
    }
    fn kind<E: Has<ContactEvent>>() -> E::Kind {
        ContactEventKind::Next.into()
    }
    assert_eq!(kind::<Game>(), GameKind::Contact(ContactEventKind::Next));
}
