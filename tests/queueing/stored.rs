//! The stored form of a `Network`, apart from any save file.

use hecs_desk::Scheduler;
use hecs_desk::hecs::World;
use hecs_desk::queueing::{Error, Model, Network, Notice, Queues, Source, Station, Stock, Until};

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("queueing/fixtures/{name}")).unwrap()
}

#[test]
fn stored_networks_are_read_whole_and_written_again_byte_for_byte() {
    for name in ["depot-v1", "distributions-v1", "clinic-v2", "slowed-v2"] {
        let (json, binary) = (
            fixture(&format!("{name}.json")),
            fixture(&format!("{name}.bin")),
        );
        let sorted: serde_json::Value = serde_json::from_slice(&json).unwrap();
        // In a save, other values follow a network.
        let followed = [&binary[..], &[7]].concat();
        let (first, next): (Network, u8) = postcard::from_bytes(&followed).unwrap();
        assert_eq!(next, 7);
        let others = [
            serde_json::from_slice(&json),
            serde_json::from_value(sorted),
        ];
        for network in others.map(Result::unwrap).into_iter().chain([first]) {
            assert!(
                serde_json::to_vec(&network).unwrap() == json.trim_ascii_end(),
                "{name}"
            );
            assert!(postcard::to_stdvec(&network).unwrap() == binary, "{name}");
        }
    }
}

/// All that needs version 2.
fn clinic() -> Model {
    let rates = |name| Source::rates(name, [(4.0, 0.25), (2.0, 2.0)]).to("desk");
    Model::new()
        .class("urgent", 1)
        .source(rates("patients"))
        .source(rates("emergencies").class("urgent"))
        .station(
            Station::new("desk", 0.5)
                .servers(3)
                .room(2)
                .push_out()
                .to("doctor"),
        )
        .station(Station::new("doctor", 1.0).room(0).blocking_by_priority())
        .stock(Stock::store("files", 50).by_priority())
        .stock(Stock::container("serum", 5.0).by_priority())
}

fn listener(queues: &mut Queues<'_>, notice: Notice) -> Result<(), Error> {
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

#[test]
fn a_network_of_the_second_version_goes_on_as_an_unbroken_run_does() {
    let finished = |stored: Option<Network>| {
        let (mut world, mut scheduler) = (World::new(), Scheduler::new());
        let mut queues = clinic().spawn(&mut world, &mut scheduler).unwrap();
        queues.run_with(Until::time(18.0), listener).unwrap();
        let entity = queues.entity();
        drop(queues);
        if let Some(stored) = stored {
            world.insert_one(entity, stored).unwrap();
        }
        let mut queues = Queues::open(&mut world, &mut scheduler, entity).unwrap();
        queues.run_with(Until::time(200.0), listener).unwrap();
        (
            queues.report(),
            queues.world_and_scheduler().1.fingerprint(),
        )
    };
    let unbroken = finished(None);
    assert_eq!(
        finished(Some(
            serde_json::from_slice(&fixture("clinic-v2.json")).unwrap()
        )),
        unbroken
    );
    assert_eq!(
        finished(Some(
            postcard::from_bytes(&fixture("clinic-v2.bin")).unwrap()
        )),
        unbroken
    );
}
