//! The command line: options, running a program, the prompt and the golden runner.
//!
//! Everything here stands on the library's public API, as any other Rust program would.

mod check;
mod console;
mod options;
mod profile;
mod program;
mod prompt;
mod signals;

use options::{Action, Options};

/// CPython's status for a command line that it cannot use.
const USAGE_ERROR: i32 = 2;

pub fn main() -> ! {
    let status = Options::parse().and_then(perform).unwrap_or_else(|error| {
        console::complain(format_args!("puffadder: {error:#}\n"));
        USAGE_ERROR
    });
    std::process::exit(status)
}

fn perform(options: Options) -> anyhow::Result<i32> {
    match &options.action {
        Action::Help => console::print(include_str!("usage.txt"))?,
        Action::Version => console::print(format_args!("{}\n", options::VERSION))?,
        Action::License => {
            let own = include_str!("../../LICENSE");
            let library = puffadder::LIBRARY_LICENSE;
            console::print(format_args!(
                "{own}\nIt carries modules of CPython's library, on these terms:\n\n{library}"
            ))?;
        }
        Action::Dump(stage) => return program::dump(*stage, &options),
        Action::Check { blesses } => return check::run(&options, *blesses),
        Action::Run | Action::Replay => program::run(&options)?,
    }
    Ok(0)
}
