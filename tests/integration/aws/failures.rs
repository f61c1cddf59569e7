//! Mixed traffic while DynamoDB, Kinesis and the archive misbehave, checked against a model.
//!
//! `LINNET_FAILURE_SEEDS=500 cargo test failures` is the long mode.

mod model;
mod weather;

use std::collections::{BTreeMap, BTreeSet};

use jiff::SignedDuration;
use linnet_domain::staleness::BUDGET;
use linnet_redirect::kinesis_source;
use linnet_runtime::Metric;
use rand::rngs::StdRng;
use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::support::{App, Instance, get, patch, post, request};
use model::ModelLink;

const STEPS: usize = 400;

struct Run {
    app: App,
    /// A redirect as on Lambda: it has a cache of its own, and puts each click before it answers.
    lambda: Instance,
    rng: StdRng,
    links: BTreeMap<String, ModelLink>,
    /// Each redirect's link, by a referrer that only that visit has.
    redirects: BTreeMap<String, String>,
    outcomes: BTreeSet<(&'static str, u16)>,
}

#[tokio::test]
async fn no_link_is_lost_or_misled_and_every_click_is_counted_once_or_reported() {
    let seeds = std::env::var("LINNET_FAILURE_SEEDS").map_or(3, |seeds| seeds.parse().unwrap());
    let mut outcomes = BTreeSet::new();
    let mut broken = BTreeSet::new();
    // Which calls fail also depends on their order, so a few more seeds may be needed for each kind of request to fail.
    for seed in 0..seeds + 10 {
        if seed >= seeds
            && ["create", "edit", "disable", "visit"]
                .iter()
                .all(|&kind| outcomes.contains(&(kind, 503)))
        {
            break;
        }
        println!("seed {seed}");
        let mut run = Run::start(seed).await;
        let weather = weather::begin(&run.app, seed);
        for step in 0..STEPS {
            run.step(step).await;
        }
        run.app.network().heal();
        run.app.land_delayed().await;
        let weather = std::mem::take(&mut *weather.lock().unwrap());
        run.check_clicks(weather.clicks_landed_despite_error).await;
        run.check_links().await;
        outcomes.extend(run.outcomes);
        broken.extend(weather.broken);
    }
    // The checks mean something only if each kind of call did fail, and each kind of request did too.
    for operation in [
        "GetItem",
        "BatchGetItem",
        "PutItem",
        "TransactWriteItems",
        "PutRecord",
        "GetRecords",
        "PutObject",
    ] {
        assert!(broken.contains(operation), "{operation} never failed");
    }
    for (kind, success) in [("create", 201), ("edit", 200), ("disable", 204), ("visit", 302)] {
        assert!(
            outcomes.contains(&(kind, success)) && outcomes.contains(&(kind, 503)),
            "{outcomes:?}"
        );
    }
}

impl Run {
    async fn start(seed: u64) -> Self {
        let app = App::on_aws().await;
        let stream =
            kinesis_source(&app.sdk(), linnet_emulator::CLICK_STREAM.into(), app.metrics.clone());
        let lambda = app.redirect_instance(stream);
        let (links, redirects, outcomes) = Default::default();
        Self { app, lambda, rng: StdRng::seed_from_u64(seed), links, redirects, outcomes }
    }

    async fn step(&mut self, step: usize) {
        let url = format!("https://example.com/{step}");
        let code = self.links.keys().choose(&mut self.rng).cloned();
        match (self.rng.random_range(0..100), code) {
            (0..6, _) | (_, None) => self.create(format!("link-{step}"), url).await,
            (6..8, Some(code)) => self.create(code, url).await,
            (8..14, Some(code)) => self.edit(&code, url).await,
            (14..16, Some(code)) => self.disable(&code).await,
            (16..26, _) => drop(self.app.count_batch().await),
            (26..29, _) => self.app.land_delayed().await,
            (29..39, _) => self.app.wait(SignedDuration::from_secs(self.rng.random_range(1..30))),
            (_, Some(code)) => self.visit(&code, format!("visit-{step}.example")).await,
        }
    }

    /// Half of them commit in a transaction, and the rest in a plain put.
    async fn create(&mut self, alias: String, url: String) {
        let external_id = self.rng.random_bool(0.5).then_some(&url);
        let link = json!({"url": url, "alias": alias, "editable": true, "tags": ["all"], "external_id": external_id});
        let status = self.app.send(post("/v1/links", link).by_root()).await.status;
        self.outcomes.insert(("create", status));
        self.links.entry(alias).or_default().created(url, status);
    }

    async fn edit(&mut self, code: &str, url: String) {
        let status = self
            .app
            .send(patch(&format!("/v1/links/{code}"), json!({"url": url})).by_root())
            .await
            .status;
        self.outcomes.insert(("edit", status));
        self.links.get_mut(code).unwrap().edited(url, status, self.app.functions.service.now());
    }

    async fn disable(&mut self, code: &str) {
        let status =
            self.app.send(request("DELETE", &format!("/v1/links/{code}")).by_root()).await.status;
        self.outcomes.insert(("disable", status));
        self.links.get_mut(code).unwrap().disabled(status, self.app.functions.service.now());
    }

    async fn visit(&mut self, code: &str, referrer: String) {
        let call = get(&format!("/{code}")).header("referer", format!("https://{referrer}/"));
        let now = self.app.functions.service.now();
        // On one machine, a change that was acknowledged shows at once.
        let (reply, known_until) = if self.rng.random_bool(0.5) {
            (self.app.send(call).await, now)
        } else {
            (self.lambda.send(call).await, now - BUDGET)
        };
        self.outcomes.insert(("visit", reply.status));
        self.links[code].check_visit(&reply, known_until);
        if reply.status == 302 {
            self.redirects.insert(referrer, code.to_owned());
        }
    }

    async fn check_links(&self) {
        self.app.wait(BUDGET);
        for (code, link) in &self.links {
            let visit = || request("HEAD", &format!("/{code}"));
            for reply in [self.app.send(visit()).await, self.lambda.send(visit()).await] {
                assert_ne!(reply.status, 503);
                link.check_visit(&reply, self.app.functions.service.now());
            }
        }
    }

    /// A put that failed is reported as dropped even if it reached the stream, as `landed_despite_error` did.
    async fn check_clicks(&self, landed_despite_error: u64) {
        let mut uncounted = self.redirects.clone();
        let mut by_link = BTreeMap::<_, u64>::new();
        for row in self.app.archived("limit=40").await {
            let code = uncounted
                .remove(row["referrer"].as_str().unwrap())
                .expect("a click is counted once");
            assert_eq!(row["code"], code);
            *by_link.entry(code).or_default() += 1;
        }
        assert_eq!(
            self.app.metric(Metric::ClicksDropped),
            uncounted.len() as u64 + landed_despite_error
        );

        for (code, clicks) in &by_link {
            assert_eq!(self.app.clicks(code).await, *clicks, "{code}");
            assert_eq!(
                self.app.read(&format!("/v1/links/{code}/stats")).await["clicks"],
                *clicks,
                "{code}"
            );
        }
        for report in ["/v1/stats", "/v1/stats?tag=all"] {
            assert_eq!(self.app.read(report).await["clicks"], by_link.values().sum::<u64>());
        }
    }
}
