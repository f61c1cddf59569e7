mod app;
mod aws;
mod browser;
#[cfg(target_os = "linux")]
pub mod disk;
mod files;
mod http;
mod platform;
mod process;
mod routes;
mod servers;
mod terminal;

pub use app::{App, BROWSER, Instance, ROOT_KEY, Row};

pub use aws::faults::Fault;
pub use aws::log_bucket::{LogBucket, standard_line};
pub use aws::races::{Work, interleave};
pub use aws::stream::{Shard, address, click_line};
pub use aws::{roles, template};
pub use browser::{Browser, Page, password_form};
pub use files::{copy_folder, files_in, picture, text_of, with_blocks_unpacked};
pub use http::{Call, Reply, get, patch, post, put, request, token_in};
pub use linnet_service::Platform;
pub use macro_rules_attribute::apply;
pub(crate) use platform::on_both_platforms;
pub use platform::{Database, all_items};
pub use process::{Server, eventually, failure, linnet};
pub use routes::{fill, routes_of};
pub use servers::provider::{FakeProvider, account};
pub use servers::receiver::{Message, Receiver};
pub use servers::site::{Site, untrusted_site};
pub use terminal::{Printed, SOURCE_KEY, Terminal};

pub fn repository_file(path: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}
