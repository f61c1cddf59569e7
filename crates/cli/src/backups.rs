//! `linnet backup`, `restore`, `check` and `repair`. They work on the data itself, and need no key.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use linnet_backup::{OnDamage, Place, RestoredWebhooks};
use linnet_server::{DataFolder, DataOption, Progress, Tally};
use serde::Serialize;

use crate::output::{self, counted};

#[derive(clap::Args)]
pub struct PlaceOptions {
    #[command(flatten)]
    folder: DataOption,
    /// A stack on AWS in place of a folder, reached with your AWS credentials and region
    #[arg(long, value_name = "NAME")]
    stack: Option<String>,
}

#[derive(clap::Args)]
#[command(
    after_help = "The server can keep running. The file holds secrets, so keep it private.\n\n\
    Example:\n  linnet backup --data /var/lib/linnet --output monday.linnet"
)]
pub struct BackupOptions {
    #[command(flatten)]
    place: PlaceOptions,
    /// The file to write. An earlier backup of this name is replaced
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,

    /// Save data that is damaged, as it is. That never replaces an earlier backup
    #[arg(long)]
    even_if_damaged: bool,
}

#[derive(clap::Args)]
#[command(
    after_help = "It checks the file first, and overwrites nothing. If it breaks off, run it again.\n\n\
    Example:\n  linnet restore monday.linnet --stack linnet"
)]
pub struct RestoreOptions {
    /// A file that `linnet backup` wrote
    file: PathBuf,
    #[command(flatten)]
    place: PlaceOptions,

    /// Let the webhooks go on sending, because this copy takes the original's place [default: pause them]
    #[arg(long, env = "LINNET_RESUME_WEBHOOKS")]
    resume_webhooks: bool,
}

#[derive(clap::Args)]
#[command(
    after_help = "Stop the server first. All that is whole stays as it is, so no newer link is lost.\n\n\
Example:\n  linnet repair --data /var/lib/linnet --from monday.linnet"
)]
pub struct RepairOptions {
    #[command(flatten)]
    folder: DataOption,
    /// A backup to take what is damaged or missing from. Without it, that is given up, but no link's address is freed
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
}

pub async fn back_up(
    BackupOptions { place, output, even_if_damaged }: BackupOptions,
    json: bool,
) -> Result<()> {
    let on_damage = if even_if_damaged { OnDamage::Copy } else { OnDamage::Stop };
    let save = async |progress: &Progress<'_>| {
        linnet_backup::back_up(&place.into(), &output, on_damage, progress).await
    };
    let tally = with_progress(save).await?.tally;
    show(&tally, json, format!("Backed up {} to {}", described(tally), output.display()))
}

pub async fn restore(
    RestoreOptions { file, place, resume_webhooks }: RestoreOptions,
    json: bool,
) -> Result<()> {
    let webhooks =
        if resume_webhooks { RestoredWebhooks::AsTheyWere } else { RestoredWebhooks::Paused };
    let restored = with_progress(async |progress| {
        linnet_backup::restore(&file, &place.into(), webhooks, progress.report).await
    })
    .await?;
    if restored.paused_webhooks > 0 {
        output::remark(format_args!(
            "Paused {}, so that this copy sends nothing to the original's receivers. If it takes the \
            original's place, resume each with `linnet webhooks edit ID --resume`.",
            counted(restored.paused_webhooks, "webhook")
        ));
    }
    let all = described(restored.tally);
    let time = restored.backed_up_at.strftime("%F %R UTC");
    show(&restored, json, format!("Restored {all}, as they were on {time}"))
}

pub async fn check(DataOption { data }: DataOption, json: bool) -> Result<()> {
    let checked =
        with_progress(async |progress| DataFolder::check(&data, true, progress).await).await?;
    if json {
        output::json(&checked)?;
    } else if checked.faults.is_empty() {
        output::line(format_args!("{} is whole: {}", data.display(), described(checked.tally)))?;
    } else {
        checked.faults.iter().try_for_each(output::line)?;
    }
    ensure!(
        checked.faults.is_empty(),
        "{} has {}",
        data.display(),
        counted(checked.fault_count, "fault")
    );
    Ok(())
}

pub async fn repair(RepairOptions { folder, from }: RepairOptions, json: bool) -> Result<()> {
    let repaired = linnet_backup::repair(&folder.data, from.as_deref()).await?;
    if json {
        output::json(&repaired)?;
    } else {
        for (fate, names) in [
            ("Taken from the backup", &repaired.restored),
            ("Lost", &repaired.dropped),
            ("Still damaged", &repaired.still_damaged),
        ] {
            names.iter().try_for_each(|name| output::line(format_args!("{fate}: {name}")))?;
        }
        output::line(format_args!(
            "The databases are written anew. Delete {} once all is well: it has the old files.",
            repaired.old_files.display()
        ))?;
    }
    for table in &repaired.incomplete {
        output::remark(format_args!(
            "Not all of the {table} table could be read. What is in no backup that you gave may be gone without a trace."
        ));
    }
    ensure!(
        repaired.still_damaged.is_empty(),
        "some addresses are held, but lead nowhere; run this again with --from and an earlier backup, or as root give each link its url again, or erase it"
    );
    Ok(())
}

impl From<PlaceOptions> for Place {
    fn from(PlaceOptions { folder, stack }: PlaceOptions) -> Self {
        stack.map_or(Self::Folder(folder.data), Self::Stack)
    }
}

async fn with_progress<T>(work: impl AsyncFnOnce(&Progress<'_>) -> T) -> T {
    let spinner = ProgressBar::new_spinner();
    let report = &|tally| spinner.set_message(described(tally));
    let outcome = work(&Progress { report, stop: Default::default() }).await;
    spinner.finish_and_clear();
    outcome
}

fn show(outcome: &impl Serialize, json: bool, for_people: String) -> Result<()> {
    Ok(if json { output::json(outcome) } else { output::line(for_people) }?)
}

fn described(Tally { links, items, archive_files }: Tally) -> String {
    format!(
        "{}, {} and {} of clicks",
        counted(links, "link"),
        counted(items - links, "other item"),
        counted(archive_files, "file")
    )
}
