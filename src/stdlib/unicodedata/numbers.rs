//! The numbers that characters stand for.

use std::sync::LazyLock;

use crate::types::unicode;

/// Unicode's values for all but the decimal digits. `CODE=FIRST+STEP*COUNT` is a run of characters, with the code in hex.
const RUNS: &str = include_str!("numbers.txt");

/// Each character of a run, with its value.
fn expand(run: &str) -> Option<impl Iterator<Item = (u32, f64)> + use<>> {
    let (code, rest) = run.split_once('=')?;
    let (first, rest) = rest.split_once('+').unwrap_or((rest, "0*1"));
    let (above, below) = first.split_once('/').unwrap_or((first, "1"));
    let (step, count) = rest.split_once('*')?;
    let (code, step) = (u32::from_str_radix(code, 16).ok()?, step.parse::<f64>().ok()?);
    let first = above.parse::<f64>().ok()? / below.parse::<f64>().ok()?;
    Some((0..count.parse().ok()?).map(move |at: u32| (code + at, first + step * f64::from(at))))
}

pub fn value(code: u32) -> Option<f64> {
    static VALUES: LazyLock<Vec<(u32, f64)>> =
        LazyLock::new(|| RUNS.split_whitespace().filter_map(expand).flatten().collect());
    let listed = || VALUES.binary_search_by_key(&code, |entry| entry.0).ok().map(|at| VALUES[at].1);
    unicode::is_numeric(code).then(|| unicode::decimal_value(code).map(f64::from).or_else(listed))?
}
