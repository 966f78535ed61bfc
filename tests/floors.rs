//! Each module imports only those on the floors below it, as docs/ARCHITECTURE.md draws them.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// From the bottom up. The modules of one floor do not know each other.
const LIBRARY: &[&str] = &[
    "scale prefetch borrows versioned ticket",
    "time calendar",
    "error event",
    "pacer motion nesting scheduled",
    "scheduler",
    "formats sampling",
    "sim",
    "cohort sleep store",
    "built_in flow script",
    "monitor trace",
    "realtime replay save",
    "keep",
    "contact queueing regions",
    "prelude",
];

const DEMO: &[&str] = &[
    "paint platform",
    "console scene theme",
    "cli",
    "any_sim",
    "scenes visualizer",
    "run",
    "headless window",
];

/// The first name of each path that follows a `prefix`, with `{..}` groups opened.
fn names_after<'a>(prefix: &str, code: &'a str) -> Vec<&'a str> {
    let name = |path: &'a str| {
        path.trim()
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .next()
    };
    let mut names = Vec::new();
    for path in code.split(prefix).skip(1) {
        names.extend(name(path));
        let mut depth = 0;
        for (at, sign) in path.match_indices(['{', '}', ',']) {
            depth += i32::from(sign == "{") - i32::from(sign == "}");
            if !path.starts_with('{') || depth == 0 {
                break;
            }
            names.extend(name(&path[at + 1..]).filter(|_| depth == 1 && sign != "}"));
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

/// The code of a file, or of all in a folder, without comments.
fn code(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(folder) => folder.map(|entry| code(&entry.unwrap().path())).collect(),
        Err(_) => (fs::read_to_string(path).unwrap_or_default().lines())
            .filter_map(|line| line.split("//").next())
            .collect(),
    }
}

/// Each import that does not go down.
fn ways_up(folder: &str, floors: &[&str]) -> Vec<String> {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let (root, mut floor_of) = (code(&src.join("lib.rs")), BTreeMap::new());
    for (number, floor) in floors.iter().enumerate() {
        for module in floor.split(' ') {
            let exports = names_after(&format!("pub use {module}::"), &root);
            floor_of.extend(
                exports
                    .into_iter()
                    .chain([module])
                    .map(|it| (it, (number, module))),
            );
        }
    }
    let mut faults = Vec::new();
    for path in fs::read_dir(&src)
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        let (module, code) = (path.file_stem().unwrap().to_str().unwrap(), code(&path));
        let Some(&(own, _)) = floor_of.get(module) else {
            assert!(["lib", "main"].contains(&module), "{module} has no floor");
            continue;
        };
        for (floor, other) in names_after("crate::", &code)
            .iter()
            .filter_map(|it| floor_of.get(it))
        {
            faults
                .extend((*floor >= own && *other != module).then(|| format!("{module}: {other}")));
        }
    }
    faults
}

#[test]
fn the_librarys_modules_import_only_from_below() {
    assert_eq!(ways_up("../src", LIBRARY), [""; 0]);
    let upside_down: Vec<_> = LIBRARY.iter().rev().copied().collect();
    assert!(ways_up("../src", &upside_down).contains(&"sim: scheduler".into()));
}

#[test]
fn the_demos_modules_import_only_from_below() {
    assert_eq!(ways_up("../demo/src", DEMO), [""; 0]);
}
