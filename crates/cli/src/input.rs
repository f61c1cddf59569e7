use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};

/// A file, or standard input.
pub struct Input {
    pub name: String,
    pub source: Box<dyn Read + Send>,
    pub length: Option<u64>,
}

impl Input {
    pub fn open(path: &Path) -> Result<Self> {
        if path == "-" {
            let name = "standard input".to_owned();
            return Ok(Self { name, source: Box::new(io::stdin()), length: None });
        }
        let name = path.display().to_string();
        let file = File::open(path).with_context(|| format!("cannot open {name}"))?;
        let length = Some(file.metadata()?.len()).filter(|&length| length > 0);
        Ok(Self { name, source: Box::new(file), length })
    }
}
