//! Regions in a world file: what a commit covers, and upgrades.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use hecs_desk::prelude::*;
use hecs_desk::regions::Regions;

use crate::Outcome;
use crate::regions::{ROAD, Trade, found, handle, plain, schema, set_up, towns};
use crate::rig::{Folder, assert_says};

fn open(path: &Path) -> Outcome<Regions<Trade>> {
    Regions::open(path, schema(), ROAD, set_up(3))
}

fn committed_at_20_s(path: &Path) -> Outcome<Regions<Trade>> {
    let mut regions = open(path)?;
    found(&mut regions)?;
    regions.run_until(Time::from_secs(20), handle)?;
    regions.commit().map(|()| regions)
}

fn check_goes_on_from_20_s(path: &Path) -> Outcome {
    let mut regions = open(path)?;
    assert_eq!(
        (regions.now(), towns(&mut regions)?),
        (Time::from_secs(20), plain(3, 20))
    );
    regions.run_until(Time::from_secs(60), handle)?;
    assert_eq!(towns(&mut regions)?, plain(3, 60));
    Ok(())
}

#[test]
fn after_a_failure_a_panic_or_a_kill_the_file_has_the_last_commit() -> Outcome {
    let folder = Folder::new()?;
    for way in 0..3 {
        let mut path = folder.path(&format!("{way}.db"));
        let mut regions = committed_at_20_s(&path)?;
        // Every region is then written after each window.
        regions.set_budget(0);
        let run = catch_unwind(AssertUnwindSafe(|| {
            regions.run_until(Time::from_secs(30), |region, fired| {
                match (way, fired.time.as_secs_f64()) {
                    (0, 26.0..) => Err(Error::other("no road")),
                    (1, 26.0..) => std::panic::resume_unwind(Box::new(())),
                    _ => handle(region, fired),
                }
            })
        }));
        match run {
            Ok(Ok(())) => {
                path = folder.path("copy.db");
                std::fs::copy(folder.path("2.db"), &path)?;
                std::fs::copy(folder.path("2.db-wal"), folder.path("copy.db-wal"))?;
            }
            Ok(failed) => assert_says(failed, "no road"),
            Err(_) => assert_says(regions.commit(), "cannot go on after a panic"),
        }
        drop(regions);
        check_goes_on_from_20_s(&path)?;
    }
    Ok(())
}

#[test]
fn a_backup_and_a_file_of_version_1_go_on() -> Outcome {
    let folder = Folder::new()?;
    let mut regions = committed_at_20_s(&folder.path("world.db"))?;
    regions.back_up(folder.path("backup.db"))?;
    assert_says(open(&folder.path("world.db")), "is in use");
    check_goes_on_from_20_s(&folder.path("backup.db"))?;
    check_goes_on_from_20_s(&folder.fixture("regions-v1.db")?)
}

#[test]
fn an_upgrade_reaches_every_region_and_post_at_the_present_time_or_none() -> Outcome {
    let folder = Folder::new()?;
    let path = folder.path("world.db");
    drop(committed_at_20_s(&path)?);
    let before = std::fs::read(&path)?;
    let failing = schema()
        .version(1)
        .upgrade_world(0, |_| Err(Error::other("not yet")));
    assert_says(Regions::open(&path, failing, ROAD, set_up(3)), "not yet");
    assert_says(
        Regions::open(&path, schema().name("farms"), ROAD, set_up(3)),
        "saved by \"towns\"",
    );
    assert_eq!(std::fs::read(&path)?, before);

    let schema = schema().version(1);
    let upgraded = schema.clone().upgrade_events(0, |old: Trade| {
        (old != Trade::Market).then_some(Trade::Caravan(7))
    });
    let upgraded = upgraded.upgrade_world(0, |sim| {
        assert_eq!(sim.now(), Time::from_secs(20));
        Ok(())
    });
    drop(Regions::open(&path, upgraded, ROAD, set_up(3))?);
    let (mut regions, (tell, heard)) = (
        Regions::open(&path, schema, ROAD, |_| Ok(()))?,
        std::sync::mpsc::channel(),
    );
    regions.run_until(Time::from_secs(99), |_, fired| {
        tell.send(fired.event).map_err(Error::other)
    })?;
    let heard = Vec::from_iter(heard.try_iter());
    assert!(
        heard.len() > 3 && heard.iter().all(|it| *it == Trade::Caravan(7)),
        "{heard:?}"
    );
    Ok(())
}
