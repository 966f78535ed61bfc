//! The user's code in a model that runs alone.

use hecs_desk::queueing::Outcome::Served;
use hecs_desk::queueing::{Notice, Request, Route, Station, Until};

use crate::rig::{assert_refused, at, now, number, recorded, staged};

#[test]
fn a_passage_is_heard_in_order_and_its_components_last_until_it_has_left() {
    let mut heard = Vec::new();
    at(&[1.0], Station::new("s", 2.0))
        .run_with(Until::empty(), |queues, notice| {
            let client = notice.client().unwrap();
            if let Notice::Spawned { .. } = notice {
                queues.world_mut().insert_one(client, "parcel")?;
            }
            let name = format!("{notice:?}").split(' ').next().unwrap().to_owned();
            let parcel = *queues.world().get::<&&str>(client)?;
            heard.push(format!("{} {name} {parcel}", now(queues)));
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
    let report = at(&[0.0, 0.0], Station::new("s", 1.0).to(Route::ask()))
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
    let report = at(&[0.0, 1.0], Station::new("s", 5.0).unlimited())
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
    staged(&at(&[1.0, 2.0], Station::new("s", 5.0)), |queues| {
        let failed = queues.run_with(Until::empty(), |queues, _| queues.run(Until::empty()));
        assert_refused(failed, "a listener cannot start a run");
        let mut heard = 0;
        queues.run_with(Until::empty(), |queues, _| {
            heard += 1;
            queues.stop();
            Ok(())
        })?;
        // The first client's arrival and start.
        assert_eq!((heard, now(queues)), (2, 1.0));
        Ok(())
    });
}
