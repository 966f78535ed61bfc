//! The user's code in a network: listeners, and a game that shares the world.

use hecs_desk::hecs::World;
use hecs_desk::queueing::Outcome::{Served, Withdrawn};
use hecs_desk::queueing::{
    self, Activity, Client, Error, Model, Notice, QueueEvent, Queues, Request, Route, Source,
    Station, Until,
};
use hecs_desk::{Event, Scheduler, Span, Time};

use crate::timeline::{now, number, recorded};

fn desk<const N: usize>(times: [f64; N], station: Station) -> Model {
    Model::new()
        .records()
        .source(Source::at("door", times).to("desk"))
        .station(station)
}

#[test]
fn a_passage_is_heard_in_order_and_its_components_last_until_it_has_left() {
    let mut heard = Vec::new();
    desk([1.0], Station::new("desk", 2.0))
        .run_with(Until::empty(), |queues, notice| {
            let client = notice.client().unwrap();
            if let Notice::Spawned { .. } = notice {
                queues.world_mut().insert_one(client, "parcel")?;
            }
            let name = format!("{notice:?}").split(' ').next().unwrap().to_owned();
            heard.push(format!(
                "{} {name} {}",
                now(queues),
                *queues.world().get::<&&str>(client)?
            ));
            Ok(())
        })
        .unwrap();
    let expected = [
        "1 Spawned",
        "1 Arrived",
        "1 Started",
        "3 Departed",
        "3 Left",
    ];
    assert_eq!(heard, expected.map(|line| format!("{line} parcel")));
}

#[test]
fn the_listener_routes_a_client_which_keeps_its_server_until_then() {
    let report = desk([0.0, 0.0], Station::new("desk", 1.0).to(Route::ask()))
        .station(Station::new("odd", 1.0))
        .run_with(Until::empty(), |queues, notice| match notice {
            Notice::Finished { client, .. } => queues.wake_after(client, 4.0, 0),
            Notice::Woken { client, .. } if number(queues, notice) == 1 => {
                queues.send(client, "odd")
            }
            Notice::Woken { client, .. } => queues.leave(client),
            _ => Ok(()),
        })
        .unwrap();
    assert_eq!(
        recorded(&report),
        [(1, 5.0, Served), (1, 6.0, Served), (2, 10.0, Served)]
    );
}

#[test]
fn a_client_that_leaves_gives_up_all_that_it_holds() {
    let report = desk([0.0, 1.0], Station::new("desk", 5.0).unlimited())
        .station(Station::resource("pen"))
        .run_with(Until::empty(), |queues, notice| match notice {
            Notice::Spawned { client, .. } => queues.request(client, "pen", Request::new()),
            _ => Ok(()),
        })
        .unwrap();
    let pen = &report["pen"];
    assert_eq!((pen.served, pen.present_now, pen.wait.max), (2, 0, 4.0));
}

#[test]
fn a_listener_can_end_the_run_or_fail_it_and_no_notice_is_lost() {
    let (mut world, mut scheduler) = (World::new(), Scheduler::new());
    let mut queues = desk([1.0, 2.0], Station::new("desk", 5.0))
        .spawn(&mut world, &mut scheduler)
        .unwrap();
    let failed = queues.run_with(Until::empty(), |queues, _| queues.repair("nowhere"));
    assert!(matches!(failed, Err(Error::Unknown { .. })));
    let mut heard = 0;
    let stopped = queues.run_with(Until::empty(), |queues, _| {
        heard += 1;
        queues.stop();
        Ok(())
    });
    // The first client's arrival and start.
    assert_eq!((stopped, heard, now(&queues)), (Ok(()), 2, 1.0));
}

#[test]
fn clients_despawned_without_a_word_do_not_keep_their_places() {
    for servers in [1, 3] {
        let (mut world, mut scheduler) = (World::new(), Scheduler::new());
        let model = desk([0.0; 5], Station::new("desk", 10.0).servers(servers));
        let mut queues = model.spawn(&mut world, &mut scheduler).unwrap();
        queues.run(Until::time(1.0)).unwrap();
        let doomed = queues
            .world_mut()
            .query_mut::<(hecs_desk::hecs::Entity, &Client)>()
            .into_iter();
        let doomed: Vec<_> = doomed
            .filter(|(_, client)| client.number() < 5)
            .map(|(entity, _)| entity)
            .collect();
        doomed
            .into_iter()
            .for_each(|entity| queues.world_mut().despawn(entity).unwrap());
        queues.run(Until::empty()).unwrap();
        let report = queues.report();
        assert_eq!(report.network.present_now, 0);
        assert!(
            report
                .records
                .iter()
                .any(|it| (it.client, it.outcome) == (5, Served))
        );
    }
}

#[derive(Clone, Debug, Event)]
enum Game {
    Hungry,
    #[event(nested)]
    Shop(QueueEvent),
}

#[test]
fn a_games_own_entities_queue_beside_its_own_events_and_survive() {
    let (mut world, mut scheduler) = (World::new(), Scheduler::<Game>::new());
    let model = Model::new().station(Station::new("baker", 3.0).patience(60.0));
    let shop = model.spawn(&mut world, &mut scheduler).unwrap().entity();
    for name in ["Ada", "Ben"] {
        scheduler
            .spawn(&mut world, (name,))
            .set_after(Span::from_secs(1), Game::Hungry);
    }
    let mut fed = Vec::new();
    while let Some(fired) = scheduler.step(&mut world).unwrap() {
        match fired.split() {
            (fired, Game::Hungry) => {
                Queues::open(&mut world, &mut scheduler, shop)
                    .unwrap()
                    .send(fired.entity, "baker")
                    .unwrap();
            }
            (fired, Game::Shop(event)) => {
                queueing::handle_with(
                    &mut world,
                    &mut scheduler,
                    fired.with(event),
                    |queues, notice| {
                        if let Notice::Started { client, .. } = notice {
                            let Activity::InService { due, .. } =
                                queues.client(client).unwrap().activity
                            else {
                                panic!("it has just started");
                            };
                            fed.push((*queues.world().get::<&&str>(client)?, due));
                        }
                        Ok(())
                    },
                )
                .unwrap();
            }
        }
    }
    assert_eq!(
        fed,
        [("Ada", Time::from_secs(4)), ("Ben", Time::from_secs(7))]
    );
    assert_eq!(
        world
            .query_mut::<&&str>()
            .without::<&Client>()
            .into_iter()
            .count(),
        2
    );
}

#[test]
fn two_networks_share_a_world_but_not_a_client() {
    let (mut world, mut scheduler) = (World::new(), Scheduler::<QueueEvent>::new());
    let guest = world.spawn(());
    let model = desk([0.0], Station::new("desk", 2.0));
    let mut first = model.spawn(&mut world, &mut scheduler).unwrap();
    first.send(guest, "desk").unwrap();
    let first = { first }.entity();
    let mut second = model.spawn(&mut world, &mut scheduler).unwrap();
    assert!(
        second
            .send(guest, "desk")
            .unwrap_err()
            .to_string()
            .contains("another network")
    );
    second.run(Until::time(9.0)).unwrap();
    assert_eq!(second.report().network.served, 1);
    second.despawn();
    assert_eq!(
        Queues::open(&mut world, &mut scheduler, first)
            .unwrap()
            .report()
            .network
            .served,
        2
    );
}

#[test]
fn sending_a_client_away_withdraws_it_from_the_queue() {
    let (mut world, mut scheduler) = (World::new(), Scheduler::new());
    let model =
        desk([0.0; 3], Station::new("desk", 4.0).patience(6.0)).station(Station::new("other", 1.0));
    let mut queues = model.spawn(&mut world, &mut scheduler).unwrap();
    queues.run(Until::time(1.0)).unwrap();
    let second = queues.network().queue("desk").unwrap().next().unwrap();
    queues
        .send_with(second, "other", Request::new().lasting(9.0))
        .unwrap();
    queues.run(Until::empty()).unwrap();
    let expected = [
        (2, 1.0, Withdrawn),
        (1, 4.0, Served),
        (3, 8.0, Served),
        (2, 10.0, Served),
    ];
    assert_eq!(recorded(&queues.report()), expected);
}

#[test]
fn despawning_a_network_leaves_only_the_users_entities() {
    let (mut world, mut scheduler) = (World::new(), Scheduler::<QueueEvent>::new());
    let guest = world.spawn(());
    let model = desk([0.0; 5], Station::new("desk", 4.0).servers(3).patience(9.0));
    let mut queues = model.spawn(&mut world, &mut scheduler).unwrap();
    queues.send(guest, "desk").unwrap();
    queues.run(Until::time(1.0)).unwrap();
    queues.despawn();
    assert_eq!((world.len(), world.satisfies::<&Client>(guest)), (1, false));
    assert_eq!(scheduler.next_time(&world), None);
}
