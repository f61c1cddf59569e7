#![no_main]

mod checks;

use std::sync::LazyLock;

static CHECK: LazyLock<fn(&[u8])> = LazyLock::new(|| {
    let name = std::env::var("LINNET_PARSER").expect("LINNET_PARSER names the parser");
    checks::ALL.into_iter().find(|(each, _)| *each == name).expect("a parser has that name").1
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| CHECK(input));
