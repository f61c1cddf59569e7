//! The fuzzer's starting inputs, and each one that it has found a fault with.

#[path = "../fuzz/parsers/src/checks.rs"]
mod checks;

use crate::support::{files_in, repository_file};

#[test]
fn each_parser_passes_its_check_on_every_kept_input() {
    for (parser, check) in checks::ALL {
        for file in files_in(&repository_file(&format!("tests/fuzz/parsers/inputs/{parser}"))) {
            println!("{}", file.display());
            check(&std::fs::read(file).unwrap());
        }
    }
}
