//! Late clicks, replays, two runs of the scheduled work, readers and erasures, all at once. Calls fail, time out and
//! land late, and work crashes between any two of them.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use linnet_store::backend::Table;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::{
    DAY_AFTER, LINES_IN_A_RECORD, count_a_record, erase, ids, is_on_disk, put_record, shards,
};
use crate::support::{App, Fault, Shard, Work, files_in, interleave};

const SHARDS: u32 = 8;
const ROUNDS: u32 = 8;
/// Their clicks are erased. A replay can archive those again.
const ERASED_VISITORS: [&str; 2] = ["-0", "-1"];

#[tokio::test]
async fn no_click_is_lost_or_doubled_and_no_erasure_undone() {
    for seed in 0..2 {
        let app = App::on_aws().await;
        let mut rng = StdRng::seed_from_u64(seed);
        let mut shards = shards(SHARDS);
        app.alias("menu").await;
        for shard in &mut shards {
            count_a_record(&app, shard).await;
        }
        app.set_time(DAY_AFTER);
        let nightly = NightlyJob::default();
        // For each shard, the records whose batch has succeeded.
        let done: Vec<_> = shards.iter().map(|_| Cell::new(1)).collect();
        for round in 0..ROUNDS {
            let context = format!("seed {seed}, round {round}");
            let late = rng.random_range(0..3);
            if rng.random_bool(0.5) {
                put_record(&mut shards[late]);
            }
            let counted = done.iter().map(Cell::get).sum::<usize>() * LINES_IN_A_RECORD;
            let possible = counted..=records(&shards) * LINES_IN_A_RECORD;
            let first = rng.random_range(0..done[late].get());
            let count = async {
                if app.line_counter().count_records(&shards[late].batch(first..)).await.is_ok() {
                    done[late].set(shards[late].records.len());
                }
            };
            let read = async {
                for path in ["/v1/links/menu/stats", "/v1/stats"] {
                    let clicks = app.read(path).await["clicks"].as_u64().unwrap() as usize;
                    assert!(possible.contains(&clicks), "{context}: {clicks} of {possible:?}");
                }
                nightly.run(&app).await;
            };
            let work = vec![
                Work::new(count, true),
                Work::new(app.tidy(), true),
                Work::new(app.tidy(), true),
                Work::new(read, false),
                Work::new(erase(&app, 0), true),
            ];
            break_writes_at_random(&app, rng.random());
            interleave(&app, work, &mut rng).await;
            if rng.random_bool(0.5) {
                app.land_delayed().await;
            }
        }

        app.network().heal();
        for (shard, done) in shards.iter().zip(&done) {
            app.line_counter().count_records(&shard.batch(done.get() - 1..)).await.unwrap();
        }
        app.land_delayed().await;
        break_writes_at_random(&app, seed);
        let erasure = async { while !erase(&app, 1).await {} };
        let work = vec![
            Work::new(app.tidy(), true),
            Work::new(erasure, false),
            Work::new(app.tidy(), false),
        ];
        interleave(&app, work, &mut rng).await;
        app.network().heal();
        app.land_delayed().await;
        assert!(!is_on_disk(&app, 1), "seed {seed}");

        app.tidy().await.unwrap();
        nightly.run(&app).await;
        assert_whole(&app, records(&shards), nightly.taken.into_inner(), seed).await;
    }
}

async fn assert_whole(app: &App, records: usize, taken: Vec<String>, seed: u64) {
    for path in ["/v1/links/menu/stats", "/v1/stats"] {
        let report = app.read(path).await;
        assert_eq!(report["clicks"], records * LINES_IN_A_RECORD, "seed {seed}");
        assert_eq!(
            [&report["uniques"], &report["referrers"][0]["clicks"]],
            [LINES_IN_A_RECORD, records]
        );
    }
    for mut ids in [taken, ids(&app.archived("").await)] {
        assert_eq!(ids.iter().collect::<BTreeSet<_>>().len(), ids.len(), "seed {seed}");
        ids.retain(|id| !ERASED_VISITORS.iter().any(|line| id.ends_with(line)));
        assert_eq!(ids.len(), records * (LINES_IN_A_RECORD - ERASED_VISITORS.len()), "seed {seed}");
    }
    let items = app.items(Table::Summaries).await;
    assert_eq!(
        items.iter().filter(|item| item.key.sort.ends_with("#merged")).count(),
        2,
        "seed {seed}"
    );
    assert!(
        files_in(app.folder.path()).iter().all(|file| file.parent().unwrap().ends_with("packed"))
    );
}

#[derive(Default)]
struct NightlyJob {
    resume: RefCell<String>,
    taken: RefCell<Vec<String>>,
}

impl NightlyJob {
    async fn run(&self, app: &App) {
        let query = format!("limit=50&since={}", self.resume.take());
        let (rows, resume) = app.archived_with_resume(&query).await;
        self.taken.borrow_mut().extend(ids(&rows));
        self.resume.replace(resume);
    }
}

fn records(shards: &[Shard]) -> usize {
    shards.iter().map(|shard| shard.records.len()).sum()
}

/// A reader's only write, which saves its checkpoints, is spared.
fn break_writes_at_random(app: &App, seed: u64) {
    let mut rng = StdRng::seed_from_u64(seed);
    let mut run = (0, Fault::Unreachable);
    app.network().inject(move |call| {
        let is_write =
            ["Put", "Delete", "Transact"].iter().any(|kind| call.operation.starts_with(kind));
        if !is_write || call.body["Item"]["sk"]["S"] == "checkpoints" {
            return None;
        }
        // Faults come in runs, or the SDK's own retries would hide nearly all of them.
        if run.0 == 0 && rng.random_bool(0.06) {
            let fault =
                [Fault::Unreachable, Fault::LoseReply, Fault::Delay].choose(&mut rng).unwrap();
            run = (rng.random_range(1..5), fault.clone());
        }
        run.0 = usize::checked_sub(run.0, 1)?;
        Some(run.1.clone())
    });
}
