use hecs_desk::contact::{Body, dvec2};
use hecs_desk::hecs::Entity;
use hecs_desk::replay::SelfTest;
use hecs_desk::save::Schema;
use hecs_desk::{Scheduled, Time};

use super::creeps::{Creep, spawn_creep};
use super::event::{DefenceEvent, DefenceEventKind, Order};
use super::map::Cell;
use super::model::Defence;
use super::puff::{Look, Puff, Refusal};
use super::rules::{GOLD, LIVES, Species, WAGES, WAVES, Weapon};
use super::valley::{Outcome, Realm, Valley};
use crate::scene::{Model, get};
use crate::scenes::trial::Trial;

/// Beside the first stretch of the hairpin road, which runs 13 tiles to the right from (0, 8).
const BY_THE_ROAD: Cell = Cell(8, 7);

type Run = Trial<Defence>;

impl Run {
    /// The hairpin road, with no trees and no built-in player.
    fn by_hand() -> Self {
        let mut run = Self::seeded(1, 0);
        let home = get::<Valley>(&mut run.sim, run.model.home).unwrap();
        home.map.trees.clear();
        run.order(Order::Autoplay(false));
        run
    }

    fn home(&self) -> Valley {
        self.get::<Valley>(self.model.home)
    }

    fn send(&mut self, entity: Entity, event: impl Into<DefenceEvent>) {
        self.sim.input(entity, event);
        self.until(self.sim.now());
    }

    fn order(&mut self, order: Order) {
        self.send(self.model.home, order);
    }

    /// A creep of the last wave, which can take many hits.
    fn release(&mut self, species: Species) -> Entity {
        spawn_creep(&mut self.sim, self.model.home, species, 12).unwrap()
    }

    fn wounds(&self, creep: Entity) -> u32 {
        let creep = self.get::<Creep>(creep);
        creep.full_health - creep.health
    }

    /// The seconds at which events of a kind fire, from now to `end`.
    fn times_of(&mut self, kind: DefenceEventKind, end: u64) -> Vec<f64> {
        let log = self.fired_by(end, kind);
        log.iter().map(|fired| fired.time.as_secs_f64()).collect()
    }
}

fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-6, "{found} is not {expected}");
}

#[test]
fn doing_nothing_loses_and_the_world_comes_to_rest() {
    let mut run = Run::by_hand();
    run.until(Time::NEVER);
    let home = run.home();
    assert_eq!(
        (home.outcome, home.lives, home.kills),
        (Outcome::Lost, 0, 0)
    );
    assert_eq!(
        run.sim.world().len(),
        3,
        "the valley, the grid and the realm"
    );
}

#[test]
fn the_built_in_player_wins_on_every_road_but_loses_lives() {
    for seed in 0..3 {
        let mut run = Run::seeded(1, seed);
        run.until(Time::NEVER);
        let (home, seconds) = (run.home(), run.sim.now().as_secs_f64());
        assert_eq!(home.outcome, Outcome::Won, "seed {seed}");
        assert!(home.lives < LIVES, "seed {seed} is too easy");
        assert!((270.0..Defence::SECONDS as f64).contains(&seconds));
        let creeps: u32 = WAVES.concat().iter().map(|column| column.1).sum();
        assert!((creeps - (LIVES - home.lives)..creeps).contains(&home.kills));
    }
}

#[test]
fn a_tower_sleeps_until_the_instant_a_creep_comes_in_range_and_sleeps_again_after() {
    let mut run = Run::by_hand();
    run.order(Order::Build(Weapon::Crossbow, BY_THE_ROAD));
    let tower = run.home().towers[0].1;
    let is_asleep = |run: &Run| {
        let timers = run.get::<Scheduled<DefenceEvent>>(tower);
        timers.is_empty()
    };
    assert!(is_asleep(&run));
    run.release(Species::Grunt);
    // Its range and the grunt's radius reach 2.66 tiles, and the road is one tile off.
    let woken = (8.0 - (2.66_f64 * 2.66 - 1.0).sqrt()) / 1.5;
    assert_near(run.times_of(DefenceEventKind::Aim, 23)[0], woken);
    assert!(is_asleep(&run));
}

#[test]
fn a_second_creep_does_not_cut_a_reload_short() {
    let mut run = Run::by_hand();
    run.order(Order::Build(Weapon::Crossbow, BY_THE_ROAD));
    run.release(Species::Grunt);
    run.until(Time::from_millis(200));
    run.release(Species::Grunt);
    let shots = run.times_of(DefenceEventKind::Aim, 6);
    assert_near(shots[1] - shots[0], 0.55);
}

#[test]
fn every_bolt_hits_a_creep_on_a_straight_road_even_a_chilled_one() {
    let mut run = Run::by_hand();
    run.order(Order::Build(Weapon::Crossbow, Cell(2, 6)));
    let runner = run.release(Species::Runner);
    run.send(runner, DefenceEvent::Struck(Weapon::Frost.basic()));
    assert_eq!(run.times_of(DefenceEventKind::Land, 4), [0.0; 0]);
    assert!(run.wounds(runner) >= 3 + 3 * 10);
}

#[test]
fn frost_delays_a_creep_by_the_time_its_clock_loses_and_it_still_turns_at_the_corner() {
    let mut run = Run::by_hand();
    let grunt = run.release(Species::Grunt);
    run.send(grunt, DefenceEvent::Struck(Weapon::Frost.basic()));
    let turn = 13.0 / 1.5 + 1.8 * (1.0 - 0.55);
    assert_near(run.times_of(DefenceEventKind::Turn, 10)[0], turn);
    let body = run.get::<Body>(grunt);
    let expected = dvec2(13.5, 8.5 - 1.5 * (10.0 - turn));
    assert_near(body.position(Time::from_secs(10)).distance(expected), 0.0);
}

#[test]
fn poison_gives_six_doses_through_armour_at_a_pace_that_frost_does_not_slow() {
    let mut run = Run::by_hand();
    let beetle = run.release(Species::Beetle);
    for weapon in Weapon::ALL {
        run.send(beetle, DefenceEvent::Struck(weapon.basic()));
    }
    assert_eq!(run.wounds(beetle), 4 + 1, "armour lets 40% through");
    let doses = run.times_of(DefenceEventKind::Dose, 10);
    assert_eq!((doses.len(), run.wounds(beetle)), (6, 5 + 6 * 4));
    assert_near(doses[5], 3.6);
}

#[test]
fn fresh_poison_does_not_put_off_the_next_dose() {
    let mut run = Run::by_hand();
    let grunt = run.release(Species::Grunt);
    for tenth in 0..=12 {
        run.until(Time::from_millis(100 * tenth));
        run.send(grunt, DefenceEvent::Struck(Weapon::Poison.basic()));
    }
    assert_eq!(run.wounds(grunt), 2 * 4);
}

#[test]
fn building_upgrading_and_selling_move_the_right_gold() {
    let mut run = Run::by_hand();
    run.order(Order::Build(Weapon::Crossbow, BY_THE_ROAD));
    run.order(Order::Upgrade(BY_THE_ROAD));
    let tower = run.home().towers[0].1;
    assert_eq!(run.home().gold, GOLD - 100);
    assert_eq!(run.get::<Body>(tower).radius(), 2.7);
    run.order(Order::Sell(BY_THE_ROAD));
    assert_eq!(run.home().gold, GOLD - 30);
    assert!(!run.sim.world().contains(tower) && run.home().is_free(BY_THE_ROAD));
}

#[test]
fn an_order_that_cannot_be_carried_out_changes_nothing_and_says_why() {
    for (order, why) in [
        (Order::Build(Weapon::Frost, BY_THE_ROAD), Refusal::NoRoom),
        (Order::Build(Weapon::Frost, Cell(8, 8)), Refusal::NoRoom),
        (
            Order::Build(Weapon::Frost, Cell(-128, 127)),
            Refusal::NoRoom,
        ),
        (Order::Build(Weapon::Poison, Cell(1, 1)), Refusal::NoGold),
        (Order::Upgrade(BY_THE_ROAD), Refusal::NoGold),
        (Order::Upgrade(Cell(1, 1)), Refusal::NoTower),
        (Order::Sell(Cell(1, 1)), Refusal::NoTower),
    ] {
        let mut run = Run::by_hand();
        run.order(Order::Build(Weapon::Poison, BY_THE_ROAD));
        run.order(order);
        assert_eq!((run.home().gold, run.home().towers.len()), (GOLD - 70, 1));
        let mut puffs = run.sim.world().query::<&Puff>();
        let told = puffs.iter().any(|puff| puff.look == Look::Refused(why));
        assert!(told, "{order:?}");
    }
}

#[test]
fn calling_a_wave_pays_for_the_seconds_gained_and_there_are_only_twelve() {
    let mut run = Run::by_hand();
    run.run_to(4);
    run.order(Order::Call);
    assert_eq!((run.home().wave, run.home().gold), (1, GOLD + 20 + WAGES));
    for _ in 0..20 {
        run.order(Order::Call);
    }
    assert_eq!(run.home().wave, 12);
    assert_eq!(run.home().gold, GOLD + 20 + 11 * 24 + 12 * WAGES);
}

#[test]
fn the_game_goes_on_the_same_wherever_it_is_saved() {
    let mut run = Run::seeded(100, 1);
    let schema = Defence::components(Schema::new());
    let test = SelfTest::new(&schema, Time::from_secs(160)).points(30);
    let report = test.run_sim(run.sim, |sim, fired| run.model.handle(sim, fired));
    assert_eq!(report.unwrap().points, 30);
}

#[test]
fn objects_scale_the_map_and_every_valley_plays_to_an_end() {
    let mut run = Run::seeded(250, 1);
    run.run_to(Defence::SECONDS);
    let realm = run.get::<Realm>(run.model.realm);
    assert_eq!((realm.valleys.len(), realm.won + realm.lost), (5, 5));
    assert_eq!(realm.size, dvec2(3.0 * 19.0 - 1.0, 2.0 * 12.0 - 1.0));
}
