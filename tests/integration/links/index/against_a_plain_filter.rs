//! After random changes, replays and crashes, every list is what going through all the links would give.

use std::collections::{BTreeMap, HashMap};
use std::pin::pin;
use std::task::Poll;

use futures_util::FutureExt;
use jiff::{SignedDuration, Timestamp};
use linnet_domain::{Link, Status};
use linnet_service::Index;
use linnet_store::backend::Table;
use linnet_store::{decode_link, is_link};
use rand::prelude::*;
use serde_json::{Value, json};

use super::{a_minute, create_many, take_stream, wordy};
use crate::support::{App, Database, Platform, apply, get, on_both_platforms, patch, request};

const WORDS: [&str; 6] = ["spring", "Sprint", "sale", "menu", "春のセール", "セット"];
const SEARCHES: [&str; 7] = ["spr", "SPRING", "sale menu", "example", "セ", "のセー", "ring"];
const TAGS: [&str; 4] = ["print", "web", "Web", "mail"];
const HOSTS: [&str; 3] = ["example.com", "shop.example.com", "example.org"];
const STATUSES: [&str; 6] = ["active", "scheduled", "expired", "used_up", "disabled", "blocked"];

struct World {
    app: App,
    index: Index,
    rng: StdRng,
    denied: Option<&'static str>,
    /// By the link's id.
    clicks: HashMap<String, u64>,
}

#[apply(on_both_platforms)]
async fn the_index_agrees(platform: Platform) {
    let app = App::start(platform).await;
    let (rounds, bulk) = if platform == Platform::Aws { (10, 110) } else { (16, 420) };
    if platform == Platform::Aws {
        app.network().hold_indexer(true);
    }
    let index = Index::new(app.store()).as_sole_writer();
    let mut world =
        World { app, index, rng: StdRng::seed_from_u64(1), denied: None, clicks: HashMap::new() };
    for round in 0..rounds {
        let size = if round % 3 == 1 { bulk } else { 8 };
        let links: Vec<_> =
            (0..size).map(|number| world.new_link(round * 1_000 + number)).collect();
        create_many(&world.app, links.into_iter()).await;
        let links = world.links().await;
        for _ in 0..12 {
            let link = links.choose(&mut world.rng).unwrap();
            world.change(link).await;
        }
        world.app.database.sweep().await;
        world.app.wait(SignedDuration::from_hours(7));
        world.crash_and_recover().await;

        let links = world.links().await;
        world.compare_tags(&links).await;
        for _ in 0..7 {
            world.compare_list(&links).await;
        }
    }
}

impl World {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.rng).unwrap()
    }

    fn sometimes<T>(&mut self, one_in: u32, value: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.rng.random_ratio(1, one_in).then(|| value(self))
    }

    fn time(&mut self, hours: std::ops::Range<i64>) -> Timestamp {
        self.app.clock.now() + SignedDuration::from_hours(self.rng.random_range(hours))
    }

    fn labels(&mut self) -> (String, Vec<&'static str>) {
        let title = [self.pick(&WORDS), self.pick(&WORDS)].join(" ");
        (title, TAGS.into_iter().filter(|_| self.rng.random_ratio(1, 3)).collect())
    }

    fn new_link(&mut self, number: usize) -> Value {
        let (title, tags) = self.labels();
        let url = wordy(number)["url"].as_str().unwrap().to_owned();
        let host = Some(self.pick(&HOSTS)).filter(|&host| Some(host) != self.denied);
        let url = url.replace("example.com", host.unwrap_or("example.net"));
        let mut link = json!({
            "url": url, "title": title, "tags": tags, "editable": true,
            "alias": format!("{}{}-{number}", self.pick(&["x", "X", "z"]), self.rng.random_range(0..99)),
            "imported": self.sometimes(2, |world| json!({"created_at": world.time(-300..0), "clicks": world.pick(&[0, 0, 1, 7, 500])})),
            "max_clicks": self.sometimes(4, |_| 1),
            "starts_at": self.sometimes(8, |world| world.time(1..20)),
            "expires_at": self.sometimes(4, |world| world.time(20..90)),
        });
        // Its row is due to be deleted.
        if self.rng.random_ratio(1, 12) {
            link = json!({"url": "example.com", "tags": tags, "expires_at": "2001-01-01T00:00:00Z", "imported": {}});
        }
        link
    }

    async fn change(&mut self, link: &Link) {
        let path = format!("/v1/links/{}", link.key.code);
        let (title, tags) = self.labels();
        let call = match self.rng.random_range(0..10) {
            0 => patch(&path, json!({"title": title, "tags": tags})),
            1 => patch(&path, json!({"archived": !link.labels.archived})),
            2 => patch(&path, json!({"disabled": !link.state.disabled})),
            3 => patch(&path, json!({"workspace": self.pick(&["default", "shop"])})),
            4 => patch(&path, json!({"url": self.pick(&HOSTS), "ttl_days": 1, "max_clicks": 2})),
            5 => request("POST", &format!("{path}/erase")),
            6 => match self.denied.take() {
                Some(host) => request("DELETE", &format!("/v1/denylist/{host}")),
                None if self.rng.random_ratio(1, 2) => {
                    self.denied = Some("shop.example.com");
                    request("PUT", "/v1/denylist/shop.example.com")
                }
                None => patch(&path, json!({"blocked": true})),
            },
            _ => {
                let visit = self.app.send(get(&format!("/{}", link.key.code))).await;
                if visit.status == 200 {
                    self.app.unlock(&visit, "", |call| call).await;
                }
                self.app.settle().await.unwrap();
                let clicks = self.app.store().total_clicks(&link.id).await.unwrap();
                self.clicks.insert(link.id.to_string(), clicks);
                return;
            }
        };
        self.app.send(call.by_root()).await;
    }

    async fn crash_and_recover(&mut self) {
        let all_work = async || {
            take_stream(&self.app, &self.index).await.unwrap();
            self.index.run_upkeep(SignedDuration::ZERO, &a_minute()).await.unwrap();
        };
        for _ in 0..3 {
            let mut steps = self.rng.random_range(1..30);
            let mut work = pin!(all_work());
            let cut_off = std::future::poll_fn(|context| {
                steps -= 1;
                if steps == 0 { Poll::Ready(()) } else { work.poll_unpin(context) }
            });
            cut_off.await;
        }
        if let Database::Emulator(emulator) = &self.app.database {
            let then_fail = async |event| {
                self.index.take_stream(event, Timestamp::now()).await.unwrap();
                Err("so the batch comes again")
            };
            assert!(emulator.poll_link_changes(then_fail).await.is_err());
        }
        all_work().await;
    }

    async fn links(&self) -> Vec<Link> {
        let items = self.app.items(Table::Links).await;
        items
            .iter()
            .filter(|item| is_link(Table::Links, &item.key))
            .map(|item| decode_link(item).unwrap())
            .collect()
    }

    fn clicks_of(&self, link: &Link) -> u64 {
        link.origin.imported_clicks.unwrap_or(0)
            + self.clicks.get(link.id.as_str()).copied().unwrap_or(0)
    }

    async fn compare_tags(&self, links: &[Link]) {
        let mut counts = BTreeMap::<_, u64>::new();
        for link in links.iter().filter(|link| link.workspace == Some(Default::default())) {
            link.labels.tags.iter().for_each(|tag| *counts.entry(tag.as_str()).or_default() += 1);
        }
        let expected: Value =
            counts.into_iter().map(|(name, links)| json!({"name": name, "links": links})).collect();
        assert_eq!(self.app.read("/v1/tags").await["tags"], expected);
    }

    async fn compare_list(&mut self, links: &[Link]) {
        let asked = [
            ("q", self.sometimes(3, |world| world.pick(&SEARCHES).to_owned())),
            ("tag", self.sometimes(3, |world| world.pick(&TAGS).to_owned())),
            ("tag", self.sometimes(6, |world| world.pick(&TAGS).to_owned())),
            ("status", self.sometimes(2, |world| world.pick(&STATUSES).to_owned())),
            ("host", self.sometimes(8, |world| world.pick(&HOSTS).to_owned())),
            ("clicked", self.sometimes(5, |world| world.pick(&["true", "false"]).to_owned())),
            ("created_after", self.sometimes(8, |world| world.time(-200..0).to_string())),
            ("created_before", self.sometimes(8, |world| world.time(-100..1).to_string())),
            ("expires_before", self.sometimes(10, |world| world.time(0..50).to_string())),
            (
                "archived",
                Some(self.pick(&["false", "false", "any", "any", "any", "true"]).to_owned()),
            ),
            (
                "workspace",
                Some(self.pick(&["default", "default", "default", "default", "shop"]).to_owned()),
            ),
            ("sort", Some(self.pick(&["newest", "oldest", "code", "clicks"]).to_owned())),
        ];
        let asked: Vec<_> =
            asked.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
        let left = self.app.store().clicks_left(&links.iter().collect::<Vec<_>>()).await.unwrap();
        let passes = |link: &&Link| {
            asked
                .iter()
                .all(|(name, value)| self.passes(link, left.get(&link.id) == Some(&0), name, value))
        };
        let mut expected: Vec<_> = links.iter().filter(passes).collect();
        expected.sort_by_key(|link| std::cmp::Reverse((link.origin.created_at, &link.key)));
        match asked.last().unwrap().1.as_str() {
            "oldest" => expected.reverse(),
            "code" => expected.sort_by_key(|link| link.key.code.folded()),
            "clicks" => expected.sort_by_key(|link| std::cmp::Reverse(self.clicks_of(link))),
            _ => {}
        }

        let query = serde_html_form::to_string(&asked).unwrap();
        let limit = self.pick(&[1, 7, 30]);
        let mut cursor = String::new();
        for page in 0..3 {
            let reply =
                self.app.read(&format!("/v1/links?{query}&limit={limit}&cursor={cursor}")).await;
            let codes: Vec<_> = reply["links"]
                .as_array()
                .unwrap()
                .iter()
                .map(|link| link["code"].as_str().unwrap())
                .collect();
            let wanted =
                expected.iter().skip(page * limit).take(limit).map(|link| link.key.code.as_str());
            assert_eq!(
                (codes, &reply["count"]),
                (wanted.collect(), &json!(expected.len())),
                "page {page} of {query}"
            );
            assert_eq!(
                reply["next_cursor"].is_string(),
                expected.len() > (page + 1) * limit,
                "{query}"
            );
            let Some(next) = reply["next_cursor"].as_str() else { break };
            cursor = next.to_owned();
        }
    }

    fn passes(&self, link: &Link, is_used_up: bool, name: &str, value: &str) -> bool {
        let time = || value.parse::<Timestamp>().unwrap();
        let has_host = |wanted: &str| link.target_hosts().any(|host| host.as_str() == wanted);
        match name {
            "q" => value.to_lowercase().split(' ').all(|start| has_word(link, start)),
            "tag" => link.labels.tags.iter().any(|tag| tag.as_str() == value),
            "status" => match link.status(self.app.clock.now()) {
                _ if self.denied.is_some_and(has_host) => value == "blocked",
                Status::Active if is_used_up => value == "used_up",
                status => value == status.into_str(),
            },
            "host" => has_host(value),
            "clicked" => value == (self.clicks_of(link) > 0).to_string(),
            "created_after" => link.origin.created_at >= time(),
            "created_before" => link.origin.created_at < time(),
            "expires_before" => link.access.expires_at.is_some_and(|end| end < time()),
            "archived" => value == "any" || value == link.labels.archived.to_string(),
            "workspace" => link.workspace.as_ref().is_some_and(|own| own.as_str() == value),
            _ => true,
        }
    }
}

fn has_word(link: &Link, start: &str) -> bool {
    let tags = link.labels.tags.iter().map(ToString::to_string);
    let texts =
        [link.key.code.to_string(), link.routing.target.to_string()].into_iter().chain(tags);
    let text = texts
        .chain(link.labels.title.as_ref().map(ToString::to_string))
        .collect::<Vec<_>>()
        .join(" ");
    let text = text.to_lowercase();
    if start.is_ascii() {
        text.split(|each: char| !each.is_ascii_alphanumeric()).any(|word| word.starts_with(start))
    } else {
        text.contains(start)
    }
}
