//! Files that cannot be opened are named, and left as they are.

use std::fs;

use hecs_desk::regions::Regions;

use crate::Outcome;
use crate::rig::*;

#[test]
fn a_foreign_file_is_refused_and_left_alone() -> Outcome {
    let folder = Folder::new()?;
    leave_journal(&folder.path("world.db"))?;
    let ours = fs::read(folder.path("world.db"))?;
    // The header has the user's version at 60, and the application's id at 68.
    let with = |at: usize, value: u8| [&ours[..at], &[value], &ours[at + 1..]].concat();
    for (bytes, words) in [
        (
            b"a shopping list\n".repeat(99),
            "is not a hecs-desk world file",
        ),
        (
            shop().and_then(|mut it| {
                it.set_schema(schema());
                it.save_to_bytes(Default::default())
            })?,
            "is not a hecs-desk world file",
        ),
        (with(68, b'x'), "another program's database"),
        (
            with(63, 2),
            "of version 2, and this release reads version 1",
        ),
        (ours[..ours.len() / 2].to_vec(), "is damaged"),
    ] {
        fs::write(folder.path("bad.db"), &bytes)?;
        assert_says(open(&folder.path("bad.db")), words);
        assert_eq!(fs::read(folder.path("bad.db"))?, bytes, "{words}");
    }
    assert_says(
        Regions::open(folder.path("world.db"), schema(), TICK, |_| Ok(())),
        "of the kind \"sim\"",
    );
    assert_says(
        shop()?.keep(folder.path("world.db"), schema().name("farm")),
        "saved by \"shop\"",
    );
    assert_says(
        open(&folder.path("no folder/world.db")),
        "no folder/world.db",
    );
    assert_eq!(fs::read(folder.path("world.db"))?, ours);
    Ok(())
}

#[test]
fn a_changed_byte_gives_an_error_or_the_same_game() -> Outcome {
    let folder = Folder::new()?;
    leave_journal(&folder.path("world.db"))?;
    let (whole, mut refused) = (fs::read(folder.path("world.db"))?, 0);
    for at in (0..whole.len()).filter(|&it| whole[it] != 0).step_by(3) {
        let mut bytes = whole.clone();
        bytes[at] ^= 1 << (at % 8);
        fs::write(folder.path("bad.db"), &bytes)?;
        match open(&folder.path("bad.db"))
            .and_then(|(mut sim, _)| run(&mut sim, 0).and_then(|()| books(&sim)))
        {
            Ok(books) => assert_eq!(books.orders, [(1, 10), (2, 20)], "byte {at}"),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 100, "{refused}");
    Ok(())
}

#[test]
fn a_file_has_one_game_at_a_time() -> Outcome {
    let folder = Folder::new()?;
    for _ in 0..2 {
        let (mut first, _) = open(&folder.path("world.db"))?;
        assert_says(open(&folder.path("world.db")), "world.db is in use");
        assert_says(
            first.keep(folder.path("other.db"), schema()),
            "has a world file already",
        );
        first.close_file()?;
    }
    Ok(())
}
