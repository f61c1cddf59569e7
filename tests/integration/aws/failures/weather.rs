//! Spells of faults. Single ones would nearly all be hidden by the SDK's own retries.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::support::{App, Fault};

#[derive(Default)]
pub struct Record {
    /// The operations that met a fault.
    pub broken: BTreeSet<String>,
    /// Clicks that reach the stream although their put seems to fail.
    pub clicks_landed_despite_error: u64,
}

pub fn begin(app: &App, seed: u64) -> Arc<Mutex<Record>> {
    let mut rng = StdRng::seed_from_u64(seed);
    let record = Arc::<Mutex<Record>>::default();
    let kept = record.clone();
    let mut calls_left = 0;
    let mut only = None;
    app.network().inject(move |call| {
        if calls_left == 0 && rng.random_bool(0.07) {
            // A spell may hit one operation alone, which is how a request fails half way.
            (calls_left, only) =
                (rng.random_range(1..9), rng.random_bool(0.6).then(|| call.operation.clone()));
        }
        if calls_left == 0 || only.as_ref().is_some_and(|only| *only != call.operation) {
            calls_left -= u32::from(calls_left > 0 && rng.random_bool(0.2));
            return None;
        }
        calls_left -= 1;
        let faults =
            [Fault::Throttle, Fault::Unreachable, Fault::LoseReply, Fault::Delay, Fault::Partial];
        let kinds = if call.operation == "BatchGetItem" { 5 } else { 4 };
        let fault = faults[..kinds].choose(&mut rng).unwrap().clone();

        let mut record = kept.lock().unwrap();
        record.broken.insert(call.operation.clone());
        if call.operation == "PutRecord"
            && is_click(&call.body)
            && matches!(fault, Fault::LoseReply | Fault::Delay)
        {
            record.clicks_landed_despite_error += 1;
        }
        Some(fault)
    });
    record
}

fn is_click(put: &serde_json::Value) -> bool {
    let line = aws_smithy_types::base64::decode(put["Data"].as_str().unwrap()).unwrap();
    linnet_domain::LogLine::parse(str::from_utf8(&line).unwrap().trim_end()).unwrap().is_click()
}
