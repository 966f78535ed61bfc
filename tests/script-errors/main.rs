//! What the compiler says of a script that is wrong. `TRYBUILD=overwrite` renews the expected text.

#[test]
fn each_error_is_at_the_users_line_and_says_what_to_write() {
    trybuild::TestCases::new().compile_fail("wrong/*.rs");
}
