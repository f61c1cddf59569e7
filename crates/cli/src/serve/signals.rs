//! The signals that ask the server to stop.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use futures_util::future::select_all;
use tokio::signal::unix::{Signal, SignalKind, signal};

pub struct StopSignals(Vec<Signal>);

impl StopSignals {
    pub fn listen() -> io::Result<Self> {
        let hangup = (!is_hangup_ignored()).then(SignalKind::hangup);
        let kinds = [SignalKind::interrupt(), SignalKind::terminate()].into_iter().chain(hangup);
        kinds.map(signal).collect::<io::Result<_>>().map(Self)
    }

    pub async fn next(&mut self) {
        select_all(self.0.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
    }
}

/// Under `nohup` it is, and listening for it would undo that. Safe code cannot ask the system, but a
/// child inherits the setting, and shows it by surviving.
fn is_hangup_ignored() -> bool {
    let probe = Command::new("/bin/sh").args(["-c", "kill -HUP $$"]).status();
    probe.is_ok_and(|status| status.signal().is_none())
}
