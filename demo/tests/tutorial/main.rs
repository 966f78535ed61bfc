//! The tutorial's code is that of the examples, which are compiled, and the starter stays short
//! and easy to save.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

fn in_package(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Git may check files out with CRLF.
fn read(path: &str) -> String {
    let text = fs::read_to_string(in_package(path));
    let text = text.unwrap_or_else(|error| panic!("{path}: {error}"));
    text.replace("\r\n", "\n")
}

/// Each block of Rust on the page, with the file that the last link before it names.
fn listings() -> Vec<(String, String)> {
    let page = read("../docs/tutorial.md");
    let parts: Vec<_> = page.split("```").collect();
    let listings = parts.chunks_exact(2).filter_map(|pair| {
        let (language, code) = pair[1].split_once('\n')?;
        if ["sh", "text", "diff"].contains(&language) {
            return None;
        }
        let link = pair[0].rsplit_once("(../demo/examples/tutorial/");
        let file = link.and_then(|link| link.1.split_once(')'));
        let file = file.unwrap_or_else(|| panic!("no link says where this is from:\n{code}"));
        Some((file.0.to_owned(), code.to_owned()))
    });
    listings.collect()
}

#[test]
fn every_listing_is_the_whole_of_its_file() {
    for (file, code) in listings() {
        let compiled = read(&format!("examples/tutorial/{file}"));
        assert_eq!(code, compiled, "the page and {file} differ");
    }
}

#[test]
fn every_file_is_on_the_page_and_every_step_is_compiled_from_what_came_before_it() {
    let manifest = read("Cargo.toml");
    let (mut shown, mut compiled) = (BTreeSet::new(), BTreeSet::new());
    for (file, code) in listings() {
        if manifest.contains(&format!("\"examples/tutorial/{file}\"")) {
            let modules = code.lines().filter_map(|line| line.strip_prefix("mod "));
            compiled.extend(modules.map(|module| module.replace(';', ".rs")));
            assert!(compiled.is_subset(&shown), "{file} needs a later listing");
            compiled.insert(file.clone());
        }
        shown.insert(file);
    }
    let files = fs::read_dir(in_package("examples/tutorial")).unwrap();
    let files = files.map(|file| file.unwrap().file_name().into_string().unwrap());
    assert_eq!(shown, files.collect());
    assert_eq!(shown, compiled);
}

#[test]
fn the_starter_is_under_a_hundred_lines() {
    assert!(read("examples/starter.rs").lines().count() < 100);
}

/// The lines that the page's diff adds, each with the line that it follows.
fn additions() -> Vec<(String, String)> {
    let page = read("../docs/tutorial.md");
    let (_, rest) = page.split_once("```diff\n").unwrap();
    let lines: Vec<_> = rest.lines().take_while(|line| *line != "```").collect();
    let added = lines.windows(2).filter(|pair| pair[1].starts_with('+'));
    let line = |marked: &str| format!("{}\n", &marked[1..]);
    added.map(|pair| (line(pair[0]), line(pair[1]))).collect()
}

#[test]
fn the_starter_with_saving_is_the_starter_and_the_lines_on_the_page() {
    let mut patched = read("examples/starter.rs");
    for (before, added) in additions() {
        assert_eq!(patched.matches(&before).count(), 1, "{before}");
        patched = patched.replace(&before, &format!("{before}{added}"));
    }
    assert_eq!(patched, read("examples/starter_with_saving.rs"));
}

#[test]
fn saving_leaves_the_loop_as_it_is() {
    let main_loop = |file: &str| {
        let code = read(file);
        let (_, rest) = code.split_once("\n    while let ").unwrap();
        rest.split_once("\n    }\n").unwrap().0.to_owned()
    };
    assert_eq!(
        main_loop("examples/starter.rs"),
        main_loop("examples/starter_with_saving.rs")
    );
}
