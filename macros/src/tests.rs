//! Each misuse gets a message that says what to do, on the words at fault.
//! What correct uses do is tested in the library's `tests/derive`.

/// Each error's message, and the source that it points at.
fn errors(source: &str) -> Vec<(String, String)> {
    let error = crate::derive(source.parse().unwrap()).expect_err(source);
    let describe = |error: syn::Error| (error.to_string(), error.span().source_text().unwrap());
    error.into_iter().map(describe).collect()
}

#[track_caller]
fn refused(source: &str, message: &str, at: &str) {
    let errors = errors(source);
    assert_eq!(errors.len(), 1, "{source}: {errors:?}");
    assert!(errors[0].0.contains(message), "{source}: {errors:?}");
    assert_eq!(errors[0].1, at, "{source}");
}

#[track_caller]
fn variant_refused(variant: &str, message: &str, at: &str) {
    refused(&format!("enum Game<T> {{ {variant} }}"), message, at);
}

#[test]
fn a_union_is_refused() {
    refused("union Game { a: u8 }", "not for a union", "union");
}

#[test]
fn a_lifetime_is_refused() {
    refused("enum Game<'a> { Say(&'a str) }", "cannot borrow", "'a");
}

#[test]
fn an_unknown_option_lists_the_known_ones() {
    let message = "unknown option `sytem`: expected `system`, `priority = N`, `nested`, `kind = Name` or `key`";
    variant_refused("#[event(sytem)] A", message, "sytem");
    refused("#[event(sytem)] struct Game;", message, "sytem");
}

#[test]
fn an_attribute_without_options_is_refused() {
    for attr in ["#[event]", "#[event()]", "#[event = \"system\"]"] {
        variant_refused(&format!("{attr} A"), "options in parentheses", attr);
    }
}

#[test]
fn an_option_given_twice_is_refused() {
    for option in ["system", "nested", "priority = 1", "kind = K"] {
        let name = option.split(' ').next().unwrap();
        let message = format!("`{name}` is given twice");
        let apart = format!("#[event({option})] #[event({option})] A(B)");
        variant_refused(&apart, &message, name);
        variant_refused(&format!("#[event({option}, {option})] A"), &message, name);
    }
}

#[test]
fn a_priority_must_fit_an_i8() {
    for value in ["128", "-129", "1.5", "\"5\"", "true"] {
        let variant = format!("#[event(priority = {value})] A");
        variant_refused(&variant, "from -128 to 127", value);
    }
    for value in ["127", "-128", "0x10", "HIGH", "-HIGH", "i8::MAX - 1"] {
        let source = format!("#[event(priority = {value})] struct Game;");
        assert!(crate::derive(source.parse().unwrap()).is_ok(), "{value}");
    }
}

#[test]
fn a_missing_or_unwanted_value_shows_the_right_form() {
    variant_refused("#[event(priority)] A", "`priority = 5`", "priority");
    variant_refused("#[event(priority(5))] A", "`priority = 5`", "priority");
    variant_refused("#[event(system = 1)] A", "`system = false`", "system");
    variant_refused("#[event(nested = B)] A(B)", "takes no value", "nested");
    variant_refused("A(#[event(key = 1)] B)", "`key` takes no value", "key");
    refused("#[event(kind)] enum Game {}", "`kind = Name`", "kind");
    refused("#[event(kind = \"K\")] enum G {}", "without quotes", "kind");
}

#[test]
fn a_system_event_with_a_priority_is_refused() {
    for source in [
        "enum Game { #[event(system, priority = 1)] A }",
        "#[event(system)] enum Game { #[event(priority = 1)] A }",
        "#[event(system, priority = 1)] struct Game;",
    ] {
        refused(source, "a system event has no priority", "priority");
    }
}

#[test]
fn a_nested_variant_needs_exactly_one_field() {
    for fields in ["", "()", "(A, B)", "{ a: A, b: B }"] {
        let variant = format!("#[event(nested)] Door {fields}");
        variant_refused(&variant, "exactly one field: `Door(DoorEvent)`", "Door");
    }
}

#[test]
fn a_nested_variant_cannot_override_its_module() {
    let message = "has its own `priority` and `system`";
    variant_refused("#[event(nested, system)] A(B)", message, "system");
    variant_refused("#[event(nested, priority = 1)] A(B)", message, "priority");
}

#[test]
fn a_type_is_nested_only_once() {
    let variants = "#[event(nested)] Front(Door), #[event(nested)] Back(Door)";
    variant_refused(variants, "already nested in `Front`", "Door");
}

#[test]
fn a_nested_kind_cannot_be_generic() {
    let message = "`#[event(nested, kind = Name)]`";
    variant_refused("#[event(nested)] A(T)", message, "T");
    variant_refused("#[event(nested)] A(Mail<[T; 2]>)", message, "Mail<[T; 2]>");
    variant_refused("#[event(nested, kind = T::Kind)] A(T)", message, "T::Kind");
    let source = "enum Game<const N: usize> { #[event(nested)] A(Mail<N>) }";
    refused(source, message, "Mail<N>");
}

#[test]
fn an_option_in_the_wrong_place_is_told_where_it_goes() {
    refused("#[event(nested)] struct G(A);", "on the variant", "nested");
    variant_refused("#[event(kind = K)] A", "goes on the enum", "kind");
    let attr = "#[event(nested)]";
    variant_refused(&format!("A({attr} B)"), "not on a field", "nested");
    refused(&format!("struct G({attr} B);"), "not on a field", "nested");
    variant_refused("A(#[event(key, system)] B)", "not on a field", "system");
    variant_refused("#[event(key)] A(B)", "goes on a field", "key");
    refused("#[event(key)] struct G(B);", "goes on a field", "key");
}

#[test]
fn a_nested_variant_has_no_key() {
    let field = "#[event(key)] B";
    variant_refused(
        &format!("#[event(nested)] A({field})"),
        "its own kinds",
        field,
    );
    variant_refused("#[event(nested, key)] A(B)", "goes on a field", "key");
}

#[test]
fn a_key_must_mean_the_same_in_the_kind() {
    let message = "a key cannot depend on a generic parameter";
    variant_refused("A(#[event(key)] Option<T>)", message, "Option<T>");
    let source = "struct G<const N: usize>(#[event(key)] [u8; N]);";
    refused(source, message, "[u8; N]");
    variant_refused("A(#[event(key)] Id<Self>)", "name for `Self`", "Id<Self>");
}

#[test]
fn the_name_of_the_kind_is_a_new_word() {
    for name in ["Game", "kinds::Kind", "Kind<u8>"] {
        let source = format!("#[event(kind = {name})] enum Game {{}}");
        refused(&source, "one word other than `Game`", name);
    }
}

#[test]
fn faults_in_several_variants_are_reported_together() {
    let errors = errors("enum Game { #[event(a)] A, B, #[event(c)] C }");
    let places: Vec<&str> = errors.iter().map(|(_, at)| at.as_str()).collect();
    assert_eq!(places, ["a", "c"]);
}

#[test]
fn the_kind_is_as_visible_and_as_open_as_the_event() {
    let expand = |source: &str| crate::derive(source.parse().unwrap()).unwrap().to_string();
    let open = expand("#[non_exhaustive] pub(crate) enum Game { A }");
    assert!(open.contains("# [non_exhaustive] pub (crate) enum GameKind"));
    let closed = expand("enum Game { A }");
    assert!(!closed.contains("non_exhaustive") && !closed.contains("pub"));
}
