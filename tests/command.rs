//! The command line: where the program comes from, what it is told, and how the process ends.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use tempfile::TempDir;

/// A folder of files to run the command in.
struct Folder(TempDir);

#[derive(Debug)]
struct Ran {
    status: i32,
    out: String,
    err: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Folder {
        let folder = TempDir::new().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
        }
        Folder(folder)
    }

    fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.0.path().join(name)).ok()
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_puffadder"));
        command.args(arguments).current_dir(&self.0).env_clear().stdout(Stdio::piped()).stderr(Stdio::piped());
        command.env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        if let Ok(input) = File::open(self.0.path().join("stdin")) {
            command.stdin(input);
        }
        command
    }

    fn finish(&self, command: &mut Command) -> Ran {
        let (output, here) = (command.output().unwrap(), self.0.path().canonicalize().unwrap());
        let text = |bytes| String::from_utf8(bytes).unwrap().replace(here.to_str().unwrap(), "HERE");
        Ran { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }

    fn run(&self, arguments: &[&str]) -> Ran {
        self.finish(&mut self.command(arguments))
    }
}

impl Ran {
    /// Check the status, and that this is in the output or the errors.
    #[track_caller]
    fn is(&self, status: i32, part: &str) -> &Ran {
        assert!(self.status == status && (self.out.contains(part) || self.err.contains(part)), "{self:#?}");
        self
    }
}

mod running {
    use super::*;

    #[test]
    fn each_kind_of_program_gets_its_arguments_and_path() {
        let code = "import sys; print(sys.argv, sys.path[:1], __name__)";
        let folder = Folder::with(&[("sub/main.py", code), ("sub/__main__.py", code), ("stdin", code)]);
        folder.run(&["sub/main.py", "-i", "x"]).is(0, "['sub/main.py', '-i', 'x'] ['HERE/sub'] __main__\n");
        folder.run(&["sub"]).is(0, "['sub'] ['HERE/sub'] __main__\n");
        folder.run(&["-uc", code, "--help"]).is(0, "['-c', '--help'] [''] __main__\n");
        folder.run(&["-m", "sub.main", "x"]).is(0, "['HERE/sub/main.py', 'x'] ['HERE'] __main__\n");
        folder.run(&["-", "x"]).is(0, "['-', 'x'] [''] __main__\n");
        folder.run(&[]).is(0, "[''] [''] __main__\n");
    }

    #[test]
    fn pythonpath_is_searched() {
        let folder = Folder::with(&[("lib/found.py", "print(__file__)")]);
        folder.finish(folder.command(&["-c", "import found"]).env("PYTHONPATH", "no:lib")).is(0, "HERE/lib/found.py");
    }

    #[test]
    fn cpythons_options_and_variables_reach_the_script() {
        let code = "import sys; f = sys.flags; print(f.optimize, f.isolated, f.no_site, sys.path, sys.warnoptions, sys._xoptions)";
        let folder = Folder::with(&[]);
        let run = |options: &[&str]| {
            let variables = [("PYTHONPATH", "lib"), ("PYTHONWARNINGS", "once"), ("PYTHONOPTIMIZE", "2")];
            folder.finish(folder.command(options).args(["-c", code]).envs(variables))
        };
        run(&["-SBs", "-Wignore", "-b"]).is(0, "2 0 1 ['', 'HERE/lib'] ['once', 'ignore', 'default::BytesWarning'] {}");
        run(&["-P", "-X", "utf8", "-Xmine=1"]).is(0, "2 0 0 ['HERE/lib'] ['once'] {'utf8': True, 'mine': '1'}");
        run(&["-E", "-O"]).is(0, "1 0 0 [''] [] {}");
        folder.run(&["-Werror", "-c", "1 is 1"]).is(1, "SyntaxError");
        folder.run(&["-bb", "-c", "str(b'')"]).is(1, "BytesWarning: str() on a bytes instance");
        run(&["-I"]).is(0, "0 1 0 [] [] {}");
    }

    #[test]
    fn a_piped_prompt_follows_the_program_and_shares_its_input() {
        let folder = Folder::with(&[("stdin", "input()\nword\nif x:\n  10**x\n\nif x:\n  x")]);
        let ran = folder.run(&["-i", "-c", "x = 3000; 1 / 0"]);
        assert_eq!(ran.is(0, "ZeroDivisionError").out, format!("'word'\n1{}\n3000\n", "0".repeat(3000)));
    }

    #[test]
    fn a_piped_prompt_survives_bytes_that_are_not_text() {
        let folder = Folder::with(&[]);
        fs::write(folder.0.path().join("stdin"), b"x = 5\n\xff\nx\n").unwrap();
        assert_eq!(folder.run(&["-i"]).is(0, "UnicodeDecodeError").out, "5\n");
    }

    #[test]
    #[cfg(feature = "jit")]
    fn dis_tells_of_machine_code() {
        let folder = Folder::with(&[("stdin", "def f():\n  for _ in range(10**6): pass\n\nf()\n:dis f\n")]);
        folder.run(&["-i"]).is(0, "Compiled to machine code");
        assert!(!folder.run(&["-i", "-X", "jit=off"]).out.contains("machine code"));
    }

    #[test]
    fn statuses_are_cpythons() {
        let folder = Folder::with(&[("empty/file", "")]);
        folder.run(&["-c", "print('said'); exit(7)"]).is(7, "said");
        folder.run(&["-c", "exit('why')"]).is(1, "why\n");
        folder.run(&["-c", "1 +"]).is(1, "SyntaxError");
        folder.run(&["-m", "missing"]).is(1, "No module named");
        folder.run(&["missing.py"]).is(2, "can't open file 'HERE/missing.py': No such file");
        folder.run(&["empty"]).is(1, "folder with no __main__.py");
        folder.run(&["--nonsense"]).is(2, "--help");
        folder.run(&["-X", "int_pool=1..2"]).is(2, "such as -5..256");
        folder.run(&["-X", "int_threads=0"]).is(2, "a number above zero");
        folder.run(&["--version"]).is(0, env!("CARGO_PKG_VERSION"));
        folder.run(&["--help"]).is(0, "Usage:");
    }

    #[test]
    fn stages_are_dumped_and_not_run() {
        let folder = Folder::with(&[("x.py", "exit(9)")]);
        folder.run(&["--dump", "tokens", "x.py"]).is(0, "1:6     Int");
        folder.run(&["--dump", "ast", "x.py"]).is(0, "└─ Call");
        folder.run(&["--dump=bytecode", "-c", "a + 1"]).is(0, "left: a");
        folder.run(&["--dump", "ast", "-c", "("]).is(1, "never closed");
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_full_disk_is_reported_once() {
        let folder = Folder::with(&[]);
        for code in ["print(1)", "print(1); exit(0)"] {
            let ran = folder.finish(folder.command(&["-c", code]).stdout(File::create("/dev/full").unwrap()));
            assert_eq!(ran.is(120, "sys.stdout").err.matches("No space left on device").count(), 1);
        }
    }

    #[test]
    fn a_closed_pipe_is_reported() {
        let (folder, (_, pipe)) = (Folder::with(&[]), std::io::pipe().unwrap());
        folder.finish(folder.command(&["-c", "print(1)"]).stdout(pipe)).is(120, "BrokenPipeError");
    }

    #[test]
    fn an_uncaught_interrupt_flushes_and_ends_by_the_signal() {
        let folder = Folder::with(&[]);
        let code = "import sys\nprint('kept')\nprint(file=sys.stderr)\nwhile True: pass";
        let mut child = folder.command(&["-c", code]).spawn().unwrap();
        let (mut errors, mut text) = (BufReader::new(child.stderr.take().unwrap()), String::new());
        errors.read_line(&mut text).unwrap();
        kill(Pid::from_raw(child.id() as i32), Signal::SIGINT).unwrap();
        errors.read_to_string(&mut text).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.signal(), &output.stdout[..]), (Some(Signal::SIGINT as i32), &b"kept\n"[..]));
        assert!(text.ends_with("KeyboardInterrupt\n"), "{text}");
    }
}

mod streams {
    use std::io::Write;

    use super::*;

    /// Run code with both of its outputs in one pipe, and give the bytes in the order in which they came.
    fn merged(folder: &Folder, arguments: &[&str], variables: &[(&str, &str)]) -> Vec<u8> {
        let (mut reader, writer) = std::io::pipe().unwrap();
        let mut command = folder.command(arguments);
        command.envs(variables.iter().copied()).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        drop(command);
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).unwrap();
        bytes
    }

    #[test]
    fn unbuffered_output_holds_back_nothing() {
        let code =
            "import os, sys; print('a', end=''); sys.stderr.write('b'); sys.stdout.buffer.write(b'c'); os._exit(0)";
        assert_eq!(merged(&Folder::with(&[]), &["-uc", code], &[]), b"abc");
    }

    #[test]
    fn input_shows_the_question_before_it_waits() {
        let code = "import sys\nfor _ in 1, 2:\n print('out'); sys.stderr.write('err'); input('?')";
        let mut child =
            Folder::with(&[]).command(&["-c", code]).current_dir("/").stdin(Stdio::piped()).spawn().unwrap();
        for _ in 0..2 {
            let mut question = [0; 8];
            child.stdout.as_mut().unwrap().read_exact(&mut question[..5]).unwrap();
            child.stderr.as_mut().unwrap().read_exact(&mut question[5..]).unwrap();
            assert_eq!(&question, b"out\n?err");
            child.stdin.as_mut().unwrap().write_all(b"answer\n").unwrap();
        }
        assert!(child.wait().unwrap().success());
    }

    #[test]
    fn a_flush_that_input_puts_off_keeps_its_place() {
        let folder = Folder::with(&[("stdin", "1\n2\n")]);
        for ending in ["print('b', file=sys.stderr)", "os.system('echo b')", "os.write(1, b'b\\n')"] {
            let code = format!("import os, sys; input(); print('a'); input(); print('c'); {ending}");
            assert_eq!(merged(&folder, &["-c", &code], &[]), b"a\nb\nc\n");
        }
        assert_eq!(merged(&folder, &["-c", "import os; input(); print('a'); input(); os._exit(0)"], &[]), b"a\n");
    }

    #[test]
    fn standard_input_seeks_and_has_its_line_breaks_translated() {
        let code =
            "import sys; f = sys.stdin; f.readline(); at = f.tell(); f.read(); f.seek(at); print(at, f.readlines())";
        Folder::with(&[("stdin", "a\r\nb\r\n")]).run(&["-c", code]).is(0, "3 ['b\\n']");
    }

    #[test]
    fn the_locale_and_pythonioencoding_choose_the_coding() {
        let folder = Folder::with(&[]);
        fs::write(folder.0.path().join("stdin"), b"caf\xe9\n").unwrap();
        let echo = |variables| merged(&folder, &["-c", "print(input().upper())"], variables);
        assert_eq!(echo(&[]), b"CAF\xe9\n");
        assert_eq!(echo(&[("PYTHONIOENCODING", "iso8859-15")]), b"CAF\xc9\n");
        assert_eq!(echo(&[("PYTHONIOENCODING", "ascii:replace")]), b"CAF?\n");
        assert!(echo(&[("LANG", "en_US.UTF-8")]).starts_with(b"Traceback"));
    }

    #[test]
    fn a_pipe_gets_no_second_mark() {
        let print_in = |name| merged(&Folder::with(&[]), &["-c", "print(1); print(2)"], &[("PYTHONIOENCODING", name)]);
        assert_eq!(print_in("utf-8-sig"), "\u{feff}1\n2\n".as_bytes());
        assert_eq!(print_in("utf-16"), b"1\0\n\x002\0\n\0");
    }

    #[test]
    fn layers_close_from_the_top_in_a_cycle_and_at_exit() {
        let code = "
import gc, io
f = open('cycle', 'w'); f.write('kept'); f.buffer.raw.top = f; del f; gc.collect()
log = open('log', 'w')
class Last:
    def __del__(self): log.write('last ')
class Tee(io.RawIOBase):
    def writable(self): return True
    def write(self, data): return log.write(bytes(data).decode())
last, tee = Last(), io.TextIOWrapper(io.BufferedWriter(Tee()))
tee.write('words')";
        let folder = Folder::with(&[]);
        assert_eq!(folder.run(&["-c", code]).is(0, "").err, "");
        assert_eq!([folder.read("cycle").unwrap(), folder.read("log").unwrap()], ["kept", "last words"]);
    }
}

mod library {
    use super::*;

    #[test]
    fn what_is_left_out_says_so() {
        let folder = Folder::with(&[("speedy.cpython-314-x86_64-linux-gnu.so", "")]);
        let code = "
for name in 'speedy _ctypes ssl sqlite3 tkinter curses dbm pyexpat lzma compression.zstd encodings.gbk'.split():
    try: __import__(name)
    except ModuleNotFoundError as error: print('C' if 'C extension' in error.msg else int('does not have' in error.msg), end='')";
        folder.run(&["-c", code]).is(0, "C1111111111");
        let code = "
import bz2, ctypes
for use in lambda: bz2.compress(b''), lambda: ctypes.CDLL(None):
    try: use()
    except Exception as error: print('puffadder' in str(error), end=' ')
print(ctypes.sizeof(ctypes.c_int), end='')";
        folder.run(&["-c", code]).is(0, "True True 4");
    }

    #[test]
    fn a_long_module_is_quoted_unless_its_file_has_changed() {
        let text = format!("{}def fail(): 1 / 0\n", "# padding\n".repeat(1000));
        let folder = Folder::with(&[("long.py", &text)]);
        let code = "
import io, sys, long
if sys.argv[1:]: open(long.__file__, 'w').close()
sys.stderr = io.StringIO()
try: long.fail()
except ZeroDivisionError: sys.__excepthook__(*sys.exc_info())
report = sys.stderr.getvalue()
print('line 1001' in report, '1 / 0' in report, {place[0] for place in long.fail.__code__.co_positions()}, end='')";
        folder.run(&["-c", code]).is(0, "True True {1001}");
        folder.run(&["-c", code]).is(0, "True True {1001}");
        folder.run(&["-c", code, "change"]).is(0, "True False {1001}");
    }

    #[test]
    fn a_package_that_insists_on_ssl_fails_only_when_it_uses_it() {
        let ready = "try: import ssl\nexcept ImportError: ssl = None";
        let folder = Folder::with(&[("net/__init__.py", "import ssl"), ("net/ready.py", ready)]);
        let code = "
import net.ready, http.client
print(net.ready.ssl, hasattr(http.client, 'HTTPSConnection'), end=' ')
try: net.ssl.SSLContext
except AttributeError as error: print('does not have' in str(error), end='')";
        folder.run(&["-c", code]).is(0, "None False True");
    }

    #[test]
    fn every_module_in_the_binary_imports() {
        let code = "
import sys, _imp
for name in sorted(sys.stdlib_module_names):
    try: __import__(name)
    except ModuleNotFoundError as error: assert error.name == name and 'does not have' in error.msg, error
import encodings.aliases
for name in {*encodings.aliases.aliases.values()}:
    if _imp.is_in_library(f'encodings.{name}', encodings.__path__): __import__(f'encodings.{name}')
print('done')";
        let folder = Folder::with(&[]);
        folder.run(&["-c", code]).is(0, "done");
        folder.run(&["-c", &format!("import importlib{code}")]).is(0, "done");
    }

    #[test]
    fn a_users_file_stands_in_for_a_module_but_not_within_the_library() {
        let folder = Folder::with(&[("heapq.py", "mine = 1"), ("math.py", "mine = 2"), ("html/data", "")]);
        for first in ["sys", "importlib"] {
            let code = format!("import {first}, math, html; print(math.mine, html.escape('<'))");
            folder.run(&["-c", &code]).is(0, "2 &lt;");
            folder
                .run(&["-c", &format!("import {first}, difflib; print(difflib.get_close_matches('ab', ['abc']))")])
                .is(0, "abc");
        }
    }

    #[test]
    fn a_start_leaves_the_import_machinery_asleep() {
        let code = "import io, sys, textwrap; open('stdin').read(); print('_frozen_importlib' in sys.modules)";
        Folder::with(&[("stdin", "")]).run(&["-c", code]).is(0, "False");
    }

    #[test]
    fn a_module_that_is_run_has_its_spec() {
        Folder::with(&[("kit/tool.py", "print(__name__, __spec__.name)")])
            .run(&["-m", "kit.tool"])
            .is(0, "__main__ kit.tool");
        let awake = Folder::with(&[("kit/__init__.py", "import importlib"), ("kit/tool.py", "print(__spec__.name)")]);
        awake.run(&["-m", "kit.tool"]).is(0, "kit.tool");
    }

    #[test]
    fn the_binary_carries_the_librarys_notice() {
        Folder::with(&[]).run(&["--license"]).is(0, "MIT").is(0, "PYTHON SOFTWARE FOUNDATION LICENSE");
    }
}

mod checking {
    use super::*;

    #[test]
    fn cases_pass_however_their_files_were_saved() {
        let folder = Folder::with(&[
            ("echo.py", "print(int(input()) * 2)"),
            ("echo.in", "\u{feff}21\r\n"),
            ("echo.out", "\u{feff}42\r\n"),
            ("deep/fails.py", "exit('no')"),
            ("deep/fails.err", "no\r\n"),
            ("talk.repl", "\u{feff}>>> id([])\r\n[..]\r\n>>> 1 + 1\r\n2\r\n"),
            ("unrecorded.py", ""),
            ("_helper.py", ""),
        ]);
        folder.run(&["--check", "."]).is(0, "[2/4] ok    ./echo.py\n").is(0, "\n3 passed, 0 failed, 1 skipped\n");
    }

    #[test]
    fn each_failure_is_explained() {
        let folder = Folder::with(&[
            ("differs.py", "print(1); print(3)"),
            ("differs.out", "1\n2\n"),
            ("raises.py", "1 / 0"),
            ("raises.out", ""),
            ("succeeds.py", ""),
            ("succeeds.err", "Error\n"),
            ("spaces.py", "print('a ')"),
            ("spaces.out", "a\n"),
            ("talk.repl", ">>> 12\n[..]3\n"),
        ]);
        let ran = folder.run(&["--check", "."]);
        ran.is(1, " 1\n-2\n+3\n")
            .is(1, "status 1\nTraceback")
            .is(1, "says that it must fail")
            .is(1, "only in white space");
        ran.is(1, "-[..]3\n+12\n").is(1, "\n0 passed, 5 failed\n");
    }

    #[test]
    fn a_case_has_a_time_limit() {
        let folder = Folder::with(&[("loops.py", "while True: pass"), ("loops.out", "")]);
        folder.run(&["--check", ".", "--timeout", "0.1"]).is(1, "still running after 100ms");
    }

    #[test]
    fn finding_no_case_is_a_failure() {
        let folder = Folder::with(&[("alone.py", "")]);
        folder.run(&["--check", "."]).is(1, "found no case");
        folder.run(&["--check", "alone.py"]).is(1, "there is no alone.out");
        folder.run(&["--check", "missing"]).is(2, "missing");
    }

    #[test]
    fn a_cases_own_options_prevail() {
        let code = "a = 256; print(a + 1 is a + 1)";
        let own = format!("# puffadder: -X int_pool=default\n{code}");
        let folder = Folder::with(&[("a.py", code), ("a.out", "False\n"), ("b.py", &own), ("b.out", "True\n")]);
        folder.run(&["-X", "int_pool=-5..256", "--check", "."]).is(0, "2 passed");
    }

    #[test]
    fn blessing_writes_what_checking_expects() {
        let folder = Folder::with(&[
            ("fails.py", "x"),
            ("mended.py", "print(1)"),
            ("mended.err", "old"),
            ("talk.repl", "A note.\n>>> id([])\n[..]\n>>> 1 + 1\n3\n"),
        ]);
        folder.run(&["--bless", "."]).is(0, "3 written");
        assert!(folder.read("fails.err").unwrap().contains("File \"fails.py\", line 1"));
        assert_eq!((folder.read("mended.out").unwrap(), folder.read("mended.err")), ("1\n".to_owned(), None));
        assert_eq!(folder.read("talk.repl").unwrap(), "A note.\n>>> id([])\n[..]\n>>> 1 + 1\n2\n");
        folder.run(&["--check", "."]).is(0, "3 passed, 0 failed\n");
    }

    /// Bless a folder, which must fail with `reason` and leave the file `name` as it was.
    #[track_caller]
    fn blessing_keeps(folder: &Folder, name: &str, reason: &str) {
        let read = || fs::read(folder.0.path().join(name)).unwrap();
        let before = read();
        folder.run(&["--bless", "."]).is(1, reason);
        assert_eq!(read(), before);
        folder.run(&["--check", "."]).is(1, "0 passed, 1 failed");
    }

    #[test]
    fn blessing_never_loses_a_transcripts_own_lines() {
        for (text, reason) in [
            ("$ puffadder -X jit=of\n>>> 1\n2\n", "unknown option -X jit=of"),
            ("$ puffadder --version\n>>> 1\n2\n", "not what is run"),
            ("$ puffadderr\n>>> 1\n2\n", "not what is run"),
            (">>>1\n1\n>>> 2\n3\n", "line 1 would be lost"),
            (">>> exit()\n>>> 1\n1\n", "line 2 would be lost: >>> 1"),
            (">>> print(end='a')\n>>> 1\n1\n", "line 2 would be lost"),
            (">>> print('>>> 1')\n", "would become an input"),
            ("puffadder: unknown option\n", "no line that starts with"),
        ] {
            blessing_keeps(&Folder::with(&[("talk.repl", text)]), "talk.repl", reason);
        }
        let folder = Folder::with(&[]);
        fs::write(folder.0.path().join("talk.repl"), b">>> 1\n1\n>>> 'caf\xe9'\n").unwrap();
        blessing_keeps(&folder, "talk.repl", "line 3 is not UTF-8");
    }

    #[test]
    fn blessing_records_no_run_that_was_cut_short() {
        let killed_by =
            |signal| format!("import os, time\nos.system(f'kill -{signal} {{os.getpid()}}')\ntime.sleep(5)");
        for (code, reason) in [
            ("# puffadder: -X jti=off".to_owned(), "unknown option -X jti=off"),
            ("raise KeyboardInterrupt".to_owned(), "killed by SIGINT"),
            (killed_by("TERM"), "killed by SIGTERM"),
            #[cfg(target_os = "linux")]
            (killed_by("40"), "killed by signal 40"),
        ] {
            let folder = Folder::with(&[("case.py", &code), ("case.out", "good\n")]);
            blessing_keeps(&folder, "case.out", reason);
            assert_eq!(folder.read("case.err"), None);
        }
    }

    #[test]
    fn blessing_replaces_a_file_whole_and_keeps_its_link_and_permissions() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = Folder::with(&[("case.py", "print('new')"), ("_kept/real", "old\n")]);
        let real = folder.0.path().join("_kept/real");
        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&real, folder.0.path().join("case.out")).unwrap();
        let opened_before = File::open(&real).unwrap();
        folder.run(&["--bless", "."]).is(0, "1 written");
        assert_eq!(std::io::read_to_string(opened_before).unwrap(), "old\n");
        assert_eq!(folder.read("_kept/real").unwrap(), "new\n");
        assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    }

    /// Check a case whose shell holds a named pipe open for a minute, and see that the pipe closes long before that.
    fn check_a_lingering_case(ending: &str, timeout: &str, stop: impl FnOnce(&mut std::process::Child)) -> String {
        let code = format!("import os\nos.system('(sleep 60; echo survived) 3>&1 >pipe {ending}')");
        let folder = Folder::with(&[("case.py", &code), ("case.out", "")]);
        let pipe = folder.0.path().join("pipe");
        assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let mut checker = folder.command(&["--check", ".", "--timeout", timeout]).spawn().unwrap();
        let pipe = File::open(pipe).unwrap();
        stop(&mut checker);
        assert_eq!(std::io::read_to_string(pipe).unwrap(), "");
        String::from_utf8(checker.wait_with_output().unwrap().stdout).unwrap()
    }

    #[test]
    fn the_time_limit_ends_all_that_a_case_started() {
        assert!(check_a_lingering_case("", "2", |_| ()).contains("it was still running"));
        assert!(check_a_lingering_case("&", "2", |_| ()).contains("a process that it started was still running"));
    }

    #[test]
    fn cases_end_with_the_checker() {
        for signal in [Signal::SIGTERM, Signal::SIGKILL] {
            check_a_lingering_case("", "100", |checker| kill(Pid::from_raw(checker.id() as i32), signal).unwrap());
        }
    }
}

#[test]
fn hashes_are_seeded_for_each_process_unless_the_environment_says() {
    let folder = Folder::with(&[]);
    let run = |seed| folder.finish(folder.command(&["-c", "print(hash('a'))"]).env("PYTHONHASHSEED", seed));
    assert_ne!(run("").out, run("").out);
    assert_ne!(run("random").out, run("random").out);
    assert_eq!(run("7").out, run("7").out);
    assert_ne!(run("7").out, run("8").out);
    run("-1").is(2, "PYTHONHASHSEED must be");
}

/// Each program runs until it has used so much of the processor, so the load on the machine changes nothing.
#[cfg(all(target_os = "linux", feature = "jit", tail_calls))]
mod profiling {
    use super::*;

    const INLINED: &str = "import time
def churn(n):
    return (n * n + 1) % 1000003 % 99991 % 9973 % 997
def work(n):
    for _ in range(100_000):
        n = churn(n)
while time.process_time() < 1:
    work(2)
";

    /// The rows of the report's table whose heading ends with this.
    fn table<'a>(ran: &'a Ran, heading: &str) -> Vec<&'a str> {
        let mut tables = ran.err.split("\n\n").map(|table| Vec::from_iter(table.lines()));
        tables.find(|rows| rows[0].starts_with(" own") && rows[0].ends_with(heading)).unwrap().split_off(1)
    }

    #[test]
    fn a_function_is_seen_where_it_is_inlined() {
        let folder = Folder::with(&[("a.py", INLINED)]);
        for (jit, activity, why) in
            [("jit=wait", "compiled code", None), ("jit=off", "the interpreter", Some("jit=off"))]
        {
            let ran = folder.run(&["-X", jit, "--profile", "a.py"]);
            assert!(ran.err.lines().nth(2).unwrap().ends_with(activity), "{ran:#?}");
            assert!(table(&ran, "function")[0].ends_with("churn  a.py:2"), "{ran:#?}");
            let lines = table(&ran, "line");
            assert!(lines[0].contains("a.py:3  return (n * n + 1)"), "{ran:#?}");
            assert!(why.map_or(!ran.err.contains("not compiled"), |why| lines[1].contains(why)), "{ran:#?}");
        }
    }

    #[test]
    fn the_report_follows_a_traceback() {
        let code = "import time\nn = 7**30000\nwhile time.process_time() < 0.5:\n    m = n * n\nraise KeyError(5)";
        let ran = Folder::with(&[]).run(&["--profile", "-c", code]);
        assert!(ran.is(1, "KeyError: 5\n").err.starts_with("Traceback"));
        let lines = table(&ran, "line");
        assert!(lines[0].ends_with("<string>:4  m = n * n") && lines[1].ends_with("(mostly big ints)"), "{ran:#?}");
    }

    #[test]
    fn names_stay_text_in_a_flame_graph() {
        let code = INLINED.replace("while", "churn.__code__ = churn.__code__.replace(co_qualname='<b>;\\n&')\nwhile");
        let folder = Folder::with(&[("<i>.py", &code)]);
        folder.run(&["--profile=out.svg", "<i>.py"]).is(0, "The flame graph is in HERE/out.svg\n");
        let image = folder.read("out.svg").unwrap();
        assert!(image.contains("<title>line\u{a0}3 ("), "a line's number is no count");
        assert!(
            image.contains("&lt;b&gt;\u{ff1b} &amp; (&lt;i&gt;.py:2)")
                && !image.contains("<b>")
                && !image.contains("<i>")
        );
    }

    #[test]
    fn slips_lose_nothing() {
        let folder = Folder::with(&[("a.py", INLINED)]);
        folder.run(&["--profile=a.py", "a.py"]).is(2, "must end with .svg");
        folder.run(&["--profile", "absent/out.svg", "a.py"]).is(1, "cannot write HERE/absent/out.svg").is(1, "churn");
        folder.run(&["--profile", "--check", "."]).is(2, "--profile needs a program");
        folder.run(&["--profile", "-c", "raise SystemExit(3)"]).is(3, "too few to trust");
        assert_eq!(folder.read("a.py").unwrap(), INLINED);
    }
}

#[test]
fn the_librarys_debugger_and_profiler_run_a_script() {
    let folder = Folder::with(&[("a.py", "def f(n):\n    return n + 1\nf(6)"), ("stdin", "b f\nc\np n * 7\nc\nq\n")]);
    folder.run(&["-m", "pdb", "a.py"]).is(0, "> HERE/a.py(2)f()\n-> return n + 1\n(Pdb) 42\n");
    folder.run(&["-m", "cProfile", "a.py"]).is(0, " a.py:1(f)\n");
}
