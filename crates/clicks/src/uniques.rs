//! Counts distinct visitors in bounded space, with HyperLogLog sketches that can be merged.

use datasketches::hll::{Coupon, HllSketch, HllType, HllUnion};
use linnet_domain::{Sketch, VisitorId};

const IN_RANGE: &str = "both precisions are in the library's range";

/// The base-2 logarithm of a sketch's registers. Few visitors are listed, and so counted exactly.
#[derive(Clone, Copy)]
pub enum Precision {
    /// At most about 4 KB, with a standard error of 1.15%.
    Fine = 13,
    /// At most about 170 bytes, with a standard error of 6.5%.
    Coarse = 8,
}

pub struct Uniques {
    merged: HllUnion,
    /// Visitors who were added one by one, which a union is slow at.
    added: Option<HllSketch>,
}

/// As much of a visitor as any sketch keeps.
#[derive(Clone, Copy)]
pub struct SketchedVisitor(Coupon);

#[derive(Debug, thiserror::Error)]
#[error("a stored count of unique visitors is damaged")]
pub struct DamagedSketch(#[from] datasketches::error::Error);

impl Uniques {
    pub fn new(precision: Precision) -> Self {
        Self { merged: HllUnion::new(precision as u8).expect(IN_RANGE), added: None }
    }

    pub fn from_sketch(precision: Precision, sketch: &[u8]) -> Result<Self, DamagedSketch> {
        let mut uniques = Self::new(precision);
        uniques.merge(sketch)?;
        Ok(uniques)
    }

    pub fn add_to(
        sketch: &mut Sketch,
        precision: Precision,
        visitors: impl IntoIterator<Item = SketchedVisitor>,
    ) -> Result<(), DamagedSketch> {
        let mut all = Self::from_sketch(precision, sketch)?;
        all.add(visitors);
        *sketch = all.into_sketch();
        Ok(())
    }

    pub fn add(&mut self, visitors: impl IntoIterator<Item = SketchedVisitor>) {
        let empty = || HllSketch::new(self.merged.lg_max_k(), HllType::Hll8).expect(IN_RANGE);
        let coupons = visitors.into_iter().map(|visitor| visitor.0);
        self.added.get_or_insert_with(empty).update_with_coupons(coupons);
    }

    pub fn add_all(&mut self, other: &mut Self) {
        self.merged.update(&other.union().to_sketch(HllType::Hll8));
    }

    pub fn merge(&mut self, sketch: &[u8]) -> Result<(), DamagedSketch> {
        if !sketch.is_empty() {
            self.merged.update(&HllSketch::deserialize(sketch)?);
        }
        Ok(())
    }

    /// The same whatever the order in which visitors were added and sketches merged.
    pub fn count(&mut self) -> u64 {
        self.union().composite_estimate().round() as u64
    }

    pub fn into_sketch(mut self) -> Sketch {
        let union = self.union();
        if union.is_empty() { Sketch::new() } else { union.serialize(HllType::Hll4) }
    }

    fn union(&mut self) -> &HllUnion {
        if let Some(added) = self.added.take() {
            self.merged.update(&added);
        }
        &self.merged
    }
}

impl From<VisitorId> for SketchedVisitor {
    fn from(visitor: VisitorId) -> Self {
        Self(Coupon::from_value(visitor.0))
    }
}
