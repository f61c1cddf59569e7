//! The bucket that CloudFront's standard log is delivered to.

use std::io::Write;
use std::sync::Arc;

use flate2::write::GzEncoder;
use jiff::SignedDuration;
use linnet_aggregator::{AggregateError, LogFiles};
use linnet_domain::log_line::STANDARD_FIELDS;
use serde_json::{Map, Value};
use tempfile::TempDir;

use super::failing_files::FailingFiles;
use super::roles;
use crate::support::{App, files_in};

pub struct LogBucket {
    pub files: FailingFiles,
    pub folder: TempDir,
}

impl LogBucket {
    pub fn new(app: &App) -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { files: FailingFiles::new(folder.path(), app.network().clone()), folder }
    }

    /// Takes lines of the real-time log, and delivers them as the standard log has them.
    pub fn deliver(&self, name: &str, lines: &str) {
        self.deliver_text(name, &lines.lines().map(standard_line).collect::<String>());
    }

    pub fn deliver_text(&self, name: &str, text: &str) {
        let mut gzip = GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(text.as_bytes()).unwrap();
        self.deliver_bytes(name, &gzip.finish().unwrap());
    }

    pub fn deliver_bytes(&self, name: &str, bytes: &[u8]) {
        let folder = self.folder.path().join("AWSLogs");
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join(name), bytes).unwrap();
    }

    pub fn names(&self) -> Vec<String> {
        let files = files_in(self.folder.path()).into_iter();
        let mut names: Vec<_> = files
            .map(|file| file.strip_prefix(self.folder.path()).unwrap().display().to_string())
            .collect();
        names.sort();
        names
    }

    /// One run of the scheduled function.
    pub async fn count(&self, app: &App) -> Result<(), AggregateError> {
        let files = LogFiles { bucket: Arc::new(self.files.clone()), counter: app.line_counter() };
        roles::run_as(
            "AggregateFunction",
            files.count(&app.clock.deadline_in(SignedDuration::from_mins(3))),
        )
        .await
    }
}

/// What is no click line stays as it is.
pub fn standard_line(line: &str) -> String {
    let columns: Vec<_> = line.trim_end().split('\t').collect();
    if columns.len() != STANDARD_FIELDS.len() {
        return format!("{line}\n");
    }
    let mut fields: Map<_, _> = STANDARD_FIELDS
        .into_iter()
        .zip(&columns)
        .map(|(name, &value)| (name.to_owned(), value.into()))
        .collect();
    fields["timestamp(ms)"] = columns[0].replace('.', "").into();
    format!("{}\n", Value::Object(fields))
}
