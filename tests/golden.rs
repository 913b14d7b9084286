//! Runs `tests/golden` through `puffadder --check`, under each setting that must not change what a script prints.
//!
//! A case about identity or size names its own pool, with `# puffadder: -X int_pool=default` or `=-5..256`.

use std::process::Command;

fn check(options: &[&str]) {
    let run = Command::new(env!("CARGO_BIN_EXE_puffadder"))
        .args(options)
        .args(["--timeout", "120", "--check", "tests/golden"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .expect("the command starts");
    let report = String::from_utf8_lossy(&run.stdout);
    let trouble: Vec<_> = report.lines().filter(|line| !line.contains("] ok ")).collect();
    // A skipped case is a script whose expected output was forgotten.
    let is_clean = run.status.success() && report.ends_with(" 0 failed\n");
    assert!(is_clean, "{}\n{}", trouble.join("\n"), String::from_utf8_lossy(&run.stderr));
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
fn everything_compiled() {
    check(&["-X", "jit=always"]);
}
