//! Fields that are part of the kind.

use hecs_desk::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Item {
    Ore,
    Gear,
}

#[derive(Clone, Debug, PartialEq, Event)]
enum Game {
    Tick,
    Need(#[event(key)] u8),
    #[event(priority = 2)]
    Order {
        #[event(key)]
        item: Item,
        note: String,
    },
    Trade(#[event(key)] Item, f32, #[event(key)] Entity),
    #[event(nested)]
    Slot(Slot),
}

#[derive(Clone, Debug, PartialEq, Event)]
struct Slot {
    charge: f32,
    #[event(key)]
    index: u8,
}

#[test]
fn timers_with_different_keys_are_replaced_and_cancelled_apart() -> Result<(), Error> {
    let mut sim = Sim::<Game>::new();
    let mut colonist = sim.spawn(());
    // More than an entity keeps in its slots.
    for need in 0..20 {
        colonist.set_after(Span::from_secs(1 + u64::from(need)), Game::Need(need));
    }
    colonist.set_after(Span::from_secs(30), Game::Need(0));
    for need in 2..19 {
        assert_eq!(colonist.cancel(GameKind::Need(need)), 1);
    }
    let mut fired = Vec::new();
    while let Some(it) = sim.step()? {
        fired.push((it.time, it.event));
    }
    let expected = [(2, 1), (20, 19), (30, 0)];
    let expected = expected.map(|(second, need)| (Time::from_secs(second), Game::Need(need)));
    assert_eq!(fired, expected);
    Ok(())
}

#[test]
fn a_kind_holds_the_keys_in_the_order_of_their_fields_and_nothing_else() {
    let (item, note) = (Item::Gear, "soon".to_owned());
    let order = Game::Order { item, note };
    assert_eq!((order.kind(), order.priority()), (GameKind::Order(item), 2));
    let trade = Game::Trade(Item::Ore, 1.5, Entity::DANGLING);
    assert_eq!(trade.kind(), GameKind::Trade(Item::Ore, Entity::DANGLING));
    let (charge, index) = (0.5, 3);
    let slot = Game::from(Slot { charge, index });
    assert_eq!(slot.kind(), GameKind::Slot(SlotKind(3)));
}

#[test]
fn a_generic_event_may_have_a_plain_key() {
    #[derive(Clone, Debug, PartialEq, Event)]
    struct Mail<T>(T, #[event(key)] u8);
    assert_eq!(Mail("hello", 7).kind(), MailKind(7));
}

#[test]
fn a_layer_may_take_the_events_of_one_key_alone() -> Result<(), Error> {
    struct SecondNeed;
    impl Layer<Game> for SecondNeed {
        fn takes(event: &Game) -> bool {
            event.kind() == GameKind::Need(1)
        }
    }
    let mut sim = Sim::new();
    sim.add(SecondNeed);
    let mut colonist = sim.spawn(());
    for event in [Game::Tick, Game::Need(0), Game::Need(0), Game::Need(1)] {
        colonist.send(event);
    }
    let mut heard = Vec::new();
    while let Some(fired) = sim.step()? {
        heard.push(fired.event);
    }
    assert_eq!(heard, [Game::Tick, Game::Need(0), Game::Need(0)]);
    Ok(())
}
