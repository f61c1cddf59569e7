//! The `linnet` command: a server for one machine, and a client for any deployment.

mod backups;
mod client;
mod commands;
mod context;
mod input;
mod migrate;
mod output;
mod serve;
mod wrong_call;

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use crate::client::{Client, ClientOptions};
use crate::commands::admin::{
    abuse, audit, denylist, domains, grants, keys, members, webhooks, workspaces,
};
use crate::commands::links::{bulk, edit, history, link, list, qr, shorten, tags};
use crate::commands::reports::{clicks, conversions, misses, shares, stats, utm_presets};
use crate::context::Context;
use crate::migrate::{export, import, verify};
use crate::wrong_call::WrongCall;

/// A URL shortener for your own AWS account, or for one machine.
///
/// With no command, it runs `linnet serve`. Most other commands talk to a running Linnet: put its address
/// in LINNET_SERVER and your key in LINNET_KEY.
///
/// A command marked (admin) needs a key with the admin role. One marked (root) needs the root key, which
/// the server shows at its first start.
#[derive(Parser)]
#[command(name = "linnet", version)]
#[command(
    after_help = "Example:\n  linnet shorten https://example.com/menu.pdf --alias menu\n  linnet stats menu\n\n\
    The exit status is 0 on success, 1 if something failed, and 2 if the arguments are wrong."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    client: ClientOptions,
}

#[derive(Subcommand)]
enum Command {
    /// Run Linnet on this machine
    Serve(Box<linnet_server::Options>),
    /// Back up a server's data folder, or an AWS stack, to one file
    Backup(backups::BackupOptions),
    /// Restore a backup into a new data folder or an empty AWS stack
    Restore(backups::RestoreOptions),
    /// Check a data folder for damage
    Check(linnet_server::DataOption),
    /// Mend a damaged data folder, with the help of a backup if there is one
    Repair(backups::RepairOptions),
    /// Make a short link, and print it
    Shorten(shorten::Options),
    /// List and search links
    List(list::Options),
    /// Show a link
    Info(link::LinkArgument),
    /// Request a link's targets now, and show whether they answer
    CheckLink(link::LinkArgument),
    /// Show the clicks of a link or the workspace, with any filters
    Stats(Box<stats::Options>),
    /// Change a link
    Edit(edit::Options),
    /// End a link's A/B test, and send everyone to one variant's address
    Winner {
        #[command(flatten)]
        link: link::LinkArgument,
        /// The variant's name
        variant: String,
    },
    /// Report a sign-up, a sale or another conversion
    Convert(conversions::Options),
    /// Show who changed a link, and how
    History(link::LinkArgument),
    /// Stop a link. Visitors get a notice until you run `edit --enable`
    Disable(link::LinkArgument),
    /// Change many links at once
    #[command(subcommand)]
    Bulk(bulk::Command),
    /// List, rename, merge and remove tags
    #[command(subcommand)]
    Tags(tags::Command),
    /// Draw a link's QR code, or save those of many as one ZIP
    Qr(Box<qr::Options>),
    /// Bring links in from another shortener, a spreadsheet or a Linnet export
    Import(import::Options),
    /// Export all links, or some, as CSV or JSON Lines
    Export(export::Options),
    /// Check that each link of a file or an old service behaves the same here
    Verify(verify::Options),
    /// Export clicks, one row for each
    Clicks(Box<clicks::Options>),
    /// Let someone read one report without a key
    #[command(subcommand)]
    Shares(shares::Command),
    /// Save UTM values for the dashboard's link form
    #[command(subcommand)]
    UtmPresets(utm_presets::Command),
    /// List the short links that people tried and that do not exist (admin)
    Misses(misses::Options),
    /// Delete the stored clicks of one IP address (root)
    Erase(clicks::EraseOptions),
    /// Show or change the workspace's settings, such as its time zone, or make a workspace
    Workspace(workspaces::Options),
    /// Add, list and remove the people who may sign in (admin)
    #[command(subcommand)]
    Members(members::Command),
    /// Let in everyone from a mail domain or a group (admin)
    #[command(subcommand)]
    Grants(grants::Command),
    /// Show who signed in, changed a setting or erased something (admin)
    Audit(audit::Options),
    /// Send changes and clicks to another program (admin)
    #[command(subcommand)]
    Webhooks(webhooks::Command),
    /// Make, list and revoke keys
    #[command(subcommand)]
    Keys(keys::Command),
    /// Add and manage your own domains for short links
    #[command(subcommand)]
    Domains(domains::Command),
    /// Forbid links to certain sites (root)
    #[command(subcommand)]
    Denylist(denylist::Command),
    /// Report a harmful link, or review such reports
    #[command(subcommand)]
    Abuse(abuse::Command),
    /// Print a script that completes commands in your shell
    #[command(after_help = "Example, for ~/.bashrc:\n  source <(linnet completions bash)")]
    Completions { shell: Shell },
}

/// Under steady load, glibc's allocator keeps tens of megabytes that have been freed.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main]
async fn main() -> ExitCode {
    // By default it keeps freed pages for a second, which under load is tens of megabytes. With no delay at
    // all, a filtered report would spend a third of its time getting the same pages back.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 10);
    let has_arguments = std::env::args_os().len() > 1;
    let arguments =
        if has_arguments { Arguments::parse() } else { Arguments::parse_from(["linnet", "serve"]) };
    run(arguments).await.map_or_else(report, |()| ExitCode::SUCCESS)
}

async fn run(Arguments { command, client }: Arguments) -> Result<()> {
    let may_make_a_workspace = matches!(
        command,
        Command::Shorten(_)
            | Command::Import(_)
            | Command::Workspace(_)
            | Command::Keys(keys::Command::Remote(keys::RemoteCommand::Create { .. }))
            | Command::Domains(domains::Command::Add { .. })
            | Command::Members(members::Command::Add { .. })
            | Command::Grants(grants::Command::Add { .. })
            | Command::Webhooks(webhooks::Command::Add { .. })
    );
    let work = Box::pin(dispatch(command, &client));
    if may_make_a_workspace {
        workspaces::announcing_a_new_one(&Client::new(&client)?, work).await
    } else {
        work.await
    }
}

async fn dispatch(command: Command, client: &ClientOptions) -> Result<()> {
    let context = || Context::new(client);
    match command {
        Command::Serve(options) => serve::run(*options).await,
        Command::Backup(options) => backups::back_up(options, client.json).await,
        Command::Restore(options) => backups::restore(options, client.json).await,
        Command::Check(folder) => backups::check(folder, client.json).await,
        Command::Repair(options) => backups::repair(options, client.json).await,
        Command::Shorten(options) => shorten::run(&context()?, options).await,
        Command::List(options) => list::run(&context()?, options).await,
        Command::Info(link) => link::info(&context()?, &link).await,
        Command::CheckLink(link) => link::check(&context()?, &link).await,
        Command::Stats(options) => stats::run(&context()?, *options).await,
        Command::Shares(command) => shares::run(&context()?, command).await,
        Command::UtmPresets(command) => utm_presets::run(&context()?, command).await,
        Command::Edit(options) => edit::run(&context()?, options).await,
        Command::Winner { link, variant } => link::choose_winner(&context()?, &link, variant).await,
        Command::Convert(options) => conversions::run(&context()?, options).await,
        Command::History(link) => history::run(&context()?, &link).await,
        Command::Disable(link) => link::disable(&context()?, &link).await,
        Command::Bulk(command) => bulk::run(&context()?, command).await,
        Command::Tags(command) => tags::run(&context()?, command).await,
        Command::Qr(options) => qr::run(&context()?, *options).await,
        Command::Import(options) => import::run(&context()?, options).await,
        Command::Export(options) => export::run(&context()?, options).await,
        Command::Verify(options) => verify::run(&context()?, options).await,
        Command::Clicks(options) => clicks::run(&context()?, *options).await,
        Command::Misses(options) => misses::run(&context()?, options).await,
        Command::Erase(options) => clicks::erase(&context()?, options).await,
        Command::Keys(keys::Command::Remote(command)) => keys::run(&context()?, command).await,
        Command::Keys(keys::Command::ResetRoot(option)) => serve::reset_root_key(&option.data),
        Command::Workspace(options) => workspaces::run(&context()?, options).await,
        Command::Members(command) => members::run(&context()?, command).await,
        Command::Grants(command) => grants::run(&context()?, command).await,
        Command::Audit(options) => audit::run(&context()?, options).await,
        Command::Webhooks(command) => webhooks::run(&context()?, command).await,
        Command::Domains(command) => domains::run(&context()?, command).await,
        Command::Denylist(command) => denylist::run(&context()?, command).await,
        Command::Abuse(command) => abuse::run(&context()?, command).await,
        Command::Completions { shell } => {
            // The generator panics if its writer fails.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "linnet", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    }
}

fn report(error: anyhow::Error) -> ExitCode {
    // Whoever closed the pipe has read all that they wanted.
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    output::remark(format_args!("error: {error:#}"));
    if error.is::<WrongCall>() { ExitCode::from(2) } else { ExitCode::FAILURE }
}
