//! The rows of one workspace that match a filter, and the first of them in an order.

use linnet_domain::Workspace;
use roaring::RoaringBitmap;

use super::sort::Place;
use crate::document::record::Record;
use crate::document::terms::{Field, Layer, Term, exactly, just_after};
use crate::manifest::Manifest;
use crate::segment::rows::{Rows, union};
use crate::view::View;
use crate::{Filter, Index, Result, Sort};

/// Sorting the records of so many rows costs less than looking for them among all the others.
const FEW_ROWS: u64 = 200;

pub struct Selection<'a> {
    pub owner: Option<Workspace>,
    pub rows: RoaringBitmap,
    view: View<'a>,
}

pub struct Hit {
    pub owner: Option<Workspace>,
    pub row: u32,
    pub place: Place,
    pub record: Record,
}

impl<'a> Selection<'a> {
    pub async fn new(index: &'a Index, manifest: Manifest, filter: Filter) -> Result<Self> {
        let view = View::open(&index.blocks, &manifest).await?;
        Ok(Self { owner: manifest.owner, rows: filter.rows(&view).await?, view })
    }

    /// At least the first `limit` that come after a place, in any order. There may be others.
    pub async fn hits(&self, sort: Sort, after: Option<&Place>, limit: usize) -> Result<Vec<Hit>> {
        let turn = sort.turn_of(self.owner.as_ref());
        if after.is_some_and(|after| after.turn > turn) {
            return Ok(Vec::new());
        }
        let hit = |row, rank, record: Record| {
            let place = Place { turn: turn.clone(), rank, position: record.position() };
            Hit { owner: self.owner.clone(), row, place, record }
        };
        if let Some(rank_of) = sort.rank_of_record().filter(|_| self.rows.len() <= FEW_ROWS) {
            let records = self.view.records(&self.rows).await?.into_iter();
            return Ok(records.map(|(row, record)| hit(row, rank_of(&record), record)).collect());
        }

        let ranked = self.ranked(sort, after.filter(|after| after.turn == turn), limit).await?;
        let mut records = self.view.records(&union(ranked.iter().map(|(_, rows)| rows))).await?;
        let rows = ranked.iter().flat_map(|(rank, rows)| rows.iter().map(move |row| (rank, row)));
        Ok(rows
            .filter_map(|(rank, row)| Some(hit(row, rank.clone(), records.remove(&row)?)))
            .collect())
    }

    /// Only the first and the last rank can have more rows than are needed, so only their ties are broken here.
    async fn ranked(
        &self,
        sort: Sort,
        after: Option<&Place>,
        limit: usize,
    ) -> Result<Vec<(Term, Rows)>> {
        let layer = sort.field().layer();
        let mut span = sort.field().all();
        let mut ranked = Vec::new();
        if let Some(Place { rank, position, .. }) = after {
            let tied = self.view.rows(layer, &[exactly(rank.clone())]).await? & &self.rows;
            ranked.push((rank.clone(), self.newest(tied, position.clone(), limit).await?));
            if sort.is_descending {
                span.end = rank.clone();
            } else {
                span.start = just_after(rank);
            }
        }

        let mut first =
            self.view.first(layer, &span, sort.is_descending, &self.rows, limit).await?;
        let Some(last_rank) = first.last().map(|entry| entry.term.clone()) else {
            return Ok(ranked);
        };
        let last = first.split_off(first.partition_point(|entry| entry.term != last_rank));
        let tied = union(last.iter().map(|entry| &entry.rows));
        ranked.push((last_rank, self.newest(tied, Field::Position.all().end, limit).await?));
        ranked.extend(first.into_iter().map(|entry| (entry.term, entry.rows)));
        Ok(ranked)
    }

    /// At least the newest `limit` of some rows that come before a position.
    async fn newest(&self, rows: RoaringBitmap, before: Term, limit: usize) -> Result<Rows> {
        if rows.len() <= FEW_ROWS {
            return Ok(rows.into());
        }
        let span = Field::Position.all().start..before;
        let newest = self.view.first(Layer::Content, &span, true, &rows, limit).await?;
        Ok(union(newest.iter().map(|entry| &entry.rows)).into())
    }
}
