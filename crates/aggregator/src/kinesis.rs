//! The click source on AWS: lines on a Kinesis stream, which name a path and not a link.

mod event;
mod lines;
mod links;

use aws_lambda_events::kinesis::KinesisEvent;
use linnet_clicks::{ClickReader, Miss};
use linnet_domain::{BaseUrl, VisitorHasher};
use linnet_runtime::{Metric, logs};
use linnet_store::StoreError;

use crate::{AggregateError, Aggregator, PlacedClick};
use event::{ShardRecords, Text};
use lines::{ClickLine, Unparsed};
use links::LinkFinder;

/// Each takes about 1 KB until its batch is finished.
const MAX_LINKS_HELD: usize = 15_000;

pub struct KinesisReader {
    pub aggregator: Aggregator,
    pub hasher: VisitorHasher,
    pub base_url: BaseUrl,
}

/// It is reported only when the whole event is counted, since one that fails comes again.
#[derive(Default)]
struct Skipped {
    unmatched: u64,
    unparsed: Unparsed,
    damaged: Vec<StoreError>,
}

impl KinesisReader {
    pub async fn handle(&self, event: &KinesisEvent) -> Result<(), AggregateError> {
        let mut skipped = Skipped::default();
        for records in event::by_shard(event)? {
            let mut parts = records.parts().peekable();
            while parts.peek().is_some() {
                self.count(&records, &mut parts, &mut skipped).await?;
            }
        }
        self.report(skipped);
        Ok(())
    }

    /// Takes as many of the parts as fit in memory.
    async fn count<'a>(
        &self,
        records: &ShardRecords<'_>,
        parts: &mut impl Iterator<Item = Vec<Text<'a>>>,
        skipped: &mut Skipped,
    ) -> Result<(), AggregateError> {
        let mut finder = LinkFinder::new(&self.aggregator.store, &self.base_url);
        let mut batch = self.aggregator.begin(records.stream.clone(), records.shard);
        while finder.links_held() < MAX_LINKS_HELD
            && !batch.is_full()
            && let Some(part) = parts.next()
        {
            let mut lines = lines::parse(&part, &mut skipped.unparsed);
            finder.read_domains(&lines).await?;
            for ClickLine { record, line, .. } in lines.extract_if(.., |each| each.line.is_miss()) {
                if let Some(miss) = Miss::read(&line, finder.domain_of(&line)) {
                    batch.add_miss(record, miss);
                }
            }
            let links = finder.find(&lines).await?;
            let mut reader = ClickReader::new(&self.hasher);
            let clicks = lines.iter().zip(links).filter_map(|(line, link)| {
                let ClickLine { record, index, line } = line;
                Some(PlacedClick { record, line: *index, click: reader.read(line, link?) })
            });
            batch.add(clicks.collect()).await?;
        }
        batch.finish().await?;
        skipped.unmatched += finder.unmatched;
        skipped.damaged.extend(finder.damaged);
        Ok(())
    }

    fn report(&self, Skipped { unmatched, unparsed, damaged }: Skipped) {
        let metrics = &self.aggregator.metrics;
        metrics.count(Metric::ClicksUnmatched, unmatched);
        if let Some(error) = unparsed.first_error {
            tracing::warn!(%error, lines = unparsed.lines, "skipped lines that are not click lines");
            metrics.count(Metric::LinesUnparsed, unparsed.lines);
        }
        if let Some(error) = damaged.first().map(|error| logs::with_causes(error)) {
            tracing::error!(error, items = damaged.len(), "skipped damaged links or domains");
            metrics.count(Metric::ItemsDamaged, damaged.len() as u64);
        }
    }
}
