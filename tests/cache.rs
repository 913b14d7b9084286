//! The bytecode cache changes speed, and nothing else.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use tempfile::TempDir;

/// A folder that holds the module `subject`, and a cache of its own.
struct Place(TempDir);

impl Place {
    fn with(module: &str) -> Place {
        let place = Place(TempDir::new().unwrap());
        place.edit(module);
        place
    }

    fn edit(&self, module: &str) {
        fs::write(self.0.path().join("subject.py"), module).unwrap();
    }

    fn command(&self, shell_setup: &str, options: &[&str]) -> Command {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", &format!("{shell_setup}\nexec \"$0\" \"$@\" 2>&1"), env!("CARGO_BIN_EXE_puffadder")]);
        command.args(options).current_dir(&self.0).env_clear().env("XDG_CACHE_HOME", self.0.path().join("cache"));
        command
    }

    fn run_with(&self, options: &[&str]) -> String {
        String::from_utf8(self.command("", options).args(["-c", "import subject"]).output().unwrap().stdout).unwrap()
    }

    fn run(&self) -> String {
        self.run_with(&[])
    }

    fn files(&self) -> Vec<PathBuf> {
        let entries = walkdir::WalkDir::new(self.0.path().join("cache")).sort_by_file_name().into_iter().flatten();
        entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
    }
}

#[test]
fn cached_code_runs_and_fails_as_fresh_code_does() {
    let place = Place::with(
        "def f(x, *, y=(1.5, b'b', 2j, 10**30)):\n    'Doc.'\n    print(f.__doc__, y)\n    x[1:] + 1\nf('é')\n",
    );
    let fresh = place.run();
    assert!(fresh.contains("Doc. (1.5, b'b', 2j, 1000") && fresh.contains("x[1:] + 1\n    ~~~~~~^~~"), "{fresh}");
    let [file] = &place.files()[..] else { panic!("one module has one file") };
    let before = file.metadata().unwrap();
    assert_eq!((before.mode() & 0o777, file.parent().unwrap().metadata().unwrap().mode() & 0o777), (0o600, 0o700));
    assert_eq!(place.run(), fresh);
    assert_eq!(file.metadata().unwrap().ino(), before.ino());
}

#[test]
fn an_edit_or_an_option_never_meets_stale_code() {
    let place = Place::with("print(1, __debug__)");
    assert_eq!(place.run(), "1 True\n");
    place.edit("print(2, __debug__)");
    assert_eq!([place.run(), place.run_with(&["-O"]), place.run()], ["2 True\n", "2 False\n", "2 True\n"]);
}

#[test]
fn a_damaged_or_foreign_file_is_replaced() {
    let place = Place::with("print('other')");
    place.run();
    let other = place.files().remove(0);
    let foreign = fs::read(&other).unwrap();
    fs::remove_file(other).unwrap();
    place.edit("print('right')");
    place.run();
    let file = place.files().remove(0);
    let good = fs::read(&file).unwrap();
    let flipped = (0..good.len()).step_by(7).map(|at| [&good[..at], &[!good[at]], &good[at + 1..]].concat());
    for bad in flipped.chain([Vec::new(), good[..good.len() - 1].to_vec(), foreign]) {
        fs::write(&file, bad).unwrap();
        assert_eq!((place.run(), fs::read(&file).unwrap()), ("right\n".to_owned(), good.clone()));
    }
    fs::set_permissions(&file, Permissions::from_mode(0o666)).unwrap();
    place.run();
    assert_eq!(file.metadata().unwrap().mode() & 0o777, 0o600);
}

#[test]
fn a_cache_that_cannot_be_written_is_done_without() {
    let place = Place::with("print('ran')");
    assert_eq!(place.command("ulimit -f 0", &["-c", "import subject"]).output().unwrap().stdout, b"ran\n");
    assert_eq!((place.run_with(&["-B"]), place.files()), ("ran\n".to_owned(), Vec::new()));
    fs::write(place.0.path().join("cache"), "in the way").unwrap();
    assert_eq!(place.run(), "ran\n");
}

#[test]
fn old_files_make_room() {
    let place = Place::with("pass");
    place.run();
    let file = place.files().remove(0);
    fs::remove_file(&file).unwrap();
    for index in 0..20 {
        fs::File::create(file.with_file_name(index.to_string())).unwrap().set_len(1 << 20).unwrap();
    }
    place.run();
    assert!(file.exists() && place.files().iter().map(|file| file.metadata().unwrap().len()).sum::<u64>() <= 4 << 20);
}

#[test]
fn warnings_are_given_each_time() {
    let place = Place::with("x = 1\nx is 1");
    assert!(place.run().contains("SyntaxWarning") && place.run().contains("SyntaxWarning"));
}

#[test]
fn many_processes_fill_it_at_once() {
    let place = Place::with("import importlib, json\nprint(json.dumps([1]))");
    let start = |_| place.command("", &["-c", "import importlib, subject"]).stdout(Stdio::piped()).spawn().unwrap();
    for child in (0..6).map(start).collect::<Vec<_>>() {
        assert_eq!(child.wait_with_output().unwrap().stdout, b"[1]\n");
    }
}
