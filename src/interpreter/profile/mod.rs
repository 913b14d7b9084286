//! Where a program's time has gone, from the samples that the VM takes.

mod activity;
mod flames;
mod report;

use std::rc::Rc;
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

use self::activity::{Activities, Activity};
use super::{Failure, Interpreter};
use crate::compile::Code;
use crate::syntax::Lines;
use crate::vm::sampling::{self, Spot};

/// What [`Interpreter::profile`] has seen.
pub struct Profile {
    /// The stacks as a tree: each spot, and the index of its caller.
    calls: Vec<(Spot, Option<usize>)>,
    rows: Vec<Row>,
    processor_time: Duration,
    elapsed: Duration,
}

/// Samples that are alike.
struct Row {
    call: usize,
    activity: Activity,
    why_interpreted: Option<&'static str>,
    count: usize,
}

fn processor_time() -> Duration {
    clock_gettime(ClockId::ProcessCPUTime).try_into().unwrap_or_default()
}

/// Text of the user's that must stay on its line, and tell a terminal nothing.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// A line of some code, as `file:line`.
fn location(code: &Code, line: u32) -> String {
    let path = &code.source.file_name;
    let mut slashes = path.rmatch_indices('/').map(|(at, _)| at + 1);
    let start = slashes.nth(usize::from(path.ends_with("/__init__.py"))).unwrap_or(0);
    format!("{}:{line}", printable(&path[start..]))
}

/// The text of the line that an op is on.
fn source_line(Spot { code, op }: &Spot) -> String {
    let lines = Lines::new(&code.source.text);
    printable(lines.text(lines.line(code.positions[*op as usize].start)).trim())
}

fn line_of(spot: &Spot) -> u32 {
    spot.code.positions[spot.op as usize].line
}

fn identity(code: &Rc<Code>) -> usize {
    Rc::as_ptr(code).addr()
}

impl Profile {
    /// How many samples it has.
    pub fn sample_count(&self) -> usize {
        self.rows.iter().map(|row| row.count).sum()
    }

    /// From the innermost.
    fn stack(&self, row: &Row) -> impl Iterator<Item = &Spot> {
        std::iter::successors(Some(&self.calls[row.call]), |(_, caller)| Some(&self.calls[(*caller)?])).map(|it| &it.0)
    }
}

impl Interpreter {
    /// Sample what `work` has the interpreter run, hundreds of times for each second of processor time. From then on
    /// the process has a handler for `SIGPROF`.
    pub fn profile<T>(&mut self, work: impl FnOnce(&mut Interpreter) -> T) -> Result<(T, Profile), Failure> {
        sampling::start().map_err(|error| Failure::Exception(format!("Cannot profile: {error}\n")))?;
        let (start, used_before) = (Instant::now(), processor_time());
        let outcome = work(self);
        let (elapsed, processor_time) = (start.elapsed(), processor_time().saturating_sub(used_before));
        let sampling::Samples { calls, counts, .. } = sampling::stop();
        let mut activities = Activities::default();
        let rows = counts.into_iter().map(|(sample, count)| Row {
            call: sample.call,
            activity: activities.of(&sample),
            why_interpreted: sample.why_interpreted,
            count,
        });
        Ok((outcome, Profile { calls, rows: rows.collect(), processor_time, elapsed }))
    }
}
