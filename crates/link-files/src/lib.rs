//! Files of links: reading what shorteners and spreadsheets write, and writing Linnet's own exports.
//!
//! Where a file can be read in two ways, nothing is guessed. The error names the flag that settles it.

mod error;
mod export;
mod formats;
mod host_list;
mod layout;
mod options;
mod reader;
mod record;
mod row;
mod sample;
mod spool;
mod survey;
mod text;
mod values;

pub use encoding_rs::Encoding;
pub use error::{FileError, RowError};
pub use export::ExportedLink;
pub use host_list::HostList;
pub use layout::field::{Field, Mapping};
pub use options::{DomainId, ReadOptions};
pub use reader::{Findings, ObjectReader, Reader, Row};
pub use record::{Position, Record};
pub use row::names::OldName;
pub use row::old_link::{OldLink, Owner};
pub use row::password::OldPassword;
pub use sample::{SampleColumn, sample};
pub use spool::Spool;
pub use text::spreadsheet::SheetWriter;
pub use values::count;
pub use values::dates::{DateError, DateOrder, Dates};

/// Property tests run the same cases every time, so a failure can be repeated.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
