//! A term's rows. Most terms have one, and a few have nearly all.

use roaring::{MultiOps, RoaringBitmap};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// Up to about here, a list is smaller than a bitmap.
const MAX_LISTED: usize = 48;

pub type RowList = SmallVec<[u32; 4]>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Rows {
    /// In order.
    Few(RowList),
    Many(RoaringBitmap),
}

/// Gathers sets, and joins them at the end. Doing so one by one would copy the first many times.
#[derive(Default)]
pub struct Union {
    listed: RowList,
    bitmaps: Vec<RoaringBitmap>,
}

impl Rows {
    pub fn len(&self) -> usize {
        match self {
            Self::Few(rows) => rows.len(),
            Self::Many(rows) => rows.len() as usize,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.first().is_none()
    }

    pub fn first(&self) -> Option<u32> {
        match self {
            Self::Few(rows) => rows.first().copied(),
            Self::Many(rows) => rows.min(),
        }
    }

    pub fn iter(&self) -> Box<dyn Iterator<Item = u32> + Send + '_> {
        match self {
            Self::Few(rows) => Box::new(rows.iter().copied()),
            Self::Many(rows) => Box::new(rows.iter()),
        }
    }

    pub fn meets(&self, others: &RoaringBitmap) -> bool {
        match self {
            Self::Few(rows) => rows.iter().any(|&row| others.contains(row)),
            Self::Many(rows) => meet(rows, others),
        }
    }

    pub fn among(&self, others: &RoaringBitmap) -> Self {
        match self {
            Self::Few(rows) => {
                Self::Few(rows.iter().copied().filter(|&row| others.contains(row)).collect())
            }
            Self::Many(rows) => (rows & others).into(),
        }
    }
}

impl Default for Rows {
    fn default() -> Self {
        Self::Few(RowList::new())
    }
}

impl From<RoaringBitmap> for Rows {
    fn from(mut rows: RoaringBitmap) -> Self {
        if rows.len() as usize <= MAX_LISTED {
            return Self::Few(rows.iter().collect());
        }
        rows.optimize();
        Self::Many(rows)
    }
}

impl From<RowList> for Rows {
    fn from(listed: RowList) -> Self {
        Union { listed, bitmaps: Vec::new() }.into_rows()
    }
}

pub fn union<'a>(sets: impl Iterator<Item = &'a Rows>) -> RoaringBitmap {
    let mut union = Union::default();
    sets.for_each(|rows| union.add(rows));
    union.into_bitmap()
}

impl Union {
    pub fn add(&mut self, rows: &Rows) {
        match rows {
            Rows::Few(rows) => self.listed.extend_from_slice(rows),
            Rows::Many(rows) => self.bitmaps.push(rows.clone()),
        }
    }

    pub fn into_bitmap(mut self) -> RoaringBitmap {
        self.listed.sort_unstable();
        self.bitmaps.push(self.listed.into_iter().collect());
        self.bitmaps.union()
    }

    pub fn into_rows(mut self) -> Rows {
        if !self.bitmaps.is_empty() || self.listed.len() > MAX_LISTED {
            return self.into_bitmap().into();
        }
        self.listed.sort_unstable();
        self.listed.dedup();
        Rows::Few(self.listed)
    }
}

/// The library's `is_disjoint` goes row by row where one set has runs, and this goes word by word.
pub fn meet(these: &RoaringBitmap, those: &RoaringBitmap) -> bool {
    these.intersection_len(those) > 0
}
