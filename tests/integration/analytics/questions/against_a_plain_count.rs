//! Random visits, imports, replays, changes of zone and renames. Every number must be a plain count of the visits.

use std::collections::{BTreeMap, BTreeSet};

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ToSpan};
use linnet_domain::LogLine;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use super::{PHONE, counts};
use crate::support::{
    App, BROWSER, Browser, Platform, ROOT_KEY, Shard, address, apply, click_line, get,
    on_both_platforms, patch, post,
};

const ZONES: [&str; 4] = ["Pacific/Honolulu", "Pacific/Auckland", "Asia/Kathmandu", "UTC"];
const TAGS: [&str; 4] = ["a", "b", "c", "d"];
const LINKS: usize = 5;

#[derive(Clone)]
struct Visit {
    at: Timestamp,
    link: usize,
    tags: BTreeSet<&'static str>,
    is_bot: bool,
    /// `None` if it was imported.
    visitor: Option<(u32, &'static str)>,
    /// By filter.
    names: BTreeMap<&'static str, String>,
}

struct World {
    app: App,
    rng: StdRng,
    shards: [Shard; 2],
    zone: &'static str,
    tags: Vec<BTreeSet<&'static str>>,
    visits: Vec<Visit>,
}

#[apply(on_both_platforms)]
async fn every_number_on_every_surface_is_a_plain_count(platform: Platform) {
    let seeds = std::env::var("LINNET_REPORT_SEEDS").map_or(2, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let mut world = World::start(platform, seed).await;
        for step in 0..36 {
            match world.rng.random_range(0..12) {
                0 | 1 => world.set_zone().await,
                2 | 3 => world.rename().await,
                4 => world.import().await,
                5 => world.app.tidy().await.unwrap(),
                _ => world.visit().await,
            }
            let minutes = *[1, 3, 50, 300].choose(&mut world.rng).unwrap();
            world.app.wait(SignedDuration::from_mins(minutes));
            if step % 3 == 2 {
                world.check(seed).await;
            }
        }
    }
}

impl World {
    async fn start(platform: Platform, seed: u64) -> Self {
        let app = App::start(platform).await;
        let mut rng = StdRng::seed_from_u64(seed);
        let mut tags = Vec::new();
        for link in 0..LINKS {
            tags.push(TAGS.into_iter().filter(|_| rng.random()).collect::<BTreeSet<_>>());
            let url = format!("example.com/?utm_campaign=c{}", link % 3);
            app.create(json!({"url": url, "alias": format!("link{link}"), "tags": tags[link], "imported": {"clicks": 0}})).await;
        }
        let shards = [0, 1].map(|number| Shard::new("clicks", number));
        Self { app, rng, shards, zone: "UTC", tags, visits: Vec::new() }
    }

    fn now(&self) -> Timestamp {
        self.app.clock.now()
    }

    fn new_visit(
        &mut self,
        at: Timestamp,
        link: usize,
        is_imported: bool,
    ) -> (Visit, &'static str) {
        let rng = &mut self.rng;
        let (agent, device) =
            *[(PHONE, "mobile"), (BROWSER, "desktop"), (PHONE, "mobile"), ("curl/8", "other")]
                .choose(rng)
                .unwrap();
        let country =
            format!("{}{}", ["A", "B", "C"].choose(rng).unwrap(), rng.random_range('A'..='P'));
        let names = [
            ("country", country),
            ("device", device.to_owned()),
            ("referrer", format!("site{}.example", rng.random_range(0..4))),
            ("via", if !is_imported && rng.random() { "qr" } else { "link" }.to_owned()),
            ("utm_campaign", format!("c{}", link % 3)),
        ];
        let visitor = (!is_imported).then(|| (rng.random_range(0..6), agent));
        let visit = Visit {
            at,
            link,
            tags: self.tags[link].clone(),
            is_bot: device == "other",
            visitor,
            names: names.into(),
        };
        self.visits.push(visit.clone());
        (visit, agent)
    }

    async fn visit(&mut self) {
        let shard = self.rng.random_range(0..2);
        let mut text = String::new();
        for _ in 0..self.rng.random_range(1..60) {
            let link = self.rng.random_range(0..LINKS);
            let (Visit { at, visitor, names, .. }, agent) = self.new_visit(self.now(), link, false);
            let path = format!("/link{link}?{}=1", names["via"]);
            let line = LogLine {
                address: address(visitor.unwrap().0),
                user_agent: agent.into(),
                country: names["country"].as_str().into(),
                referrer: format!("https://{}/", names["referrer"]).into(),
                ..click_line(&path, &at.to_string())
            };
            text += &line.to_string();
        }
        let shard = &mut self.shards[shard];
        shard.put(text);
        for _ in 0..self.rng.random_range(1..3) {
            self.app
                .line_counter()
                .count_records(&shard.batch(shard.records.len() - 1..))
                .await
                .unwrap();
            self.app.tidy().await.unwrap();
        }
    }

    async fn import(&mut self) {
        let link = self.rng.random_range(0..LINKS);
        // They are from after the last rename, whose names they carry.
        let visits: Vec<_> = (0..8)
            .map(|_| {
                let (Visit { at, names, .. }, agent) = self.new_visit(self.now(), link, true);
                let referrer = format!("https://{}/", names["referrer"]);
                json!({"at": at, "number": self.visits.len(), "user_agent": agent, "country": names["country"], "referrer": referrer})
            })
            .collect();
        for _ in 0..2 {
            let path = format!("/v1/links/link{link}/past-visits");
            self.app.send(post(&path, json!({"visits": visits})).by_root()).await.json(200);
        }
    }

    async fn set_zone(&mut self) {
        self.zone = ZONES.choose(&mut self.rng).unwrap();
        self.app
            .send(patch("/v1/workspaces/default", json!({"time_zone": self.zone})).by_root())
            .await
            .json(200);
    }

    async fn rename(&mut self) {
        let [old, new] = self::TAGS.sample_array(&mut self.rng).unwrap();
        self.app
            .send(patch(&format!("/v1/tags/{old}"), json!({"name": new})).by_root())
            .await
            .json(200);
        for tags in self.tags.iter_mut().chain(self.visits.iter_mut().map(|visit| &mut visit.tags))
        {
            if tags.remove(old) {
                tags.insert(new);
            }
        }
    }

    async fn check(&mut self, seed: u64) {
        let now = self.now();
        let rng = &mut self.rng;
        let link = rng.random_bool(0.3).then(|| rng.random_range(0..LINKS));
        let tag = (link.is_none() && rng.random()).then(|| *TAGS.choose(rng).unwrap());
        let sample = self.visits.choose(rng).into_iter().flat_map(|visit| visit.names.clone());
        let filters: Vec<_> = sample.filter(|_| rng.random_bool(0.15)).collect();
        let zone = TimeZone::get(self.zone).unwrap();
        let to = zone.to_datetime(now).date() - rng.random_range(0..2_i32).days();
        let from = to - rng.random_range(0..3_i32).days();
        let date_of = |visit: &Visit| zone.to_datetime(visit.at).date();
        let all: Vec<_> = (self.visits.iter())
            .filter(|visit| {
                (from..=to).contains(&date_of(visit)) && link.is_none_or(|link| link == visit.link)
            })
            .filter(|visit| tag.is_none_or(|tag| visit.tags.contains(tag)))
            .filter(|visit| filters.iter().all(|(name, value)| visit.names[name] == *value))
            .collect();
        let people = || all.iter().copied().filter(|visit| !visit.is_bot);

        let mut query = format!("from={from}&to={to}");
        query.extend(filters.iter().map(|(name, value)| format!("&{name}={value}")));
        query.extend(tag.map(|tag| format!("&tag={tag}")));
        let (api, page, code) = match link {
            Some(link) => (
                format!("/v1/links/link{link}/stats"),
                format!("/app/links/link{link}"),
                format!("link{link}"),
            ),
            None => ("/v1/stats".to_owned(), "/app/overview".to_owned(), String::new()),
        };
        let report = self.app.read(&format!("{api}?{query}")).await;
        let asked = format!("seed {seed}: {api}?{query} in {}", self.zone);
        assert_eq!(
            json!([report["approximate"], report["clicks"], report["uniques"]]),
            json!([[], people().count(), uniques(people())]),
            "{asked}"
        );
        for day in report["days"].as_array().unwrap() {
            let on_day = |visit: &&Visit| json!(date_of(visit)) == day["date"];
            let clicks = people().filter(on_day).count();
            let bots = all.iter().copied().filter(on_day).count() - clicks;
            assert_eq!(
                *day,
                json!({"date": day["date"], "clicks": clicks, "bots": bots, "uniques": uniques(people().filter(on_day))}),
                "{asked}"
            );
        }
        for (list, name) in [
            ("countries", "country"),
            ("devices", "device"),
            ("referrers", "referrer"),
            ("via", "via"),
            ("utm_campaigns", "utm_campaign"),
        ] {
            assert_eq!(
                counts(&report[list]),
                tally(people().map(|visit| visit.names[name].clone())),
                "{list}, {asked}"
            );
        }
        if link.is_none() {
            assert_eq!(
                counts(&report["tags"]),
                tally(people().flat_map(|visit| &visit.tags)),
                "{asked}"
            );
            assert_eq!(
                counts(&report["top_links"]),
                tally(people().map(|visit| format!("link{}", visit.link))),
                "{asked}"
            );
        }
        assert_eq!(
            self.app.archived(&format!("{query}&code={code}&limit=97")).await.len(),
            all.len(),
            "{asked}"
        );

        let mut browser = Browser::signed_in(&self.app, ROOT_KEY).await;
        let shown = browser.open(&format!("{page}?{query}")).await;
        let totals = [
            people().count(),
            uniques(people()),
            people().filter(|visit| visit.names["via"] == "qr").count(),
        ];
        assert_eq!(shown.texts(".totals dd"), totals.map(|total| total.to_string()), "{asked}");
        let days = browser.send(get(shown.attribute("a[href*='days.csv']", "href"))).await.text;
        let in_file: usize = days
            .lines()
            .skip(1)
            .map(|line| line.split(',').nth(1).unwrap().parse::<usize>().unwrap())
            .sum();
        let single = browser.send(get(shown.attribute("a[href*='clicks.csv']", "href"))).await.text;
        assert_eq!([in_file, single.lines().count() - 1], [totals[0], all.len()], "{asked}");
        if let Some(link) = link {
            let ever = self.visits.iter().filter(|visit| visit.link == link && !visit.is_bot);
            assert_eq!(self.app.clicks(&code).await, ever.count() as u64, "{asked}");
        }
    }
}

fn uniques<'a>(visits: impl Iterator<Item = &'a Visit>) -> usize {
    visits.filter_map(|visit| visit.visitor).collect::<BTreeSet<_>>().len()
}

fn tally(names: impl Iterator<Item: ToString>) -> Value {
    let mut counts = BTreeMap::<_, u64>::new();
    names.for_each(|name| *counts.entry(name.to_string()).or_default() += 1);
    json!(counts)
}
