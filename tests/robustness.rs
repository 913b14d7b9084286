//! No script, input or signal crashes the command. Each run is under a generous cap on time and memory.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use nix::sys::signal::{SigHandler, Signal, kill, signal};
use nix::unistd::Pid;
use wait_timeout::ChildExt;

const ROOMY: u32 = 4_000_000;
const TIGHT: u32 = 500_000;

/// The command, with at most this many kilobytes of address space, and two minutes of processor time.
fn capped(kilobytes: u32, arguments: &[&str]) -> Command {
    let mut command = Command::new("sh");
    let script = format!(r#"ulimit -t 120; ulimit -v {kilobytes}; exec "$0" "$@""#);
    command.args(["-c", &script, env!("CARGO_BIN_EXE_puffadder")]).args(arguments);
    command.env_remove("PYTHONUNBUFFERED").current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/robustness"));
    command
}

fn run(kilobytes: u32, arguments: &[&str]) -> Output {
    capped(kilobytes, arguments).output().expect("the command starts")
}

#[track_caller]
fn assert_prints(kilobytes: u32, arguments: &[&str], start: &str) {
    let run = run(kilobytes, arguments);
    assert!(run.status.success() && run.stdout.starts_with(start.as_bytes()), "{arguments:?}: {run:?}");
}

#[track_caller]
fn assert_fails(run: &Output, cause: &str) {
    let has_failed = run.status.code().is_some_and(|status| status != 0 && status != 101);
    assert!(has_failed && String::from_utf8_lossy(&run.stderr).contains(cause), "{run:?}");
}

/// The set-up and the work of each `SETUP => WORK` line.
fn jobs(table: &str) -> impl Iterator<Item = (&str, &str)> {
    table.lines().filter(|line| !line.starts_with('#')).map(|line| line.split_once(" => ").unwrap_or(("", line)))
}

fn saved(name: &str, bytes: &[u8]) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::write(&path, bytes).expect("the script is saved");
    path
}

#[test]
fn examples_run() {
    for name in ["mandelbrot", "mersenne", "root_two"] {
        let run = run(ROOMY, &[&format!("../../examples/{name}.py")]);
        assert!(run.status.success() && !run.stdout.is_empty(), "{name}: {run:?}");
    }
}

#[test]
fn dropped_files_do_not_use_up_descriptors() {
    let mut command = Command::new("sh");
    command.args(["-c", r#"ulimit -n 40; exec "$0" "$@""#, env!("CARGO_BIN_EXE_puffadder")]);
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/robustness/dropped_files.py");
    let run = command.arg(script).output().expect("the command starts");
    assert_eq!(String::from_utf8_lossy(&run.stdout), "survived\n", "{run:?}");
}

#[test]
fn large_source() {
    assert_prints(ROOMY, &["large_source.py"], "survived");
}

#[test]
fn impossible_sizes() {
    for script in ["[0] * 2**61", "1 << 2**62", "10**10**12", "'x'.center(2**62)", "bytearray(9).resize(2**62)"] {
        assert_prints(
            ROOMY,
            &["-c", &format!("try: {script}\nexcept MemoryError, OverflowError: print('refused')")],
            "refused",
        );
    }
}

#[test]
fn deep_data() {
    assert_prints(ROOMY, &["deep_data.py", "100000"], "survived");
    for wrapper in ["[x]", "(x,)", "{1: x}", "text"] {
        assert_prints(ROOMY, &["deep_data.py", "1000000", wrapper], "survived");
    }
}

#[test]
fn deep_recursion() {
    assert_prints(ROOMY, &["deep_recursion.py"], "500000 100000 bottom 100000 100000 100000\n");
}

#[test]
fn endless_recursion() {
    assert_prints(ROOMY, &["endless_recursion.py"], "survived");
}

#[test]
fn mutating_callbacks() {
    assert_prints(ROOMY, &["mutating_callbacks.py"], "survived");
}

#[test]
fn scrambled_trees() {
    assert_prints(ROOMY, &["scrambled_trees.py"], "survived");
}

#[test]
fn hostile_arguments() {
    assert_prints(ROOMY, &["hostile_arguments.py", "20"], "survived");
}

#[test]
#[cfg(target_os = "linux")]
fn running_out_of_memory_can_be_caught() {
    for (setup, step) in jobs(include_str!("robustness/endless_growth.txt")) {
        let script = format!(
            "import collections, io, itertools, json, sys\n{setup}\ntry:\n while True: {step}\n\
             except MemoryError:\n x = y = None\n print(len([str(i) for i in range(1000)]))"
        );
        assert_prints(TIGHT, &["-c", &script], "1000\n");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_error_too_large_to_show_is_still_reported() {
    for (raise, class) in [
        ("raise ValueError(x)", "ValueError"),
        ("raise AttributeError(name=x, obj=0)", "AttributeError"),
        ("raise SyntaxError('bad', (x, 1, 1, x))", "SyntaxError: bad"),
        ("error = KeyError(); error.__notes__ = [x[:10**7]] * 100; raise error", "KeyError"),
    ] {
        let run = run(TIGHT, &["-c", &format!("x = 'a' * 200_000_000; print('kept')\n{raise}")]);
        let is_named = String::from_utf8_lossy(&run.stderr).lines().any(|line| line.starts_with(class));
        assert!(run.status.code() == Some(1) && run.stdout == b"kept\n" && is_named, "{raise}: {}", run.status);
    }
}

#[allow(unsafe_code)]
fn interruptible(arguments: &[&str]) -> Command {
    // SAFETY: no handler is installed. Tests run as a background job would pass on that SIGINT is ignored.
    unsafe { signal(Signal::SIGINT, SigHandler::SigDfl) }.expect("the signal can be reset");
    let mut command = capped(ROOMY, arguments);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Send Ctrl-C a little after the first line of output.
fn interrupt_when_ready(child: &mut Child) {
    BufReader::new(child.stdout.as_mut().expect("a pipe")).read_line(&mut String::new()).expect("it is ready");
    std::thread::sleep(Duration::from_millis(50));
    kill(Pid::from_raw(child.id() as i32), Signal::SIGINT).expect("it is running");
}

#[test]
fn ctrl_c_stops_any_job_and_keeps_its_output() {
    for (setup, work) in jobs(include_str!("robustness/long_jobs.txt")) {
        let script = format!(
            "import collections, itertools, json, math, random, re, time\n{setup}\n\
             try:\n print(flush=True)\n while True: {work}\nfinally: print('kept')"
        );
        let mut child = interruptible(&["-c", &script]).spawn().expect("the command starts");
        let _open_input = child.stdin.take();
        interrupt_when_ready(&mut child);
        let run = child.wait_with_output().expect("it ends");
        assert_eq!((run.status.signal(), &*run.stdout), (Some(Signal::SIGINT as i32), &b"kept\n"[..]), "{work}");
        assert!(run.stderr.ends_with(b"KeyboardInterrupt\n"), "{work}: {run:?}");
    }
}

#[test]
fn ctrl_c_stops_a_write_that_waits_for_its_reader() {
    let script = "import os, sys\ntry:\n while True: print('y\\n' * 10**6)\nexcept KeyboardInterrupt: os._exit(7)";
    let mut child = interruptible(&["-c", script]).spawn().expect("the command starts");
    interrupt_when_ready(&mut child);
    assert_eq!(
        child.wait_timeout(Duration::from_secs(60)).expect("it can be awaited").and_then(|end| end.code()),
        Some(7)
    );
}

#[test]
#[cfg(target_os = "linux")]
fn names_do_not_pile_up() {
    let script = "import sys\nclass A: pass\nfor n in range(3000):\n name = 'a' * 200_000 + str(n)\n \
                  sys.intern(name + '!'); setattr(A, name, 0); eval('A.' + name); delattr(A, name)\nprint('survived')";
    assert_prints(TIGHT, &["-c", script], "survived");
}

#[test]
fn closed_pipe() {
    let mut command = capped(ROOMY, &["-c", "while True: print('y')"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().expect("the command starts");
    drop(child.stdout.take());
    assert_fails(&child.wait_with_output().expect("it ends"), "BrokenPipeError");
}

#[test]
#[cfg(target_os = "linux")]
fn full_disk() {
    for script in ["print(1)", "print('a' * 10**6)", "import sys; print(1); sys.exit(0)"] {
        let full = fs::File::create("/dev/full").expect("the device opens");
        assert_fails(&capped(ROOMY, &["-c", script]).stdout(full).output().expect("it starts"), "No space left");
    }
    assert_fails(&run(ROOMY, &["-c", "with open('/dev/full', 'w') as f: f.write('a')"]), "No space left");
}

#[test]
fn closed_output() {
    assert_fails(&run(ROOMY, &["-c", "import os; os.close(1); print(1)"]), "Bad file descriptor");
}

#[test]
fn open_files_are_flushed_however_the_script_ends() {
    for ending in ["", "cycle = [f]; cycle.append(cycle); del f, cycle", "1 / 0", "raise SystemExit(3)"] {
        let path = saved("flushed.txt", b"");
        let script = format!("import sys\nf = open(sys.argv[1], 'w')\nf.write('kept')\n{ending}");
        run(ROOMY, &["-c", &script, &path.to_string_lossy()]);
        assert_eq!(fs::read(&path).expect("the file is there"), b"kept", "{ending}");
    }
}

#[test]
fn unreadable_scripts_name_the_cause() {
    assert_fails(&run(ROOMY, &["absent.py"]), "No such file");
    assert_fails(&run(ROOMY, &["."]), "is a folder");
    let cases: [(&[u8], _); 3] = [(b"'\xe9'", "Non-UTF-8"), (b"# coding: nope\n", "nope"), (b"1\0", "null bytes")];
    for (script, cause) in cases {
        assert_fails(&run(ROOMY, &[&saved("unreadable.py", script).to_string_lossy()]), cause);
    }
}

#[test]
fn scripts_as_people_save_them() {
    let clean = "import sys\nif 1:\n    text = '''é\n''' \\\n    'b'\nprint(ascii(text), sys.argv[1])\n";
    let latin_1 = format!("#!/bin/x\n# -*- coding: latin-1 -*-\n{clean}").chars().map(|letter| letter as u8).collect();
    let variants = [
        format!("\u{feff}{clean}"),
        format!("\u{feff}# coding: utf-8\n{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace("    ", "\t"),
        clean.replace("if", "\x0c\n\x0cif"),
        clean.trim_end().to_owned(),
    ];
    for script in variants.map(String::into_bytes).into_iter().chain([latin_1]) {
        assert_prints(ROOMY, &[&saved("my scrïpt.py", &script).to_string_lossy(), "a ü"], "'\\xe9\\nb' a ü\n");
    }
}

#[test]
fn output_comes_before_the_traceback() {
    let path = saved("both.txt", b"");
    let file = fs::File::create(&path).expect("the file opens");
    let mut command = capped(ROOMY, &["-u", "-c", "import sys; print(1); print(2, file=sys.stderr); print(3); 1 / 0"]);
    command.stdout(file.try_clone().expect("a second handle")).stderr(file).status().expect("it starts");
    assert!(fs::read_to_string(path).expect("the file is there").starts_with("1\n2\n3\nTraceback"));
}
