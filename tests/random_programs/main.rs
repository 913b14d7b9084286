//! Random programs must print the same however they are run.
//!
//! `SEEDS=0..20000` chooses the programs. `PYTHON=python3.14 cargo test --test random_programs -- --ignored`
//! compares them with CPython. A program that disagrees is saved, and the failure says where.

mod generator;
mod mixed;
mod stale;
mod tight;

use std::ops::Range;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

const PUFFADDER: &str = env!("CARGO_BIN_EXE_puffadder");
const PROGRAMS_PER_PROCESS: usize = 250;
const SEPARATOR: &str = "# next program";

fn seeds(default: Range<u64>) -> Vec<u64> {
    let chosen = env::var("SEEDS").map(|seeds| {
        let (start, end) = seeds.split_once("..").expect("SEEDS is START..END");
        start.parse().expect("a seed")..end.parse().expect("a seed")
    });
    chosen.unwrap_or(default).collect()
}

/// One script that runs the programs of all these seeds, each with its own globals.
fn batch(seeds: &[u64]) -> String {
    let run = |&seed| {
        let program = generator::program(seed);
        format!("print('{SEPARATOR}', flush=True)\nexec(r\"\"\"{program}\"\"\", {{'__name__': 'program'}})\n")
    };
    "import sys\nsys.set_int_max_str_digits(0)\n".to_owned() + &seeds.iter().map(run).collect::<String>()
}

/// What each program in a batch printed. If one fails, its errors are the last item.
fn outputs(command: &[&str], script: &Path) -> Vec<String> {
    let run = Command::new(command[0])
        .args(&command[1..])
        .arg(script)
        .env("PYTHONHASHSEED", "0")
        .output()
        .expect("the command starts");
    let mut printed = String::from_utf8_lossy(&run.stdout).into_owned();
    if !run.status.success() {
        printed += &format!("{command:?}: {}\n{}", run.status, String::from_utf8_lossy(&run.stderr));
    }
    printed.split(SEPARATOR).skip(1).map(str::to_owned).collect()
}

fn assert_agreement(name: &str, seeds: &[u64], reference: &[&str], rival: &[&str]) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let (script, mut disagreements) = (folder.join(format!("{name}.py")), String::new());
    for seeds in seeds.chunks(PROGRAMS_PER_PROCESS) {
        fs::write(&script, batch(seeds)).expect("the batch is saved");
        let (expected, actual) = (outputs(reference, &script), outputs(rival, &script));
        for ((seed, expected), actual) in seeds.iter().zip(&expected).zip(&actual).filter(|((_, a), b)| a != b) {
            let saved = folder.join(format!("{name}_{seed}.py"));
            fs::write(&saved, generator::program(*seed)).expect("the program is saved");
            disagreements += &format!("{}{expected:.600}{actual:.600}\n", saved.display());
        }
        assert!(expected.len() == seeds.len() && actual.len() == seeds.len(), "a batch ended early\n{disagreements}");
    }
    assert!(disagreements.is_empty(), "{disagreements}");
}

#[test]
fn narrow_pool_agrees() {
    assert_agreement("pool", &seeds(0..250), &[PUFFADDER], &[PUFFADDER, "-X", "int_pool=-5..256"]);
}

#[test]
fn compiled_code_agrees() {
    assert_agreement("jit", &seeds(250..350), &[PUFFADDER, "-X", "jit=off"], &[PUFFADDER, "-X", "jit=always"]);
}

#[test]
fn every_exit_agrees() {
    assert_agreement("exits", &seeds(350..450), &[PUFFADDER, "-X", "jit=off"], &[PUFFADDER, "-X", "jit=exits"]);
}

#[test]
#[ignore = "needs CPython 3.14"]
fn cpython_agrees() {
    let python = env::var("PYTHON").expect("PYTHON names CPython 3.14");
    assert_agreement("cpython", &seeds(0..1000), &[&python], &[PUFFADDER]);
}
