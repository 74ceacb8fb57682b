//! Each file in `ui/` makes one kind of mistake, and its `.stderr` is what the user sees.
//! `TRYBUILD=overwrite` refreshes them.

#[test]
fn each_mistake_gives_its_message() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
