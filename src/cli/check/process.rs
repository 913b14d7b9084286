//! Runs a case in a process group of its own, within limits of time and of output.

use std::fs::File;
use std::io::{self, PipeReader, Read, Seek};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use wait_timeout::ChildExt;

pub const BOM: &[u8] = "\u{feff}".as_bytes();
const MAX_OUTPUT_MEGABYTES: usize = 256;
/// A case that ends just in time still has this long for its last output to be read.
const TIME_TO_DRAIN: Duration = Duration::from_millis(500);

pub struct Runner<'a> {
    pub executable: PathBuf,
    pub tunings: &'a [String],
    pub time_limit: Duration,
}

pub struct Run {
    pub status: ExitStatus,
    pub output: Vec<u8>,
    pub errors: Vec<u8>,
}

impl Run {
    pub fn check_not_killed(&self) -> Result<()> {
        let Some(number) = self.status.signal() else { return Ok(()) };
        let signal = Signal::try_from(number).map_or_else(|_| format!("signal {number}"), |signal| signal.to_string());
        bail!("it was killed by {signal}\n{}", String::from_utf8_lossy(&self.errors))
    }
}

/// A process group that ends when this is dropped, and also when we die, even of SIGKILL: its leader is a shell that
/// waits for our end of a pipe to close.
struct Group(Child);

impl Group {
    fn new() -> io::Result<Group> {
        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", "trap '' HUP INT TERM; read line; kill -s KILL 0"]).process_group(0);
        leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Group)
    }

    fn id(&self) -> i32 {
        self.0.id() as i32
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = killpg(Pid::from_raw(self.id()), Signal::SIGKILL);
        let _ = self.0.wait();
    }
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

/// Nobody joins the thread, since a process that has left the group can keep the pipe open for ever.
fn drain_aside(pipe: PipeReader) -> mpsc::Receiver<Result<Vec<u8>>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(drain(pipe)));
    receiver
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
    pub fn run(&self, case: &Path, options: &[&str], is_transcript: bool) -> Result<Run> {
        let folder = std::path::absolute(case)?.parent().context("it has no folder")?.canonicalize()?;
        let ((output, output_end), (errors, errors_end)) = (io::pipe()?, io::pipe()?);
        // A transcript shows both streams as one.
        let errors_end = if is_transcript {
            drop(errors_end);
            output_end.try_clone()?
        } else {
            errors_end
        };
        let group = Group::new().context("cannot start /bin/sh to watch over it")?;
        let deadline = Instant::now() + self.time_limit;
        let mut child = Command::new(&self.executable)
            .args(self.tunings.iter().flat_map(|tuning| ["-X", tuning]))
            .args(options)
            .arg(if is_transcript { "--replay" } else { "--" })
            .args(case.file_name())
            .current_dir(&folder)
            .env("PYTHONHASHSEED", "0")
            .process_group(group.id())
            .stdin(input_of(case).context("cannot read its .in file")?)
            .stdout(output_end)
            .stderr(errors_end)
            .spawn()
            .context("cannot start it")?;
        let readers = [output, errors].map(drain_aside);
        let too_slow = |what| anyhow!("{what} was still running after {:?}; --timeout sets the limit", self.time_limit);
        let Some(status) = child.wait_timeout(self.time_limit)? else {
            child.kill().and_then(|()| child.wait())?;
            return Err(too_slow("it"));
        };
        let [output, errors] = readers.map(|reader| {
            let time_left = deadline.saturating_duration_since(Instant::now()).max(TIME_TO_DRAIN);
            reader.recv_timeout(time_left).map_err(|_| too_slow("a process that it started"))?
        });
        let run = Run {
            status,
            output: if is_transcript { without_folder(output?, &folder) } else { output? },
            errors: without_folder(errors?, &folder),
        };
        // An uncaught `KeyboardInterrupt` ends by its signal, and a case may be about that.
        if status.signal() != Some(Signal::SIGINT as i32) {
            run.check_not_killed()?;
        }
        Ok(run)
    }
}
