//! Files on disk, and as editors and version control leave them.

use std::fs;

use hecs_desk::Sim;
use hecs_desk::save::{Error, Format};
use serde::{Deserialize, Serialize};

use crate::Outcome;
use crate::game::{Game, Run, schema};

#[test]
fn the_name_picks_the_format_and_loading_ignores_it() -> Outcome {
    let folder = tempfile::tempdir()?;
    let mut run = Run::new(1, 5);
    run.steps(50)?;
    for (name, start) in [
        ("a.json", "{"),
        ("b.JSON", "{"),
        ("c.sav", "hecs"),
        ("d", "hecs"),
    ] {
        let (path, renamed) = (folder.path().join(name), folder.path().join("renamed.json"));
        schema().save(&path, &mut run.world, &run.scheduler)?;
        assert!(fs::read(&path)?.starts_with(start.as_bytes()), "{name}");
        fs::rename(path, &renamed)?;
        assert_eq!(Run::from(schema().load(renamed)?).state(), run.state());
    }
    assert_eq!(
        fs::read_dir(folder.path())?.count(),
        1,
        "no temporary file is left"
    );
    Ok(())
}

#[test]
fn a_byte_order_mark_and_other_white_space_change_nothing() -> Outcome {
    let mut run = Run::new(1, 5);
    run.steps(50)?;
    let json = String::from_utf8(run.bytes(Format::Json)?)?;
    let variants = [
        format!("\u{feff}{json}"),
        format!("\u{feff}\r\n{}\r\n\r\n", json.replace('\n', "\r\n")),
        json.replace("  ", "\t").replace('\n', " \n\n"),
        json.replace("  ", "").replace('\n', "").replace(": ", ":"),
    ];
    for variant in variants {
        let loaded = schema().from_bytes(variant.as_bytes())?.restore()?;
        assert_eq!(Run::from(loaded).state(), run.state());
    }
    Ok(())
}

/// A crash can only damage a file that is written in place.
#[cfg(unix)]
#[test]
fn the_old_file_is_replaced_and_never_written_to() -> Outcome {
    let folder = tempfile::tempdir()?;
    let (path, link) = (folder.path().join("quick.sav"), folder.path().join("link"));
    let mut run = Run::new(1, 5);
    schema().save(&path, &mut run.world, &run.scheduler)?;
    let old = fs::read(&path)?;
    fs::hard_link(&path, &link)?;
    run.steps(50)?;
    schema().save(&path, &mut run.world, &run.scheduler)?;
    assert_eq!(fs::read(link)?, old);
    assert_ne!(fs::read(path)?, old);
    Ok(())
}

#[test]
fn a_save_that_could_not_be_loaded_does_not_replace_the_old_one() -> Outcome {
    #[derive(Clone, Serialize, Deserialize)]
    struct Loose {
        #[serde(skip_serializing)]
        _number: u32,
    }

    let schema = schema().component::<Loose>("loose");
    let folder = tempfile::tempdir()?;
    for (name, culprit) in [("quick.sav", "loose"), ("quick.json", "loose")] {
        let (path, mut run) = (folder.path().join(name), Run::new(1, 5));
        schema.save(&path, &mut run.world, &run.scheduler)?;
        let old = fs::read(&path)?;
        run.world.spawn((Loose { _number: 1 },));
        let error = schema
            .save(&path, &mut run.world, &run.scheduler)
            .unwrap_err();
        assert!(matches!(error, Error::Unwritable { .. }));
        assert!(error.to_string().contains(culprit), "{error}");
        assert_eq!(fs::read(path)?, old);
    }
    Ok(())
}

#[test]
fn a_missing_file_or_a_folder_is_named() -> Outcome {
    let folder = tempfile::tempdir()?;
    let mut run = Run::new(1, 1);
    for path in [folder.path().join("no/such.sav"), folder.path().to_owned()] {
        let errors = [
            schema().load(&path).err(),
            schema().save(&path, &mut run.world, &run.scheduler).err(),
        ];
        for error in errors {
            let error = error.ok_or("it succeeded")?;
            assert!(matches!(error, Error::Io { .. }));
            assert!(
                error.to_string().starts_with(&path.display().to_string()),
                "{error}"
            );
        }
    }
    Ok(())
}

#[cfg(unix)]
#[test]
fn saving_over_a_symbolic_link_writes_its_target_and_keeps_its_permissions() -> Outcome {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use hecs_desk::replay::EventLog;

    let folder = tempfile::tempdir()?;
    let [link, between, target] =
        ["link", "cloud/between", "cloud/target"].map(|name| folder.path().join(name));
    fs::create_dir(folder.path().join("cloud"))?;
    // Each is relative to its own folder, and the target is yet to be made.
    symlink("cloud/between", &link)?;
    symlink("target", &between)?;

    let mut run = Run::new(1, 5);
    schema().save(&link, &mut run.world, &run.scheduler)?;
    fs::set_permissions(&target, fs::Permissions::from_mode(0o600))?;
    run.steps(50)?;
    schema().save(&link, &mut run.world, &run.scheduler)?;
    assert_eq!(Run::from(schema().load(&target)?).state(), run.state());

    let mut sim = run.into_sim();
    sim.record();
    sim.save_recording(&link)?;
    sim.replay(&target)?;
    EventLog::new().save(&link)?;
    EventLog::load(&target)?;

    assert!(link.is_symlink() && between.is_symlink());
    assert_eq!(fs::metadata(&target)?.permissions().mode() & 0o777, 0o600);
    Ok(())
}

#[cfg(unix)]
#[test]
fn a_link_that_leads_back_to_itself_is_refused_and_left_alone() -> Outcome {
    let (folder, mut run) = (tempfile::tempdir()?, Run::new(1, 1));
    let link = folder.path().join("link");
    std::os::unix::fs::symlink("link", &link)?;
    let result = schema().save(&link, &mut run.world, &run.scheduler);
    assert!(matches!(result, Err(Error::Io { .. })), "{result:?}");
    assert!(link.is_symlink());
    Ok(())
}

#[test]
fn a_name_may_be_as_long_as_the_system_allows() -> Outcome {
    let (folder, mut sim) = (tempfile::tempdir()?, Sim::<Game>::new());
    for length in [250, 255] {
        let path = folder.path().join("a".repeat(length));
        sim.save(&path)?;
        sim.load(&path)?;
    }
    Ok(())
}

#[test]
fn a_save_removes_the_temporary_files_of_dead_writers_and_no_other() -> Outcome {
    let folder = tempfile::tempdir()?;
    let names = [".hecs-desk-0-1.tmp", ".hecs-desk-0-2.tmp", ".quick.backup"];
    let [dead, busy, users] = names.map(|name| folder.path().join(name));
    fs::write(&dead, "half")?;
    fs::write(&users, "mine")?;
    let writer = fs::File::create(&busy)?;
    writer.lock()?;
    Sim::<Game>::new().save(folder.path().join("quick"))?;
    assert_eq!(
        [dead, busy, users].map(|it| it.exists()),
        [false, true, true]
    );
    Ok(())
}

#[test]
fn every_way_of_saving_refuses_a_world_that_does_not_fit_its_scheduler() -> Outcome {
    let (folder, mut run) = (tempfile::tempdir()?, Run::new(1, 5));
    run.steps(20)?;
    let mut sim = Sim::<Game>::from_parts(run.world, hecs_desk::Scheduler::new());
    sim.set_schema(schema());
    let path = folder.path().join("quick");
    sim.record();
    let results = [
        sim.save(&path),
        sim.save_to_bytes(Format::Binary).map(drop),
        sim.autosave(&path).and_then(|()| sim.finish_autosaves()),
        sim.save_recording(&path),
    ];
    let errors = results.map(|result| result.map_err(|error| error.to_string()));
    assert!(errors.iter().all(|error| *error == errors[0]), "{errors:?}");
    assert!(
        errors[0]
            .as_ref()
            .is_err_and(|it| it.contains("would not load again"))
    );
    Ok(())
}
