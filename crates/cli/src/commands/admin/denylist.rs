use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use linnet_domain::Host;
use linnet_link_files::HostList;
use linnet_wire::{DeniedReply, DenyRequest, DenylistReply};
use serde_json::json;

use crate::context::Context;
use crate::input::Input;
use crate::output::{self, counted};

/// Even the longest hosts keep a request under 1 MB.
const HOSTS_A_REQUEST: usize = 4_000;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Deny hosts and their subdomains. Links that lead there stop working
    Add {
        #[arg(required = true, value_name = "HOST", value_parser = Host::parse_listed)]
        hosts: Vec<Host>,
    },
    /// Deny every host in a file
    #[command(after_help = "The file has a host on each line, is in hosts-file form \
        (0.0.0.0 bad.example), or is a table with a column named host or domain. # begins a comment.")]
    Load {
        /// The file, or - for standard input
        file: PathBuf,
    },
    /// Take a host off the list
    Remove {
        #[arg(value_parser = Host::parse_listed)]
        host: Host,
    },
    /// Print the list, in a form that `load` reads
    List,
}

pub async fn run(context: &Context, command: Command) -> Result<()> {
    match command {
        Command::Add { hosts } => deny(context, hosts.into_iter().collect()).await,
        Command::Load { file } => load(context, &file).await,
        Command::Remove { host } => {
            context.client.delete(&["denylist", host.as_str()]).done().await?;
            let reply = json!({"removed": host.as_str()});
            context.show(&reply, || output::line(format_args!("Removed {host}")))
        }
        Command::List => {
            let hosts = context.client.get(&["denylist"]).all::<DenylistReply>().await?;
            context.show(&json!({"hosts": hosts}), || hosts.iter().try_for_each(output::line))
        }
    }
}

async fn load(context: &Context, file: &Path) -> Result<()> {
    let Input { name, source, .. } = Input::open(file)?;
    let list = HostList::read(source).with_context(|| format!("cannot read {name}"))?;
    for (line, cause) in &list.rejected {
        output::remark(format_args!("line {line}: rejected: {cause}"));
    }
    ensure!(!list.hosts.is_empty(), "{name} has no hosts");
    deny(context, list.hosts).await?;
    let rejected = counted(list.rejected.len() as u64, "line");
    ensure!(list.rejected.is_empty(), "{rejected} did not go in; mend and load the file again");
    Ok(())
}

async fn deny(context: &Context, hosts: BTreeSet<Host>) -> Result<()> {
    let hosts: Vec<_> = hosts.iter().map(Host::to_string).collect();
    for some in hosts.chunks(HOSTS_A_REQUEST) {
        let call = context.client.post(&["denylist"], &DenyRequest { hosts: some.to_vec() });
        call.repeatable().json::<DeniedReply>().await?;
    }
    let summary = format!("Denied {}", counted(hosts.len() as u64, "host"));
    context.show(&DeniedReply { denied: hosts.len() }, || output::line(summary))
}
