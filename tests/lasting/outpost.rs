//! The example server, as a process of its own.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::{thread, time::Duration};

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::Outcome;
use crate::rig::Folder;

const OUTPOST: &str = env!("CARGO_BIN_EXE_outpost");

fn start(command: &mut Command) -> Outcome<Child> {
    Ok(command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?)
}

fn serve(command: &mut Command, orders: Vec<u8>) -> Outcome<Output> {
    let mut server = start(command)?;
    let mut input = server.stdin.take().expect("it is piped");
    thread::spawn(move || input.write_all(&orders));
    Ok(server.wait_with_output()?)
}

fn lines(bytes: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(bytes)
        .lines()
        .map(String::from)
        .collect()
}

/// Every name that was acknowledged is built, and none twice.
fn check(file: &Path, answers: &[String]) -> Outcome {
    let listed = Command::new(OUTPOST).arg(file).arg("--list").output()?;
    assert!(listed.status.success(), "{listed:?}");
    let (built, all) = (
        lines(&listed.stdout),
        BTreeSet::from_iter(lines(&listed.stdout)),
    );
    assert_eq!(built.len(), all.len(), "something was built twice");
    let lost = answers.iter().find(|it| {
        it.strip_prefix("ok ")
            .is_none_or(|name| !all.contains(name))
    });
    assert_eq!(lost, None);
    Ok(())
}

#[test]
fn no_kill_loses_or_doubles_an_order() -> Outcome {
    let (folder, mut dice, mut acknowledged) = (Folder::new()?, Pcg32::seed_from_u64(1), 0);
    for life in 0..20 {
        let (file, mut answers) = (folder.path(&format!("{life}.db")), Vec::new());
        for kill in 0..15 {
            let mut server = start(Command::new(OUTPOST).arg(&file))?;
            let mut input = server.stdin.take().expect("it is piped");
            let mut output = BufReader::new(server.stdout.take().expect("it is piped")).lines();
            // Some end their input, so that the kill may come during the close.
            let count = [5, u32::MAX][kill % 2];
            thread::spawn(move || {
                (0..count).try_for_each(|order| {
                    thread::sleep(Duration::from_micros(100));
                    input.write_all(format!("build {kill}-{order}\n").as_bytes())
                })
            });
            // The others are killed while they open the file, or recover.
            if dice.random_bool(0.6) {
                answers.push(output.next().expect("it answers")?);
            }
            thread::sleep(Duration::from_micros(dice.random_range(0..8000)));
            server.kill()?;
            answers.extend(output.map_while(Result::ok));
            assert_eq!(lines(&server.wait_with_output()?.stderr), [""; 0]);
        }
        check(&file, &answers)?;
        acknowledged += answers.len();
    }
    assert!(acknowledged > 300, "{acknowledged}");
    Ok(())
}

#[test]
fn orders_are_read_as_people_type_them() -> Outcome {
    let folder = Folder::new()?;
    let orders =
        "\u{feff}build mill\r\n\r\n  BUILD   old 'barn'; --  \r\nbuild\nraze mill\nbuild café";
    let served = serve(
        Command::new(OUTPOST).arg(folder.path("a.db")),
        orders.into(),
    )?;
    assert_eq!(
        lines(&served.stdout),
        ["ok mill", "ok old 'barn'; --", "ok café"]
    );
    assert_eq!(lines(&served.stderr).len(), 2);
    check(&folder.path("a.db"), &lines(&served.stdout))
}

#[test]
fn a_second_process_is_refused_and_the_first_goes_on() -> Outcome {
    let folder = Folder::new()?;
    let mut first = start(Command::new(OUTPOST).arg(folder.path("a.db")))?;
    let (mut input, output) = first
        .stdin
        .take()
        .zip(first.stdout.take())
        .expect("they are piped");
    let (mut output, mut answers) = (BufReader::new(output).lines(), Vec::new());
    for name in ["mill", "barn"] {
        writeln!(input, "build {name}")?;
        answers.push(output.next().expect("it answers")?);
        let second = serve(
            Command::new(OUTPOST).arg(folder.path("a.db")),
            "build shed\n".into(),
        )?;
        assert!(!second.status.success() && lines(&second.stderr)[0].contains("a.db is in use"));
    }
    drop(input);
    assert!(first.wait()?.success());
    check(&folder.path("a.db"), &answers)
}

#[test]
#[cfg(unix)]
fn a_full_disk_is_reported_and_loses_nothing_that_was_acknowledged() -> Outcome {
    let (folder, mut dice) = (Folder::new()?, Pcg32::seed_from_u64(2));
    let (file, order) = (folder.path("a.db"), |_| {
        format!("build {}\n", dice.random::<u128>())
    });
    let orders = Vec::from_iter((0..20_000).map(order));
    let mut answers = lines(
        &serve(
            Command::new(OUTPOST).arg(&file),
            orders[..9].concat().into(),
        )?
        .stdout,
    );
    // A limit on the size of files makes writes fail as a full disk would.
    let limited = [
        "-c",
        "trap '' XFSZ; ulimit -f 400; exec \"$0\" \"$1\"",
        OUTPOST,
    ];
    let served = serve(
        Command::new("sh").args(limited).arg(&file),
        orders[9..].concat().into(),
    )?;
    answers.extend(lines(&served.stdout));
    assert!(
        !served.status.success() && (10..20_000).contains(&answers.len()),
        "{}",
        answers.len()
    );
    assert!(String::from_utf8_lossy(&served.stderr).contains("the disk is full"));
    check(&file, &answers)
}
