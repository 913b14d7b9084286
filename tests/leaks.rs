//! No golden script leaks: once it has warmed the caches, running it again leaves no more objects behind.

use std::path::Path;

use puffadder::{Interpreter, Settings};

/// The first runs fill what lasts, such as the namespaces of built-in types.
const WARM_UPS: usize = 2;

/// Whether it would read this process's standard input, start, fork or replace this program, or wait for a signal.
fn needs_own_process(script: &Path) -> bool {
    let text = String::from_utf8_lossy(&std::fs::read(script).expect("the script is readable")).into_owned();
    let signs = ["sys.executable", "os.exec", "fork", "multiprocessing", "ProcessPool", "signal."];
    script.with_extension("in").exists() || signs.iter().any(|sign| text.contains(sign))
}

fn objects_left_by(script: &Path) -> usize {
    let search_path = Vec::from_iter(script.parent().map(Path::to_path_buf));
    let settings = Settings { search_path, captures_output: true, ..Settings::default() };
    let mut python = Interpreter::new(settings).expect("the interpreter starts");
    // Some scripts are meant to fail, and failing must not leak either.
    let _ = python.run_script(std::fs::read(script).expect("the script is readable"), script);
    drop(python);
    Interpreter::new(Settings::default()).expect("the interpreter starts").live_objects()
}

#[test]
fn golden_scripts_leave_nothing_behind() {
    let golden = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/golden")).sort_by_file_name();
    let paths = golden.into_iter().map(|entry| entry.expect("the folder is readable").into_path());
    let is_script = |path: &Path| path.extension().is_some_and(|extension| extension == "py");
    let scripts: Vec<_> = paths.filter(|path| is_script(path) && !needs_own_process(path)).collect();
    assert!(scripts.len() > 100);
    std::env::set_current_dir(env!("CARGO_TARGET_TMPDIR")).expect("there is a folder for the scripts' files");
    // Short strings and the fields of `split` are shared through tables of a fixed size, which random names would fill.
    let fill =
        "for n in range(1 << 16): chr(n), (chr(n % 128) + chr(n // 128 % 128) + 'x')[:2], (f'field{n} ' * 9).split()";
    Interpreter::new(Settings::default()).and_then(|mut python| python.run(fill)).expect("it runs");
    let leak = |script: &Path| {
        let before = (0..WARM_UPS).fold(0, |_, _| objects_left_by(script));
        let leaked = objects_left_by(script).checked_sub(before).filter(|&leaked| leaked > 0)?;
        Some(format!("{} leaks {leaked} objects", script.display()))
    };
    let leaks: Vec<_> = scripts.iter().filter_map(|script| leak(script)).collect();
    assert!(leaks.is_empty(), "{leaks:#?}");
}
