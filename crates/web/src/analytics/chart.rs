//! The geometry of the chart. Lines are drawn in a square that the page stretches.

use jiff::civil::DateTime;
use linnet_clicks::{Counts, Report, Timeline};

const SIDE: f64 = 1000.0;
const GRID_STEPS: u64 = 4;
const DATE_STEPS: usize = 4;

pub struct Chart {
    pub points: Vec<Point>,
    /// Visitors are not known by the hour.
    pub is_by_hour: bool,
    /// The value at the top edge.
    pub top: u64,
}

/// A day or an hour.
pub struct Point {
    pub start: DateTime,
    pub clicks: u64,
    pub uniques: u64,
    pub bots: u64,
}

pub struct Tick {
    /// In per cent, from the top or the left.
    pub place: String,
    pub label: String,
}

impl Chart {
    pub fn of(report: &Report, by_hour: bool) -> Self {
        let Timeline { range, days, hours } = &report.timeline;
        let point = |start, counts: &Counts, uniques| Point {
            start,
            clicks: counts.clicks,
            uniques,
            bots: counts.bots,
        };
        let is_by_hour = by_hour && !hours.is_empty();
        let zone = range.zone();
        let points: Vec<_> = if is_by_hour {
            hours.iter().map(|(&start, hour)| point(zone.to_datetime(start), hour, 0)).collect()
        } else {
            let uniques = |date| report.uniques_by_day.get(date).copied().unwrap_or(0);
            days.iter().map(|(date, day)| point((*date).into(), day, uniques(date))).collect()
        };
        let highest = points.iter().map(|point| point.clicks.max(point.uniques)).max().unwrap_or(0);
        Self { points, is_by_hour, top: GRID_STEPS * round_step(highest.div_ceil(GRID_STEPS)) }
    }

    pub fn label(&self, point: &Point) -> String {
        point
            .start
            .strftime(if self.is_by_hour { "%a, %b %-d, %H:%M" } else { "%a, %b %-d, %Y" })
            .to_string()
    }

    pub fn clicks_line(&self) -> String {
        self.line(|point| point.clicks, self.top)
    }

    pub fn uniques_line(&self) -> String {
        self.line(|point| point.uniques, self.top)
    }

    pub fn value_ticks(&self) -> impl Iterator<Item = Tick> {
        (0..=GRID_STEPS).map(|step| Tick {
            place: (100 - 100 * step / GRID_STEPS).to_string(),
            label: compact(self.top / GRID_STEPS * step),
        })
    }

    pub fn date_ticks(&self) -> impl Iterator<Item = Tick> {
        let last = self.points.len().saturating_sub(1);
        let steps = last.min(DATE_STEPS);
        // A week is cut evenly in three.
        let steps = if last == 6 { 3 } else { steps };
        (0..=steps).map(move |step| (last * step).div_ceil(steps.max(1))).map(move |index| Tick {
            place: format!(
                "{:.1}",
                if last == 0 { 50.0 } else { 100.0 * index as f64 / last as f64 }
            ),
            label: self.points[index]
                .start
                .strftime(if self.is_by_hour { "%a %H:%M" } else { "%b %-d" })
                .to_string(),
        })
    }

    fn line(&self, value: impl Fn(&Point) -> u64, top: u64) -> String {
        let mut values: Vec<_> = self.points.iter().map(value).collect();
        // A single day is a level line.
        if let [only] = values[..] {
            values.push(only);
        }
        let step = SIDE / (values.len() - 1) as f64;
        let point = |(index, &value): (usize, &u64)| {
            format!("{:.0},{:.0}", index as f64 * step, SIDE * (1.0 - value as f64 / top as f64))
        };
        values.iter().enumerate().map(point).collect::<Vec<_>>().join(" ")
    }
}

/// The first round number that is no less than `least`.
fn round_step(least: u64) -> u64 {
    let scale = 10_u64.pow(least.max(1).ilog10());
    let round = [10, 15, 20, 25, 30, 40, 50, 60, 80].map(|tenths| scale * tenths / 10);
    round.into_iter().find(|&step| step >= least).unwrap_or(10 * scale)
}

fn compact(value: u64) -> String {
    match value {
        ..1_000 => value.to_string(),
        1_000..1_000_000 => format!("{}k", value as f64 / 1e3),
        1_000_000..1_000_000_000 => format!("{}M", value as f64 / 1e6),
        _ => format!("{}B", value as f64 / 1e9),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_grid_is_in_round_whole_numbers_that_hold_the_highest_day() {
        assert_eq!([0, 1, 7, 9, 11, 26, 810].map(round_step), [1, 1, 8, 10, 15, 30, 1000]);
        assert_eq!([750, 1_500, 6_000_000].map(compact), ["750", "1.5k", "6M"]);
    }
}
