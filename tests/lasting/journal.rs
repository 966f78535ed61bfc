//! One `Sim` and its file. Dropping a `Sim` stands for a kill after its last commit.

use std::thread;

use hecs_desk::keep::Opened;
use hecs_desk::prelude::*;
use hecs_desk::realtime::ManualClock;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde::Deserialize;

use crate::Outcome;
use crate::rig::*;

#[test]
fn a_game_comes_back_as_it_was_wherever_its_inputs_came() -> Outcome {
    let (folder, mut dice) = (Folder::new()?, Pcg32::seed_from_u64(1));
    let (path, mut plain) = (folder.path("world.db"), shop()?);
    plain.set_schema(schema());
    for round in 0..30 {
        let (mut sim, _) = open(&path)?;
        let end = plain.now() + TICK * dice.random_range(1..30);
        while let Some(fired) = sim.step_until(plain.now())? {
            handle(&mut sim, fired)?;
        }
        assert_eq!(sim.checksum()?, plain.checksum()?, "round {round}");
        while let Some((ours, theirs)) =
            Some((sim.step_until(end)?, plain.step_until(end)?)).and_then(|it| it.0.zip(it.1))
        {
            let order = dice.random_bool(0.3).then(|| Game::Order(dice.random()));
            for (sim, fired) in [(&mut sim, ours), (&mut plain, theirs)] {
                handle(sim, fired)?;
                order.iter().for_each(|it| sim.input(SHOP, it.clone()));
            }
        }
        if round % 4 == 3 {
            sim.close_file()?;
        }
    }
    assert!(books(&plain)?.orders.len() > 100);
    Ok(())
}

#[test]
fn handlers_know_of_a_recovery_and_new_input_waits_for_its_end() -> Outcome {
    let folder = Folder::new()?;
    leave_journal(&folder.path("world.db"))?;
    let (mut sim, opened) = open(&folder.path("world.db"))?;
    let (sender, mut heard) = (sim.sender(4), Vec::new());
    sim.input(SHOP, Game::Order(3));
    let receipt = sender.send_durably(SHOP, Game::Order(4))?;
    sim.record();
    sim.set_clock(ManualClock::new());
    sim.real_time_headless();
    sender.stop();
    while let Some(fired) = sim.step()? {
        if let Game::Order(number) = fired.event {
            heard.push((number, fired.time.as_secs_f64(), sim.is_recovering()));
        }
    }
    assert_eq!(opened, Opened::Recovering);
    assert_eq!(
        heard,
        [
            (1, 1.0, true),
            (2, 2.0, true),
            (3, 3.0, false),
            (4, 3.0, false)
        ]
    );
    assert_eq!(
        sim.recorded(),
        Some(Time::from_secs(3)..=Time::from_secs(3))
    );
    receipt.wait()
}

#[test]
fn time_away_is_made_up_after_the_recovery() -> Outcome {
    let folder = Folder::new()?;
    leave_journal(&folder.path("world.db"))?;
    let (mut sim, _) = open(&folder.path("world.db"))?;
    sim.fast_forward(Span::from_secs(10));
    run(&mut sim, 0)?;
    assert_eq!((sim.now(), books(&sim)?.ticks), (Time::from_secs(13), 130));
    Ok(())
}

#[test]
fn a_clean_close_leaves_no_journal_and_loses_no_waiting_input() -> Outcome {
    let folder = Folder::new()?;
    let (mut sim, opened) = open(&folder.path("world.db"))?;
    run(&mut sim, 1)?;
    sim.input(SHOP, Game::Order(1));
    let receipt = sim.sender(1).send_durably(SHOP, Game::Order(2))?;
    sim.close_file()?;
    assert_eq!((opened, receipt.outcome()), (Opened::New, Some(Ok(()))));
    assert!(!folder.path("world.db-wal").exists());
    for expected in [Opened::Closed, Opened::Recovering] {
        let (mut sim, opened) = open(&folder.path("world.db"))?;
        run(&mut sim, 2)?;
        assert_eq!(
            (opened, books(&sim)?.orders),
            (expected, vec![(1, 10), (2, 10)])
        );
    }
    Ok(())
}

#[test]
fn inputs_from_many_threads_are_in_the_file_when_their_receipts_say_so() -> Outcome {
    let folder = Folder::new()?;
    let (mut sim, _) = open(&folder.path("world.db"))?;
    sim.real_time_headless();
    let sender = sim.sender(16);
    let clients = Vec::from_iter((0..4).map(|client| {
        let sender = sender.clone();
        thread::spawn(move || {
            let sent =
                (0..200).map(|it| Ok(sender.send_durably(SHOP, Game::Order(1000 * client + it))?));
            sent.collect::<Outcome<Vec<_>>>()?
                .into_iter()
                .try_for_each(|it| it.wait())
        })
    }));
    let watcher = thread::spawn(move || {
        let done = clients
            .into_iter()
            .try_for_each(|it| it.join().expect("it does not panic"));
        sender.stop();
        done
    });
    while let Some(fired) = sim.step()? {
        handle(&mut sim, fired)?;
    }
    watcher.join().expect("it does not panic")?;
    // The files as they are on the disk now, with the game still running.
    for name in ["world.db", "world.db-wal"] {
        std::fs::copy(
            folder.path(name),
            folder.path(&name.replace("world", "copy")),
        )?;
    }
    let (mut copy, _) = open(&folder.path("copy.db"))?;
    run(&mut copy, 0)?;
    assert_eq!(
        (books(&copy)?.orders.len(), books(&copy)?.orders),
        (800, books(&sim)?.orders)
    );
    Ok(())
}

#[test]
fn an_input_that_is_dropped_is_never_acknowledged() -> Outcome {
    let folder = Folder::new()?;
    let ((mut sim, _), mut plain) = (open(&folder.path("world.db"))?, shop()?);
    let (sender, plain_sender) = (sim.sender(4), plain.sender(4));
    let mut receipts = vec![
        sender.send_durably(Entity::DANGLING, Game::Order(1))?,
        sender.send_durably(SHOP, Game::Look)?,
        plain_sender.send_durably(SHOP, Game::Order(2))?,
    ];
    run(&mut sim, 1).and(run(&mut plain, 1))?;
    receipts.push(sender.send_durably(SHOP, Game::Order(3))?);
    drop(sim);
    receipts
        .into_iter()
        .for_each(|it| assert_says(it.wait(), "was not kept"));
    Ok(())
}

#[test]
fn the_file_follows_a_rollback_a_load_and_a_seek() -> Outcome {
    let folder = Folder::new()?;
    for way in 0..3 {
        let path = folder.path(&format!("{way}.db"));
        let (mut sim, _) = open(&path)?;
        sim.record();
        run(&mut sim, 1)?;
        let (snapshot, save) = (sim.snapshot()?, sim.save_to_bytes(Default::default())?);
        run(&mut sim, 2)?;
        sim.input(SHOP, Game::Order(1));
        run(&mut sim, 3)?;
        match way {
            0 => sim.restore(&snapshot)?,
            1 => sim.load_bytes(&save)?,
            _ => sim.seek(Time::from_secs(1))?,
        }
        sim.go_live();
        run(&mut sim, 4)?;
        sim.input(SHOP, Game::Order(2));
        run(&mut sim, 4)?;
        drop(sim);
        let (mut sim, _) = open(&path)?;
        run(&mut sim, 0)?;
        assert_eq!(books(&sim)?.orders, [(2, 40)], "way {way}");
    }
    Ok(())
}

#[test]
fn snapshots_keep_the_journal_and_the_file_small() -> Outcome {
    let folder = Folder::new()?;
    let (path, mut sizes) = (folder.path("world.db"), Vec::new());
    for _ in 0..3 {
        let (mut sim, _) = open(&path)?;
        let mut replayed = 0;
        while sim.step_until(Time::ZERO)?.is_some() {
            replayed += 1;
        }
        for number in 0..130_000 {
            sim.input(SHOP, Game::Order(number));
            sim.step()?;
        }
        drop(sim);
        assert!(replayed < 100_000, "{replayed}");
        sizes.push(std::fs::metadata(&path)?.len());
    }
    assert!(sizes[2] < 2 * sizes[0], "{sizes:?}");
    Ok(())
}

#[test]
fn a_backup_is_a_world_file_with_every_input_so_far() -> Outcome {
    let folder = Folder::new()?;
    let (mut sim, _) = open(&folder.path("world.db"))?;
    sim.input(SHOP, Game::Order(1));
    run(&mut sim, 1)?;
    let receipt = sim.back_up(folder.path("backup.db"))?;
    sim.input(SHOP, Game::Order(2));
    run(&mut sim, 2)?;
    receipt.wait()?;
    assert_says(
        sim.back_up(folder.path("world.db"))?.wait(),
        "already exists",
    );
    let (mut copy, _) = open(&folder.path("backup.db"))?;
    run(&mut copy, 0)?;
    assert_eq!(
        (copy.now(), books(&copy)?.orders),
        (Time::from_secs(1), vec![(1, 0)])
    );
    Ok(())
}

#[test]
fn new_rules_are_noticed_and_play_the_journal_once_the_version_is_raised() -> Outcome {
    #[derive(Deserialize)]
    enum Old {
        Tick,
        Order(u32),
    }
    let folder = Folder::new()?;
    let path = folder.path("world.db");
    leave_journal(&path)?;
    let play = |sim: &mut Sim<Game>| {
        while let Some(fired) = sim.step_until(Time::ZERO)? {
            if let Game::Order(_) = fired.event {
                sim.on(SHOP)?.set_every(TICK, TICK * 2, Game::Tick)?;
            }
            handle(sim, fired)?;
        }
        Ok(())
    };
    assert_says(play(&mut open(&path)?.0), "left its recording");

    let mut sim = shop()?;
    let upgraded = schema().version(1).upgrade_events(0, |old| match old {
        Old::Tick => Some(Game::Tick),
        Old::Order(number) => Some(Game::Order(number * 100)),
    });
    assert_eq!(sim.keep(&path, upgraded)?, Opened::RecoveringUncompared);
    play(&mut sim)?;
    assert_eq!(
        (sim.now(), books(&sim)?.orders),
        (Time::from_secs(3), vec![(100, 10), (200, 15)])
    );
    drop(sim);
    assert_says(open(&path), "from a newer version of the game");
    Ok(())
}

#[test]
fn a_change_before_the_first_step_is_refused_unless_the_file_is_new() -> Outcome {
    let folder = Folder::new()?;
    for is_new in [true, false] {
        let (mut sim, _) = open(&folder.path("world.db"))?;
        sim.spawn(());
        match is_new {
            true => run(&mut sim, 1).and(sim.close_file())?,
            false => assert_says(
                run(&mut sim, 2),
                "changed between `keep` and the first step",
            ),
        }
    }
    assert_eq!(open(&folder.path("world.db"))?.0.world().len(), 2);
    Ok(())
}

#[test]
fn a_game_that_cannot_be_saved_says_so_and_acknowledges_nothing() -> Outcome {
    let folder = Folder::new()?;
    let (mut sim, _) = open(&folder.path("world.db"))?;
    sim.spawn((1.5_f32,));
    assert_says(run(&mut sim, 1), "the schema does not list");
    let receipt = sim.sender(1).send_durably(SHOP, Game::Order(1))?;
    _ = run(&mut sim, 1).or_else(|_| run(&mut sim, 1));
    assert_says(receipt.wait(), "the schema does not list");
    Ok(())
}

#[test]
fn a_file_of_version_1_recovers() -> Outcome {
    let folder = Folder::new()?;
    let (mut sim, _) = open(&folder.fixture("sim-v1.db")?)?;
    run(&mut sim, 0)?;
    assert_eq!(
        books(&sim)?,
        Books {
            orders: vec![(1, 10), (2, 20)],
            ticks: 30
        }
    );
    Ok(())
}
