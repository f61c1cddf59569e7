//! What every client command is given.

use std::io;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use crate::client::{Client, ClientOptions};
use crate::output::{self, Column, Format, Table};

pub struct Context {
    pub client: Client,
    pub json: bool,
}

impl Context {
    pub fn new(options: &ClientOptions) -> Result<Self> {
        Ok(Self { client: Client::new(options)?, json: options.json })
    }

    /// Prints `reply` if JSON was asked for, and otherwise leaves it to `for_people`.
    pub fn show(
        &self,
        reply: &impl Serialize,
        for_people: impl FnOnce() -> io::Result<()>,
    ) -> Result<()> {
        Ok(if self.json { output::json(reply) } else { for_people() }?)
    }

    /// In JSON, the items go under `field`. `if_empty` is a remark for people.
    pub fn show_list<T: Serialize>(
        &self,
        field: &str,
        items: &[T],
        columns: &[Column<T>],
        if_empty: &str,
    ) -> Result<()> {
        if items.is_empty() && !self.json {
            output::remark(if_empty);
            return Ok(());
        }
        self.show(&json!({field: items}), || Table::of(columns, items))
    }

    /// Without `--format`, `--json` chooses.
    pub fn format(&self, chosen: Option<Format>) -> Format {
        chosen.unwrap_or(if self.json { Format::Jsonl } else { Format::Csv })
    }
}
