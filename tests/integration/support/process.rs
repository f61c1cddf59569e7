//! The real `linnet` binary.

use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use reqwest::{Client, Method, RequestBuilder};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use super::{BROWSER, ROOT_KEY};

pub fn linnet(arguments: &[&str], data: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_linnet"));
    command
        .args(arguments)
        .env_clear()
        .env("LINNET_DATA", data)
        .env("LINNET_LISTEN", "127.0.0.1:0");
    command.kill_on_drop(true);
    command
}

/// The exit code and the message of a command that is to fail.
pub async fn failure(command: &mut Command) -> (Option<i32>, String) {
    let output = command.output().await.unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

/// Waits for what the server does in the background.
pub async fn eventually(what: &str, mut is_done: impl AsyncFnMut() -> bool) {
    let wait = async {
        while !is_done().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), wait).await.expect(what);
}

pub struct Server {
    pub url: String,
    pub start_message: String,
    client: Client,
    process: Child,
}

impl Server {
    pub async fn start(data: &Path) -> Self {
        Self::spawn(&mut Self::command(data)).await
    }

    /// With the tests' root key, no rate limit, and webhooks and checks to loopback.
    pub fn command(data: &Path) -> Command {
        let mut command = linnet(&["serve"], data);
        command.env("LINNET_ADMIN_KEY", ROOT_KEY).env("LINNET_RATE_LIMIT", "0");
        command
            .env("LINNET_WEBHOOK_NETWORKS", "127.0.0.1")
            .env("LINNET_TARGET_NETWORKS", "127.0.0.1");
        command
    }

    pub async fn spawn(command: &mut Command) -> Self {
        Self::try_spawn(command).await.expect("the server did not start")
    }

    pub async fn try_spawn(command: &mut Command) -> Option<Self> {
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(process.stdout.take().unwrap());
        let mut start_message = String::new();
        while !start_message.contains("curl") {
            if output.read_line(&mut start_message).await.unwrap() == 0 {
                return None;
            }
        }
        let client = Client::builder()
            .no_proxy()
            .user_agent(BROWSER)
            .redirect(reqwest::redirect::Policy::none());
        let mut server =
            Self { url: String::new(), start_message, client: client.build().unwrap(), process };
        server.url = server.announced("running at").unwrap();
        Some(server)
    }

    /// The word after `label` in the start message.
    pub fn announced(&self, label: &str) -> Option<String> {
        Some(self.start_message.split_once(label)?.1.split_whitespace().next()?.to_owned())
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.url))
    }

    pub async fn visit(&self, path: &str) -> reqwest::Response {
        self.request(Method::GET, path).header("sec-fetch-mode", "navigate").send().await.unwrap()
    }

    pub async fn create(&self, link: &Value) -> reqwest::Result<Value> {
        self.request(Method::POST, "/v1/links")
            .json(link)
            .send()
            .await?
            .error_for_status()?
            .json()
            .await
    }

    pub async fn create_as_root(&self, link: &Value) {
        let reply = self.request(Method::POST, "/v1/links").bearer_auth(ROOT_KEY).json(link).send();
        assert_eq!(reply.await.unwrap().status(), 201);
    }

    pub async fn read(&self, path: &str, key: &str) -> reqwest::Result<Value> {
        self.request(Method::GET, path)
            .bearer_auth(key)
            .send()
            .await?
            .error_for_status()?
            .json()
            .await
    }

    /// The `clicks` of a link or a report.
    pub async fn clicks(&self, path: &str) -> u64 {
        self.read(path, ROOT_KEY).await.unwrap()["clicks"].as_u64().unwrap()
    }

    pub fn id(&self) -> u32 {
        self.process.id().unwrap()
    }

    /// Under `nohup`, servers would inherit that hangups are ignored. They do not inherit a handler.
    pub fn stop_ignoring_hangups() {
        drop(tokio::signal::unix::signal(tokio::signal::unix::SignalKind::hangup()).unwrap());
    }

    pub async fn signal(&self, name: &str) {
        let id = self.id().to_string();
        assert!(
            Command::new("sh")
                .args(["-c", "kill -s $0 $1", name, &id])
                .status()
                .await
                .unwrap()
                .success()
        );
    }

    pub async fn exit_status(mut self) -> ExitStatus {
        self.process.wait().await.unwrap()
    }

    pub async fn stop(self) {
        self.signal("TERM").await;
        assert!(self.exit_status().await.success());
    }
}
