//! Counts distinct visitors in bounded space, with HyperLogLog sketches that can be merged.

use datasketches::hll::{Coupon, HllSketch, HllType, HllUnion};
use linnet_domain::{Sketch, VisitorId};

/// The base-2 logarithm of a sketch's registers. Few visitors are listed, and so counted exactly.
#[derive(Clone, Copy)]
pub enum Precision {
    /// At most about 4 KB, with a standard error of 1.15%.
    Fine = 13,
    /// At most about 170 bytes, with a standard error of 6.5%.
    Coarse = 8,
}

pub struct Uniques(HllUnion);

/// As much of a visitor as any sketch keeps.
#[derive(Clone, Copy)]
pub struct SketchedVisitor(Coupon);

#[derive(Debug, thiserror::Error)]
#[error("a stored count of unique visitors is damaged")]
pub struct DamagedSketch(#[from] datasketches::error::Error);

impl Uniques {
    pub fn new(precision: Precision) -> Self {
        Self(HllUnion::new(precision as u8).expect("both precisions are in the library's range"))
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
        let mut added = HllSketch::new(precision as u8, HllType::Hll8)?;
        added.update_with_coupons(visitors.into_iter().map(|visitor| visitor.0));
        let mut all = Self::from_sketch(precision, sketch)?;
        all.0.update(&added);
        *sketch = all.into_sketch();
        Ok(())
    }

    pub fn merge(&mut self, sketch: &[u8]) -> Result<(), DamagedSketch> {
        if !sketch.is_empty() {
            self.0.update(&HllSketch::deserialize(sketch)?);
        }
        Ok(())
    }

    /// The same whatever the order in which visitors were added and sketches merged.
    pub fn count(&self) -> u64 {
        self.0.composite_estimate().round() as u64
    }

    pub fn into_sketch(self) -> Sketch {
        if self.0.is_empty() { Sketch::new() } else { self.0.serialize(HllType::Hll4) }
    }
}

impl From<VisitorId> for SketchedVisitor {
    fn from(visitor: VisitorId) -> Self {
        Self(Coupon::from_value(visitor.0))
    }
}
