//! The `puffadder` command.

use std::path::Path;

use puffadder::{Failure, Interpreter, Settings};

#[global_allocator]
static ALLOCATOR: puffadder::ReserveAllocator = puffadder::ReserveAllocator;

fn main() -> anyhow::Result<()> {
    let mut arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let compilation = match std::env::var("JIT").as_deref() {
        Ok("off") => puffadder::Compilation::Never,
        Ok("always") => puffadder::Compilation::Always,
        _ => Default::default(),
    };
    let int_pool = (arguments[0] == "-X").then(|| arguments.drain(..2).count()).map(|_| -5..=256);
    let path = std::path::absolute(&arguments[0])?;
    let search_path = Vec::from_iter(path.parent().map(Path::to_path_buf));
    let mut python = Interpreter::new(Settings {
        arguments: arguments.clone(),
        search_path,
        int_pool,
        compilation,
        ..Settings::default()
    })?;
    let outcome = if arguments[0] == "-c" {
        python.run(&arguments[1].to_string_lossy())
    } else {
        python.run_script(std::fs::read(&path)?, &path)
    };
    let status = match outcome {
        Ok(()) => 0,
        Err(Failure::Exit(status)) => status,
        Err(failure) => (eprintln!("{failure}"), 1).1,
    };
    python.finish()?;
    std::process::exit(status)
}
