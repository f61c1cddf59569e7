//! `linnet serve` with its tables in an emulator of DynamoDB, beside one of Kinesis. It indexes the links
//! and counts the clicks that come on their streams.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use axum::BoxError;
use clap::Parser;
use jiff::Timestamp;
use linnet_emulator::{Emulator, Poller};
use linnet_runtime::logs;
use linnet_server::{Options, RunningServer};
use tokio::net::TcpListener;

const POLL_EVERY: Duration = Duration::from_millis(100);

#[derive(Parser)]
#[command(mut_arg("data", |data| data.default_value("target/emulator")))]
struct Arguments {
    /// The port on 127.0.0.1 at which AWS's SDKs reach both services, with any credentials
    #[arg(long, default_value_t = 4566)]
    aws_port: u16,
    /// Start no Linnet, so that all work is left to the functions
    #[arg(long)]
    only_aws: bool,
    /// First fill the tables with what `linnet serve` has stored in the data folder
    #[arg(long)]
    copy_folder: bool,
    #[command(flatten)]
    options: Options,
}

#[tokio::main]
async fn main() -> Result<()> {
    let Arguments { aws_port, only_aws, copy_folder, options } = Arguments::parse();
    logs::start_for_terminal();
    std::fs::create_dir_all(&options.folder.data)?;
    let file = options.folder.data.join("emulator.sqlite");
    let emulator = Emulator::open(&file).map_err(|error| anyhow!(error))?;
    let tables = Emulator::backend(&emulator.sdk());
    tables.create_tables().await?;
    if copy_folder {
        emulator.copy_folder(&options.folder.data).await.map_err(|error| anyhow!(error))?;
    }
    let poller = Poller::create_stream(emulator.clone(), &emulator.sdk()).await;
    let poller = poller.map_err(|error| anyhow!(error))?;

    let socket = TcpListener::bind(SocketAddr::from((Ipv4Addr::LOCALHOST, aws_port))).await?;
    println!("DynamoDB and Kinesis are at http://{}", socket.local_addr()?);
    let aws = tokio::spawn(axum::serve(socket, emulator.clone().router()).into_future());
    if only_aws {
        return Ok(aws.await??);
    }
    let server = RunningServer::start(options, Some(Arc::new(tables))).await?;
    let count = async || {
        Ok(poller.poll(async |event| server.line_counter.count_records(event).await).await? > 0)
    };
    let index = async || {
        emulator
            .poll_link_changes(async |event| {
                server.index.take_stream(event, Timestamp::now()).await
            })
            .await
    };
    tokio::join!(keep_polling("counting failed", count), keep_polling("indexing failed", index));
    Ok(())
}

/// `poll` says whether it found anything.
async fn keep_polling(failure: &str, poll: impl AsyncFn() -> Result<bool, BoxError>) {
    loop {
        match poll().await {
            Ok(true) => continue,
            Ok(false) => {}
            Err(error) => tracing::error!(error = logs::with_causes(&*error), "{failure}"),
        }
        tokio::time::sleep(POLL_EVERY).await;
    }
}
