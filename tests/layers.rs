//! The layers that `docs/architecture.md` draws: code may name only its own layer and those below it.

use std::fs;
use std::path::Path;

const FRONT_END: &[&str] = &["compile", "syntax", "bigint"];

/// From the top. Each may use those after it, and the front end.
const RUNTIME: &[&[&str]] =
    &[&["interpreter"], &["jit"], &["stdlib"], &["vm"], &["types", "protocol"], &["object", "prelude", "upcalls"]];

/// A file or folder, and the paths above it that it may name.
const EXCEPTIONS: &[(&str, &[&str])] = &[
    ("upcalls.rs", &["vm"]),
    ("vm/routine.rs", &["jit"]),
    ("vm/link.rs", &["jit"]),
    ("vm/frame.rs", &["jit"]),
    ("vm/dispatch.rs", &["jit"]),
    ("prelude.rs", FUNDAMENTAL_TYPES),
    ("object/", FUNDAMENTAL_TYPES),
];

/// The types that value words, type objects and the signatures of slots are made of.
const FUNDAMENTAL_TYPES: &[&str] = &[
    "types::boolean",
    "types::buffer",
    "types::class",
    "types::dict",
    "types::exception",
    "types::float",
    "types::int",
    "types::list",
    "types::module",
    "types::object",
    "types::singletons",
    "types::str",
    "types::tuple",
    "types::weakref",
];

fn may_name(file: &str, path: &str) -> bool {
    let from = file.split(['/', '.']).next().unwrap();
    let to = path.split("::").next().unwrap();
    let height = |module| RUNTIME.iter().rev().position(|layer| layer.contains(&module));
    let is_excepted = EXCEPTIONS
        .iter()
        .filter(|(place, _)| file.starts_with(place))
        .flat_map(|(_, paths)| *paths)
        .any(|allowed| path.strip_prefix(allowed).is_some_and(|rest| rest.is_empty() || rest.starts_with("::")));
    match (height(from), height(to)) {
        _ if from == to || is_excepted => true,
        (Some(from), Some(to)) => from >= to,
        (Some(_), None) => FRONT_END.contains(&to),
        (None, _) => (from, to) == ("compile", "syntax"),
    }
}

/// The paths that `text` starts with: one, or all that its braces stand for.
fn paths(text: &str) -> Vec<String> {
    let end = text.find(|letter: char| !letter.is_alphanumeric() && !"_:*".contains(letter)).unwrap_or(text.len());
    let (prefix, rest) = text.split_at(end);
    if !(rest.starts_with('{') && (prefix.is_empty() || prefix.ends_with("::"))) {
        return vec![prefix.to_owned()];
    }
    let mut found = Vec::new();
    let mut depth = 0;
    for (at, letter) in rest.char_indices() {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        match (depth, letter) {
            (0, _) => break,
            (1, '{' | ',') => found.extend(paths(rest[at + 1..].trim_start())),
            _ => {}
        }
    }
    found.iter().filter(|path| !path.is_empty()).map(|path| format!("{prefix}{path}")).collect()
}

/// The references in a file that run the wrong way, whether they start at `crate` or climb there by `super`.
fn violations(file: &str, source: &str) -> Vec<String> {
    let code = Vec::from_iter(source.lines().filter(|line| !line.trim_start().starts_with("//"))).join("\n");
    let climb = "super::".repeat(file.trim_end_matches("/mod.rs").split('/').count());
    let product = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let starts = ["crate::", &climb].into_iter().flat_map(|root| product.split(root).skip(1));
    starts.flat_map(paths).filter(|path| !may_name(file, path)).map(|path| format!("{file} names {path}")).collect()
}

/// The library's files: each one's path under `src/`, and its text.
fn sources() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut found = Vec::new();
    for entry in walkdir::WalkDir::new(&root) {
        let path = entry.unwrap().into_path();
        let file = path.strip_prefix(&root).unwrap().to_str().unwrap();
        // The command is a crate of its own, so the compiler keeps it to the public API.
        if file.ends_with(".rs") && !file.starts_with("cli/") && !["main.rs", "lib.rs"].contains(&file) {
            found.push((file.to_owned(), fs::read_to_string(&path).unwrap()));
        }
    }
    found
}

#[test]
fn references_run_one_way() {
    let found = Vec::from_iter(sources().iter().flat_map(|(file, source)| violations(file, source)));
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn a_thread_swaps_every_static_that_is_its_own() {
    let sources = sources();
    let (_, thread) = sources.iter().find(|(file, _)| file == "vm/thread.rs").unwrap();
    let (_, swap) = thread.split_once("fn swap").unwrap();
    let lines = sources.iter().flat_map(|(_, source)| source.lines());
    let names = Vec::from_iter(lines.filter_map(|line| line.split_once(": PerThread<")?.0.rsplit(' ').next()));
    assert!(names.contains(&"CALLS"));
    assert_eq!(Vec::from_iter(names.into_iter().filter(|name| !swap.contains(name))), [""; 0]);
}

#[test]
fn a_wrong_reference_is_found_however_it_is_written() {
    assert_eq!(violations("types/list/mod.rs", "crate::vm::warn()"), ["types/list/mod.rs names vm::warn"]);
    assert_eq!(violations("vm/frame.rs", "use super::super::stdlib::io;"), ["vm/frame.rs names stdlib::io"]);
    assert_eq!(violations("syntax/mod.rs", "use crate::prelude::*;"), ["syntax/mod.rs names prelude::*"]);
    assert_eq!(
        violations("object/heap.rs", "use crate::{types::{int, set::Set}, object::Value};"),
        ["object/heap.rs names types::set::Set"]
    );
}
