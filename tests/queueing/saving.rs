//! A network that is saved in mid-run goes on as if nothing had happened.

use hecs_desk::prelude::*;
use hecs_desk::queueing::rand_distr::{Gamma, Poisson};
use hecs_desk::queueing::{
    Discipline, EXIT, Model, Network, Preempt, Queues, Report, Request, Route, Source, Station,
    Stock, Times, Until,
};
use hecs_desk::replay::SelfTest;
use hecs_desk::save::Format;

use crate::Fallible;
use crate::properties::{RANKED, random_model};
use crate::rig::{
    Game, Listener, assert_refused, empty_game, fixture, game, play, reloaded, stored_networks,
    swap_in,
};

/// Something of everything that version 1 stores.
fn workshop() -> Model {
    let rush = Source::new("rush orders", Times::rate(0.2)).class("rush");
    let cut = Station::new("cut", Times::choice([1.0, 2.0]))
        .servers(3)
        .patience(Times::exponential(9.0))
        .units_for("rush", 2)
        .preempt(Preempt::Restart);
    let drill = Station::new("drill", Times::list([3.0, 2.0]));
    let oven = Station::new("oven", 2.0).discipline(Discipline::Sharing);
    Model::new()
        .class("rush", 1)
        .source(Source::new("orders", Times::uniform(0.5, 1.5)).to("cut"))
        .source(rush.to("cut"))
        .station(cut.to(Route::cycle(["drill", "oven"])))
        .station(drill.room(1).blocking().breakdowns(7.0, 2.0))
        .station(oven.to([("drill", 0.2), (EXIT, 0.8)]))
        .station(Station::new("crane", 0.5).shifts([(4.0, 1), (3.0, 0)]))
        .stock(Stock::container("oil", 20.0).level(6.0))
}

fn foreman(queues: &mut Queues<'_, Game>, notice: Notice) -> Result<(), queueing::Error> {
    match notice {
        Notice::Spawned { client, .. } => {
            queues.request(client, "crane", Request::new())?;
            queues.take(client, "oil", 1.0, 3.0)
        }
        Notice::Repaired { station, .. } => queues.put(station, "oil", 4.0, None),
        _ => Ok(()),
    }
}

/// All that needs version 2, but for clocks.
fn clinic() -> Model {
    let rates = |name| Source::rates(name, [(4.0, 0.25), (2.0, 2.0)]).to("desk");
    let desk = Station::new("desk", 0.5).servers(3).room(2).push_out();
    Model::new()
        .class("urgent", 1)
        .source(rates("patients"))
        .source(rates("emergencies").class("urgent"))
        .station(desk.to("doctor"))
        .station(Station::new("doctor", 1.0).room(0).blocking_by_priority())
        .stock(Stock::store("files", 50).by_priority())
        .stock(Stock::container("serum", 5.0).by_priority())
}

fn nurse(queues: &mut Queues<'_, Game>, notice: Notice) -> Result<(), queueing::Error> {
    let doctor = queues.network().entity("doctor")?;
    match notice {
        Notice::Spawned { client, .. } => {
            queues.pick_item(client, "files", client, None)?;
            queues.take(client, "serum", 2.0, 6.0)
        }
        Notice::Started {
            client, station, ..
        } if station == doctor => {
            queues.put_item(doctor, "files", client, None)?;
            queues.put(doctor, "serum", 1.0, None)
        }
        _ => Ok(()),
    }
}

fn finished(mut sim: Sim<Game>, listener: Listener) -> Fallible<(Report, u64)> {
    play(&mut sim, 300.0, listener)?;
    let report = sim.queues()?.report();
    Ok((report, sim.scheduler().fingerprint()))
}

#[test]
fn a_loaded_network_ends_with_the_same_report_and_fingerprint() -> Fallible {
    let model = (workshop().warm_up(50.0).records())
        .station(Station::new("paint", Gamma::new(2.0, 1.0).unwrap()))
        .source(Source::new("walls", Times::normal(3.0, 2.0)).to("paint"));
    let unbroken = finished(game(&model)?, foreman)?;
    for format in [Format::Json, Format::Binary] {
        let mut sim = game(&model)?;
        play(&mut sim, 20.0, foreman)?;
        assert_eq!(finished(reloaded(&mut sim, format)?, foreman)?, unbroken);
    }
    Ok(())
}

/// A failure here means that the stored format or the random streams have changed.
#[test]
fn saves_of_the_first_format_still_go_on_as_an_unbroken_run_does() -> Fallible {
    let unbroken = finished(game(&workshop())?, foreman)?;
    for name in ["workshop-v1.json", "workshop-v1.save"] {
        let mut sim = empty_game();
        // Their only events are the network's.
        let nest = |event| Some(Game::Queue(event));
        sim.set_schema(Schema::new().version(1).upgrade_events(0, nest));
        sim.load_bytes(&fixture(name))?;
        assert_eq!(finished(sim, foreman)?, unbroken);
    }
    Ok(())
}

#[test]
fn a_network_of_the_second_version_goes_on_as_an_unbroken_run_does() -> Fallible {
    let unbroken = finished(game(&clinic())?, nurse)?;
    for network in stored_networks("clinic-v2") {
        let mut sim = game(&clinic())?;
        play(&mut sim, 18.0, nurse)?;
        swap_in(&mut sim, network)?;
        assert_eq!(finished(sim, nurse)?, unbroken);
    }
    Ok(())
}

#[test]
fn stored_networks_are_read_whole_and_written_again_byte_for_byte() {
    for name in ["depot-v1", "distributions-v1", "clinic-v2", "slowed-v2"] {
        let [json, binary] = ["json", "bin"].map(|ending| fixture(&format!("{name}.{ending}")));
        // In a save, other values follow a network.
        let followed = [&binary[..], &[7]].concat();
        let (first, next): (Network, u8) = postcard::from_bytes(&followed).unwrap();
        assert_eq!(next, 7);
        let sorted = serde_json::from_value(serde_json::from_slice(&json).unwrap());
        let others = [serde_json::from_slice(&json), sorted];
        for network in others.map(Result::unwrap).into_iter().chain([first]) {
            let text = serde_json::to_vec(&network).unwrap();
            assert!(text == json.trim_ascii_end(), "{name}");
            assert!(postcard::to_stdvec(&network).unwrap() == binary, "{name}");
        }
    }
}

#[test]
fn random_networks_can_be_saved_between_any_two_events() -> Fallible {
    let schema = Schema::new();
    let test = SelfTest::new(&schema, Time::from_secs(25)).points(5);
    let models = (0..12).chain(RANKED..RANKED + 6).map(random_model);
    // A deadlock would end the self-test.
    for model in models.filter(|model| model.run(Until::time(25.0)).is_ok()) {
        assert!(test.run_sim(game(&model)?, |_, _| Fallible::Ok(()))?.events > 20);
    }
    Ok(())
}

#[test]
fn what_cannot_be_saved_says_why() -> Fallible {
    let odd = Station::new("odd", Times::custom(Poisson::new(1.0).unwrap()));
    let mut sim = game(&workshop().station(odd))?;
    for format in [Format::Json, Format::Binary] {
        assert_refused(sim.save_to_bytes(format), "`Times::custom` cannot be saved");
    }
    Ok(())
}
