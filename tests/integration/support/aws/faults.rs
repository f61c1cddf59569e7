//! Stands between the SDK and the emulator, to watch calls and to break them.

use std::sync::{Arc, Mutex};
use std::task::Poll;

use aws_smithy_runtime_api::client::http::{HttpConnector, HttpConnectorFuture};
use aws_smithy_runtime_api::client::orchestrator::{HttpRequest, HttpResponse};
use aws_smithy_runtime_api::client::result::ConnectorError;
use futures_util::FutureExt;
use jiff::{SignedDuration, Timestamp};
use linnet_domain::Clock;
use linnet_emulator::Emulator;
use linnet_service::Index;
use linnet_store::Store;
use serde_json::{Value, json};

use super::roles;

#[derive(Clone, Debug)]
pub struct AwsCall {
    pub operation: String,
    pub body: Value,
}

#[derive(Clone)]
pub enum Fault {
    /// The service cannot be reached.
    Unreachable,
    /// The service says no, and does nothing.
    Throttle,
    /// The call works, but its reply never comes.
    LoseReply,
    /// The call times out, and takes effect only at [`Network::land_delayed`].
    Delay,
    Hang,
    Panic,
    /// A batch read does half of its keys, and hands back the rest.
    Partial,
    /// The service does nothing, and answers with this.
    Answer(Value),
    /// The service does nothing, and answers with this error.
    Refuse(Value),
    /// Someone else makes this call just before.
    Preceded(Value),
}

type Rule = Box<dyn FnMut(&AwsCall) -> Option<Fault> + Send>;

#[derive(Clone)]
pub struct Network {
    emulator: Emulator,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    rule: Option<Rule>,
    calls: Vec<AwsCall>,
    /// Also those to S3.
    calls_made: usize,
    delayed: Vec<HttpRequest>,
    holds_indexer: bool,
}

impl Network {
    pub fn to(emulator: Emulator) -> Self {
        Self { emulator, state: Arc::default() }
    }

    pub fn inject(&self, rule: impl FnMut(&AwsCall) -> Option<Fault> + Send + 'static) {
        self.state.lock().unwrap().rule = Some(Box::new(rule));
    }

    /// Breaks the next calls of one operation.
    pub fn fail(&self, operation: &'static str, mut times: usize, fault: Fault) {
        self.inject(move |call| {
            (call.operation == operation && times > 0).then(|| {
                times -= 1;
                fault.clone()
            })
        });
    }

    /// The operations from now on, also those on S3.
    pub fn watch(&self) -> Arc<Mutex<Vec<String>>> {
        let operations = Arc::<Mutex<Vec<_>>>::default();
        let seen = operations.clone();
        self.inject(move |call| {
            seen.lock().unwrap().push(call.operation.clone());
            None
        });
        operations
    }

    /// Otherwise the indexer catches up, unseen, whenever a list is about to be read.
    pub fn hold_indexer(&self, holds: bool) {
        self.state.lock().unwrap().holds_indexer = holds;
    }

    pub fn heal(&self) {
        self.state.lock().unwrap().rule = None;
    }

    pub async fn land_delayed(&self) {
        let delayed = std::mem::take(&mut self.state.lock().unwrap().delayed);
        for request in delayed {
            self.emulator.call(request).await.unwrap();
        }
    }

    /// The calls since this was last asked.
    pub fn take_calls(&self) -> Vec<AwsCall> {
        std::mem::take(&mut self.state.lock().unwrap().calls)
    }

    pub fn take_operations(&self) -> Vec<String> {
        self.take_calls().into_iter().map(|call| call.operation).collect()
    }

    async fn send(self, request: HttpRequest) -> Result<HttpResponse, ConnectorError> {
        // A call goes on although its caller is held still or dropped.
        let emulator = self.emulator.clone();
        let call = async |request| {
            tokio::spawn(async move { emulator.call(request).await }).await.unwrap()
        };
        let asks_for_index = String::from_utf8_lossy(request.body().bytes().unwrap())
            .contains(r#""sk":{"S":"index"}"#);
        if asks_for_index && !self.state.lock().unwrap().holds_indexer {
            tokio::spawn(run_indexer(self.emulator.clone())).await.unwrap();
        }
        let timed_out = || Err(ConnectorError::timeout("injected".into()));
        match self.observe(&request) {
            None => call(request).await,
            Some(Fault::Unreachable) => Err(ConnectorError::io("injected".into())),
            Some(Fault::Throttle) => {
                Ok(reply(400, &json!({"__type": "ProvisionedThroughputExceededException"})))
            }
            Some(Fault::LoseReply) => call(request).await.and_then(|_| timed_out()),
            Some(Fault::Delay) => {
                self.state.lock().unwrap().delayed.push(request);
                timed_out()
            }
            Some(Fault::Hang) => std::future::pending().await,
            Some(Fault::Panic) => panic!("injected"),
            Some(Fault::Partial) => self.read_half(request).await,
            Some(Fault::Answer(body)) => Ok(reply(200, &body)),
            Some(Fault::Refuse(body)) => Ok(reply(400, &body)),
            Some(Fault::Preceded(body)) => {
                let mut rival = request.try_clone().unwrap();
                *rival.body_mut() = body.to_string().into();
                self.emulator.call(rival).await?;
                self.emulator.call(request).await
            }
        }
    }

    fn observe(&self, request: &HttpRequest) -> Option<Fault> {
        let call = AwsCall {
            operation: request
                .headers()
                .get("x-amz-target")
                .unwrap()
                .rsplit('.')
                .next()
                .unwrap()
                .to_owned(),
            body: serde_json::from_slice(request.body().bytes().unwrap()).unwrap(),
        };
        roles::assert_allowed(&call);
        let fault = self.fault_for(&call);
        self.state.lock().unwrap().calls.push(call);
        fault
    }

    pub fn fault_for(&self, call: &AwsCall) -> Option<Fault> {
        let mut state = self.state.lock().unwrap();
        state.calls_made += 1;
        state.rule.as_mut().and_then(|rule| rule(call))
    }

    /// Lets the work make about so many calls, and then holds it still. Returns whether it has ended instead.
    pub async fn run_for_calls(&self, calls: usize, work: &mut (impl Future + Unpin)) -> bool {
        let made = || self.state.lock().unwrap().calls_made;
        let end = made() + calls;
        std::future::poll_fn(|context| match work.poll_unpin(context) {
            Poll::Pending if made() >= end => Poll::Ready(false),
            outcome => outcome.map(|_| true),
        })
        .await
    }

    async fn read_half(&self, mut request: HttpRequest) -> Result<HttpResponse, ConnectorError> {
        let mut asked: Value = serde_json::from_slice(request.body().bytes().unwrap()).unwrap();
        let (table, part) =
            asked["RequestItems"].as_object_mut().unwrap().iter_mut().next().unwrap();
        let keys = part["Keys"].as_array_mut().unwrap();
        let unprocessed = json!({table: {"Keys": keys.split_off(keys.len() / 2)}});
        let mut answer = json!({});
        if !keys.is_empty() {
            *request.body_mut() = asked.to_string().into();
            answer =
                serde_json::from_slice(self.emulator.call(request).await?.body().bytes().unwrap())
                    .unwrap();
        }
        answer["UnprocessedKeys"] = unprocessed;
        Ok(reply(200, &answer))
    }
}

async fn run_indexer(emulator: Emulator) {
    let index = Index::new(Store::new(Arc::new(Emulator::backend(&emulator.sdk()))));
    let take = |event| index.take_stream(event, Timestamp::now());
    while emulator.poll_link_changes(take).await.unwrap() {}
    let deadline = Clock::system().deadline_in(SignedDuration::from_mins(1));
    index.run_upkeep(SignedDuration::ZERO, &deadline).await.unwrap();
}

fn reply(status: u16, body: &Value) -> HttpResponse {
    HttpResponse::new(status.try_into().unwrap(), body.to_string().into())
}

impl HttpConnector for Network {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        HttpConnectorFuture::new(self.clone().send(request))
    }
}

impl std::fmt::Debug for Network {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Network")
    }
}
