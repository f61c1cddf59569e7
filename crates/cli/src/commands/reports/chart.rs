//! Charts made of block characters.

const EIGHTHS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const HEIGHT: u64 = 5;
const MAX_WIDTH: usize = 62;
const BAR_WIDTH: u64 = 20;

/// The lines of a column chart, from the top. In a long range, a column is several of `unit`.
pub fn columns(counts: &[u64], unit: &str, first: &str, last: &str) -> Vec<String> {
    let units_a_column = counts.len().div_ceil(MAX_WIDTH).max(1);
    let sums: Vec<u64> = counts.chunks(units_a_column).map(|units| units.iter().sum()).collect();
    let top = sums.iter().fold(1, |a, &b| a.max(b));
    let thickness = MAX_WIDTH / sums.len().max(1);
    let margin = top.to_string().len();
    let thickness = thickness.min(4);

    let rows = (0..HEIGHT).rev().map(|row| {
        let label = if row == HEIGHT - 1 { top.to_string() } else { String::new() };
        let cells = sums.iter().flat_map(|&sum| {
            // Rounded up, so that one click is never drawn as none.
            let eighths = (sum * HEIGHT * 8).div_ceil(top).saturating_sub(row * 8).min(8);
            std::iter::repeat_n(EIGHTHS[eighths as usize], thickness)
        });
        format!("{label:>margin$} │{}", cells.into_iter().collect::<String>()).trim_end().to_owned()
    });
    let width = sums.len() * thickness;
    let gap = width.saturating_sub(first.len() + 1);
    let mut lines: Vec<_> = rows.collect();
    lines.push(format!("{:>margin$} └{}", 0, "─".repeat(width)));
    lines.push(format!("{:margin$}  {first} {last:>gap$}", ""));
    if units_a_column > 1 {
        lines.push(format!("{:margin$}  Each column is {units_a_column} {unit}s.", ""));
    }
    lines
}

pub fn bar(count: u64, total: u64) -> String {
    "■".repeat((count * BAR_WIDTH).div_ceil(total.max(1)).min(BAR_WIDTH) as usize)
}
