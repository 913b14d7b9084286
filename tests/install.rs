//! The two ways to install give a command that needs no file beside it. Each takes a release build of the last commit:
//! `cargo test --test install -- --ignored`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");
const PACKAGE: &str = concat!(env!("CARGO_PKG_NAME"), "-", env!("CARGO_PKG_VERSION"));

#[track_caller]
fn output(command: &mut Command) -> String {
    let run = command.output().expect("the command starts");
    assert!(run.status.success(), "{command:?}: {}", String::from_utf8_lossy(&run.stderr));
    String::from_utf8_lossy(&run.stdout).into_owned()
}

/// Cargo, run in `folder`, where it finds none of the repository's settings. The builds share their dependencies.
fn cargo(folder: &Path, arguments: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO"));
    output(command.current_dir(folder).env("CARGO_TARGET_DIR", built()).args(arguments))
}

fn built() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("install")
}

/// Install from a source that `fetch` puts in an empty folder, and that is gone before the command runs.
fn assert_installs(fetch: impl FnOnce(&Path) -> [String; 2]) {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    // A package's files all bear one old date, so cargo would take an earlier build of ours for current.
    cargo(Path::new(REPOSITORY), &["clean", "--release", "--package", env!("CARGO_PKG_NAME")]);
    let [work, home] = [(); 2].map(|()| tempfile::tempdir().expect("there is a temporary folder"));
    let [option, source] = fetch(work.path());
    cargo(work.path(), &["install", "--locked", "--root", "root", &option, &source, env!("CARGO_PKG_NAME")]);
    let command = home.path().join("puffadder");
    fs::copy(work.path().join("root/bin/puffadder"), &command).expect("the command was installed");
    drop(work);

    let script = "import pathlib, random\nprint(pathlib.Path.cwd(), sum(n * n for n in range(10**6)))";
    assert_eq!(
        output(
            Command::new(&command)
                .current_dir("/")
                .env_clear()
                .env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"))
                .args(["-c", script])
        ),
        "/ 333332833333500000\n"
    );
}

#[test]
#[ignore = "takes minutes"]
fn from_git() {
    assert_installs(|_| ["--git".into(), format!("file://{REPOSITORY}")]);
}

#[test]
#[ignore = "takes minutes"]
fn from_a_package() {
    assert_installs(|folder| {
        cargo(Path::new(REPOSITORY), &["package", "--locked", "--no-verify"]);
        output(Command::new("tar").current_dir(folder).arg("xf").arg(built().join(format!("package/{PACKAGE}.crate"))));
        let entries = fs::read_dir(folder.join(PACKAGE)).expect("it was unpacked");
        let folders = entries.map(|entry| entry.expect("it is readable")).filter(|entry| entry.path().is_dir());
        let mut folders = Vec::from_iter(folders.map(|entry| entry.file_name()));
        folders.sort();
        assert_eq!(folders, ["docs", "examples", "grammar", "src"]);
        ["--path".into(), PACKAGE.into()]
    });
}
