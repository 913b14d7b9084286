//! A profile as text: the shares of the runtime's parts, the hot functions and the hot lines.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::{Profile, Row, identity, line_of, location, printable, source_line};
use crate::interpreter::interactive::grouped;
use crate::vm::sampling::Spot;

const MAX_FUNCTIONS: usize = 8;
const MAX_LINES: usize = 8;
/// With fewer samples, the shares are mostly chance.
const FEW: usize = 50;
const ENOUGH_FOR_NOTES: usize = 5;
/// On a screen this wide, a line's source stands beside its place.
const WIDE: usize = 72;

/// The rows that have each key and how many samples they have, the most first.
fn ranked<'a, K: Ord>(
    rows: impl IntoIterator<Item = &'a Row>,
    key: impl Fn(&Row) -> K,
) -> Vec<(K, usize, Vec<&'a Row>)> {
    let mut groups = BTreeMap::<K, Vec<&Row>>::new();
    rows.into_iter().for_each(|row| groups.entry(key(row)).or_default().push(row));
    let counted = groups.into_iter().map(|(key, rows)| (key, rows.iter().map(|row| row.count).sum(), rows));
    let mut ranked = Vec::from_iter(counted);
    ranked.sort_by_key(|&(_, count, _)| Reverse(count));
    ranked
}

fn clipped(text: &str, columns: usize) -> String {
    if text.width() <= columns {
        return text.to_owned();
    }
    let mut used = 0;
    let fits = |character: &char| {
        used += character.width().unwrap_or(0);
        used < columns
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

struct Page<'a> {
    profile: &'a Profile,
    total: usize,
    columns: usize,
    lines: Vec<String>,
}

impl Page<'_> {
    fn percent(&self, count: usize) -> String {
        format!("{:3.0}%", 100.0 * count as f64 / self.total as f64)
    }

    /// A share in figures and as a bar, which is drawn to an eighth of a column.
    fn share(&self, count: usize) -> String {
        let width = if self.columns < WIDE { 5 } else { 10 };
        let eighths = (8 * width * count / self.total).max(1);
        let bar = "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8];
        format!("{} {bar:width$} ", self.percent(count))
    }

    fn is_worth_a_line(&self, count: usize) -> bool {
        100 * count >= self.total
    }

    fn add(&mut self, line: &str) {
        self.lines.push(clipped(line.trim_end(), self.columns));
    }

    fn add_wrapped(&mut self, indent: &str, text: &str) {
        let layout = textwrap::Options::new(self.columns).initial_indent(indent).subsequent_indent(indent);
        self.lines.push(textwrap::fill(text, layout));
    }

    fn spot(&self, row: &Row) -> &Spot {
        &self.profile.calls[row.call].0
    }

    fn activities(&mut self) {
        self.add("");
        for (activity, count, _) in ranked(&self.profile.rows, |row| row.activity) {
            if self.is_worth_a_line(count) {
                self.add(&(self.share(count) + activity.name()));
            }
        }
    }

    fn functions(&mut self) {
        let profile = self.profile;
        let mut totals = BTreeMap::<usize, usize>::new();
        for row in &profile.rows {
            let running = BTreeSet::from_iter(profile.stack(row).map(|spot| identity(&spot.code)));
            running.into_iter().for_each(|code| *totals.entry(code).or_default() += row.count);
        }
        self.add("");
        self.add(&format!("{:1$}total function", " own", self.share(0).width()));
        for (key, count, rows) in ranked(&profile.rows, |row| identity(&self.spot(row).code)).iter().take(MAX_FUNCTIONS)
        {
            let code = &self.spot(rows[0]).code;
            let name = format!("{}  {}", printable(&code.qualname), location(code, code.first_line));
            if self.is_worth_a_line(*count) {
                self.add(&format!("{} {} {name}", self.share(*count), self.percent(totals[key])));
            }
        }
    }

    fn hot_lines(&mut self) {
        let line = |row: &Row| (self.spot(row).code.source.file_name.clone(), line_of(self.spot(row)));
        let mut hot = ranked(&self.profile.rows, line);
        hot.truncate(MAX_LINES);
        hot.retain(|&(_, count, _)| self.is_worth_a_line(count));
        let places = Vec::from_iter(hot.iter().map(|((_, line), _, rows)| location(&self.spot(rows[0]).code, *line)));
        let place_width = places.iter().map(|place| place.width()).max().unwrap_or(0);
        let indent = " ".repeat(if self.columns < WIDE { 5 } else { self.share(0).width() + 2 });
        self.add("");
        self.add(&format!("{:1$}line", " own", self.share(0).width()));
        for ((_, count, rows), place) in hot.into_iter().zip(places) {
            let source = source_line(self.spot(rows[0]));
            if self.columns < WIDE {
                self.add(&(self.share(count) + &place));
                self.add(&format!("{indent}{source}"));
            } else {
                self.add(&format!("{}{place:place_width$}  {source}", self.share(count)));
            }
            let notes = notes(&rows, count).filter(|_| count >= ENOUGH_FOR_NOTES);
            notes.for_each(|note| self.add_wrapped(&indent, &format!("({note})")));
        }
    }
}

/// What most of a line's time goes on, if not on itself; and why the interpreter runs it, if that matters.
fn notes(rows: &[&Row], count: usize) -> impl Iterator<Item = String> {
    let rows = || rows.iter().copied();
    let mostly = ranked(rows(), |row| row.activity).into_iter().next();
    let mostly = mostly.filter(|&(activity, share, _)| activity.is_called() && 2 * share > count);
    let interpreted = || rows().filter(|row| row.why_interpreted.is_some());
    let why = ranked(interpreted(), |row| row.why_interpreted).first().and_then(|(why, ..)| *why);
    let called: usize = rows().filter(|row| row.activity.is_called()).map(|row| row.count).sum();
    let matters = 2 * interpreted().map(|row| row.count).sum::<usize>() > count && 10 * called < 9 * count;
    let mostly = mostly.map(|(activity, ..)| format!("mostly {}", activity.name()));
    mostly.into_iter().chain(why.filter(|_| matters).map(|why| format!("not compiled: {why}")))
}

impl Profile {
    /// Lines of text for a screen that is so many columns wide.
    pub fn report(&self, columns: usize) -> String {
        let mut page = Page { profile: self, total: self.sample_count(), columns: columns.max(20), lines: Vec::new() };
        let (used, elapsed) = (self.processor_time.as_secs_f64(), self.elapsed.as_secs_f64());
        let samples = format!("{} sample{}", grouped(page.total), if page.total == 1 { "" } else { "s" });
        page.add_wrapped("", &format!("{samples} of {used:.2} s on the processor, in {elapsed:.2} s"));
        if page.total < FEW {
            page.add_wrapped("", "That is too few to trust. Give it more work, or repeat it in a loop.");
        }
        if page.total > 0 {
            page.activities();
            page.functions();
            page.hot_lines();
        }
        page.lines.join("\n") + "\n"
    }
}
