//! Options from a page's address, and what is wrong with them in the words of an address.

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Arg, Command, Error, FromArgMatches};

use super::Options;

/// Reads parameters as `quad_url` gives them: `--scene=gas`, `--json`, `--at=5 spawn 100`.
///
/// Other sites add their own to a link, so an unknown one is only named in a note.
pub(super) fn parse(command: Command, parameters: &[String]) -> Result<Options, Error> {
    let mut command = command.override_usage("?scene=gas&objects=500&json");
    command.build();
    let (mut flags, mut scenes, mut unknown) = (vec![String::new()], Vec::new(), Vec::new());
    for parameter in parameters {
        let parameter = parameter.trim_start_matches('-');
        let (name, value) = parameter.split_once('=').unwrap_or((parameter, ""));
        let is_option = |option: &Arg| option.get_long() == Some(name);
        let is_scene = |scene: &Arg| {
            let known = scene.get_possible_values();
            value.is_empty() && known.iter().any(|known| known.matches(name, true))
        };
        match name {
            "scene" => scenes.push(value.to_owned()),
            "at" => {
                flags.push("--at".to_owned());
                flags.extend(
                    value
                        .splitn(2, ' ')
                        .map(|it| it.trim_matches('"').to_owned()),
                );
            }
            "h" | "V" if value.is_empty() => flags.push(format!("-{name}")),
            // `load` is both.
            _ if command.get_positionals().any(is_scene) => scenes.push(name.to_owned()),
            _ if command.get_arguments().any(is_option) => flags.push(format!("--{parameter}")),
            _ => unknown.push(format!("{name:?}")),
        }
    }
    if scenes.len() > 1 {
        let cause = "the address names more than one scene";
        return Err(Error::raw(ErrorKind::ArgumentConflict, cause));
    }
    let found = command.try_get_matches_from([flags, vec!["--".to_owned()], scenes].concat())?;
    let note = (!unknown.is_empty()).then(|| {
        let unknown = unknown.join(", ");
        format!("note: ignored in the address: {unknown}. ?help lists the options.")
    });
    let options = Options::from_arg_matches(&found)?;
    Ok(Options { note, ..options })
}

/// The text of help or of a fault, without dashes and without advice for a command line.
pub(super) fn explain(mut refusal: Error) -> String {
    if !refusal.use_stderr() {
        return refusal
            .to_string()
            .replace("--at 5", "at=5")
            .replace("--", "");
    }
    for kind in [ContextKind::InvalidArg, ContextKind::PriorArg] {
        // It is written as `--seed <N>` or `[SCENE]`.
        if let Some(ContextValue::String(option)) = refusal.get(kind) {
            let name = option.split(' ').next().unwrap_or_default();
            let name = name.trim_matches(['-', '[', ']']).to_lowercase();
            refusal.insert(kind, ContextValue::String(name));
        }
    }
    let text = refusal.to_string();
    text.split("\n\n").next().unwrap_or_default().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(query: &str) -> Result<Options, String> {
        let command = Options::command_for(&[("balls", ""), ("gas", ""), ("load", "")]);
        let parameters: Vec<_> = query.split('&').map(|it| format!("--{it}")).collect();
        parse(command, &parameters).map_err(explain)
    }

    #[test]
    fn a_bare_name_is_a_scene_and_a_tracking_tag_is_only_noted() {
        let options = read("gas&utm_source=feed&objects=5&s=20").unwrap();
        assert_eq!(
            (options.scene.as_deref(), options.objects),
            (Some("gas"), Some(5))
        );
        assert!(options.note.unwrap().contains(r#""utm_source", "s""#));
        assert_eq!(read("scene=gas&json").unwrap().note, None);
        assert_eq!(read("load").unwrap().scene.as_deref(), Some("load"));
        assert_eq!(read(r#"at=5 "spawn 100""#).unwrap().at, ["5", "spawn 100"]);
    }

    #[test]
    fn a_fault_is_named_without_advice_for_a_command_line() {
        for (query, cause) in [
            ("scene", "a value is required for 'scene'"),
            ("scene=gs", "possible values: balls"),
            ("gas&scene=load", "more than one scene"),
            ("seed", "a value is required for 'seed'"),
            ("seed=x", "invalid value 'x' for 'seed'"),
            ("seed=1&seed=2", "'seed' cannot be used multiple times"),
            ("json=yes", "unexpected value 'yes' for 'json'"),
            ("at=5", "2 values required for 'at'"),
            ("help", "objects <N>"),
        ] {
            let text = read(query).unwrap_err();
            assert!(text.contains(cause), "{query}: {text}");
            assert!(
                !text.contains("--") && !text.contains("hecs-desk-demo"),
                "{text}"
            );
        }
    }
}
