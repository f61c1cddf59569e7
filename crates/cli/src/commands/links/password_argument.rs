use std::io::stdin;

use anyhow::{Context, Result};

/// `-` stands for a line of standard input, which keeps the password out of the shell's history.
pub fn read(argument: String) -> Result<String> {
    if argument != "-" {
        return Ok(argument);
    }
    let line = stdin().lines().next().transpose().context("cannot read the password")?;
    line.context("standard input has no password")
}
