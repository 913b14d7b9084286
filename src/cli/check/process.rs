//! Runs a case in a process of its own, within limits of time and of output.

use std::fs::File;
use std::io::{self, PipeReader, Read, Seek};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use nix::sys::signal::Signal;
use wait_timeout::ChildExt;

pub const BOM: &[u8] = "\u{feff}".as_bytes();
const MAX_OUTPUT_MEGABYTES: usize = 256;

pub struct Runner<'a> {
    pub executable: PathBuf,
    pub tunings: &'a [String],
    pub time_limit: Duration,
}

pub struct Run {
    pub status: i32,
    pub output: Vec<u8>,
    pub errors: Vec<u8>,
}

/// The file `NAME.in`, past any byte-order mark, or else no input.
fn input_of(case: &Path) -> io::Result<Stdio> {
    let mut file = match File::open(case.with_extension("in")) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Stdio::null()),
        file => file?,
    };
    let mut start = [0; BOM.len()];
    if file.read_exact(&mut start).is_err() || start != BOM {
        file.rewind()?;
    }
    Ok(file.into())
}

/// Past the limit this closes the pipe, which stops a script that prints without end.
fn drain(pipe: PipeReader) -> Result<Vec<u8>> {
    let (mut bytes, limit) = (Vec::new(), MAX_OUTPUT_MEGABYTES << 20);
    if pipe.take(limit as u64 + 1).read_to_end(&mut bytes)? > limit {
        bail!("it printed more than {MAX_OUTPUT_MEGABYTES} MB");
    }
    Ok(bytes)
}

/// Take the case's folder off the paths in a traceback, so that it reads the same wherever the case lies.
fn without_folder(text: Vec<u8>, folder: &Path) -> Vec<u8> {
    match String::from_utf8(text) {
        Ok(text) if folder.parent().is_some() => text.replace(&format!("{}/", folder.display()), "").into_bytes(),
        Ok(text) => text.into_bytes(),
        Err(error) => error.into_bytes(),
    }
}

impl Runner<'_> {
    /// Run a case in its own folder. Its own `options` come last, so they prevail.
    pub fn run<'a>(&self, case: &Path, options: impl Iterator<Item = &'a str>, is_transcript: bool) -> Result<Run> {
        let folder = std::path::absolute(case)?.parent().context("it has no folder")?.canonicalize()?;
        let ((output, output_end), (errors, errors_end)) = (io::pipe()?, io::pipe()?);
        // A transcript shows both streams as one.
        let errors_end = if is_transcript {
            drop(errors_end);
            output_end.try_clone()?
        } else {
            errors_end
        };
        let mut child = Command::new(&self.executable)
            .args(self.tunings.iter().flat_map(|tuning| ["-X", tuning]))
            .args(options)
            .arg(if is_transcript { "--replay" } else { "--" })
            .args(case.file_name())
            .current_dir(&folder)
            .stdin(input_of(case).context("cannot read its .in file")?)
            .stdout(output_end)
            .stderr(errors_end)
            .spawn()
            .context("cannot start it")?;
        std::thread::scope(|scope| {
            let readers = [output, errors].map(|pipe| scope.spawn(|| drain(pipe)));
            let Some(status) = child.wait_timeout(self.time_limit)? else {
                child.kill().and_then(|()| child.wait())?;
                bail!("it was still running after {:?}; --timeout sets the limit", self.time_limit);
            };
            let [output, errors] = readers.map(|reader| reader.join().ok().context("cannot read its output")?);
            let (output, errors) = (output?, without_folder(errors?, &folder));
            let status = match status.signal().and_then(|signal| Signal::try_from(signal).ok()) {
                // That is how an uncaught `KeyboardInterrupt` ends.
                Some(Signal::SIGINT) => 128 + Signal::SIGINT as i32,
                Some(signal) => bail!("it was killed by {signal}\n{}", String::from_utf8_lossy(&errors)),
                None => status.code().unwrap_or(-1),
            };
            Ok(Run { status, output: if is_transcript { without_folder(output, &folder) } else { output }, errors })
        })
    }
}
