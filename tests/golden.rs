//! Runs `tests/golden` through `puffadder --check`, under each setting that must not change what a script prints.
//!
//! A case about identity or size names its own pool, with `# puffadder: -X int_pool=default` or `=-5..256`.

use std::fs;
use std::path::Path;
use std::process::Command;

fn check_in(folder: &Path, options: &[&str]) {
    let run = Command::new(env!("CARGO_BIN_EXE_puffadder"))
        .args(options)
        .args(["--timeout", "120", "--check"])
        .arg(folder)
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .expect("the command starts");
    let report = String::from_utf8_lossy(&run.stdout);
    let trouble: Vec<_> = report.lines().filter(|line| !line.contains("] ok ")).collect();
    // A skipped case is a script whose expected output was forgotten.
    let is_clean = run.status.success() && report.ends_with(" 0 failed\n");
    assert!(is_clean, "{}\n{}", trouble.join("\n"), String::from_utf8_lossy(&run.stderr));
}

fn check(options: &[&str]) {
    check_in(Path::new("tests/golden"), options);
}

/// Each `pycon` block in the README and the docs is a transcript.
#[test]
fn transcripts_in_the_docs() {
    let (root, cases) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir().unwrap());
    let files = [root.to_owned(), root.join("docs")].into_iter().flat_map(|folder| folder.read_dir().unwrap());
    for page in files.map(|file| file.unwrap().path()).filter(|file| file.extension().is_some_and(|it| it == "md")) {
        let text = fs::read_to_string(&page).unwrap();
        for (start, fence) in text.match_indices("```pycon\n") {
            let (transcript, _) = text[start + fence.len()..].split_once("```").unwrap();
            let name =
                format!("{}-line-{}.repl", page.file_stem().unwrap().display(), text[..start].lines().count() + 1);
            fs::write(cases.path().join(name), transcript).unwrap();
        }
    }
    check_in(cases.path(), &[]);
}

#[test]
fn default_settings() {
    check(&[]);
}

#[test]
fn narrow_pool() {
    check(&["-X", "int_pool=-5..256"]);
}

#[test]
fn stressed_collector() {
    check(&["-X", "gc=stress"]);
}

#[test]
fn hot_code_compiled_at_once() {
    check_in(Path::new("tests/golden/compiled"), &["-X", "jit=wait"]);
}

#[test]
fn everything_compiled() {
    check(&["-X", "jit=always"]);
}

#[test]
fn every_exit_taken() {
    check(&["-X", "jit=exits"]);
}

/// What the optimiser makes of a few loops, so that a lost optimisation fails without a clock.
#[test]
#[cfg(all(feature = "jit", tail_calls))]
fn graphs_of_compiled_code() {
    check_in(Path::new("tests/graphs"), &["-X", "jit=wait"]);
}
