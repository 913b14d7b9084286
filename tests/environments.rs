//! Packages are found in a virtual environment, and nowhere that the user has not chosen.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

const PUFFADDER: &str = env!("CARGO_BIN_EXE_puffadder");

/// An environment as `venv` lays it out, with these files among its packages.
fn environment(files: &[(&str, &str)]) -> TempDir {
    let root = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    fs::write(root.path().join("pyvenv.cfg"), "home = /usr/bin\n").unwrap();
    for (name, text) in files {
        let file = root.path().join("lib/python3.12/site-packages").join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }
    root
}

/// What it prints, and then the last line of its errors.
fn run(command: &Path, active: Option<&TempDir>, arguments: &[&str]) -> String {
    let mut command = Command::new(command);
    command.env_remove("VIRTUAL_ENV").envs(active.map(|root| ("VIRTUAL_ENV", root.path())));
    let run = command.arg("-B").args(arguments).output().unwrap();
    let [output, errors] = [run.stdout, run.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    output + errors.lines().last().unwrap_or_default()
}

fn run_in(active: &TempDir, code: &str) -> String {
    run(Path::new(PUFFADDER), Some(active), &["-c", code])
}

#[test]
fn only_the_active_environment_is_searched() {
    let root = environment(&[("shapes/__init__.py", "SIDES = 4"), ("shapes/__main__.py", "print('main')")]);
    let code = "import shapes; print(shapes.SIDES)";
    let missing = "ModuleNotFoundError: No module named 'shapes'";
    assert_eq!(run_in(&root, code), "4\n");
    assert_eq!(run(Path::new(PUFFADDER), Some(&root), &["-m", "shapes"]), "main\n");
    assert_eq!(run(Path::new(PUFFADDER), Some(&root), &["-S", "-c", code]), missing);
    assert_eq!(run(Path::new(PUFFADDER), None, &["-c", code]), missing);
    let places = "import sys, sysconfig; print(sysconfig.get_path('purelib') == sys.path[-1], sys.prefix)";
    assert_eq!(run_in(&root, places), format!("True {}\n", root.path().display()));
}

#[test]
fn an_installed_command_uses_its_own_environment() {
    let root = environment(&[("shapes.py", "print('found')")]);
    let command = root.path().join("bin/puffadder");
    fs::create_dir(command.parent().unwrap()).unwrap();
    fs::hard_link(PUFFADDER, &command).unwrap();
    assert_eq!(run(&command, None, &["-c", "import shapes"]), "found\n");
}

#[test]
fn pth_files_add_folders_and_run_code_when_a_package_is_wanted() {
    let root = environment(&[
        ("a.pth", "\u{feff}# A comment\r\nelsewhere\r\nabsent\r\n"),
        ("b.pth", "import hook\n"),
        ("hook.py", "print('hook')"),
        ("elsewhere/shapes.py", "print('found')"),
    ]);
    assert_eq!(run_in(&root, "import sys, math; print(len(sys.path))"), "3\n");
    assert_eq!(run_in(&root, "import shapes"), "hook\nfound\n");
    assert_eq!(run_in(&root, "import importlib; importlib.import_module('shapes')"), "hook\nfound\n");
}

#[test]
fn the_library_comes_before_packages() {
    let root = environment(&[("fractions.py", "raise SystemExit('a backport')")]);
    assert_eq!(run_in(&root, "import sys, fractions; print(fractions.Fraction(2, 4))"), "1/2\n");
}

#[test]
fn c_extensions_fall_back_or_are_named() {
    let attempt = "try:\n    from . import _fast\nexcept ImportError as error:\n";
    let root = environment(&[
        ("optional/__init__.py", &format!("{attempt}    print('in Python')")),
        ("optional/_fast.abi3.so", ""),
        (
            "needy/__init__.py",
            "try:\n    import needy._fast\nexcept ImportError as error:\n    raise ImportError('Reinstall\\nit') from error",
        ),
        ("needy/_fast.abi3.so", ""),
    ]);
    assert_eq!(run_in(&root, "import optional"), "in Python\n");
    assert_eq!(
        run_in(&root, "import needy"),
        "ImportError: needy needs a C extension, _fast.abi3.so, which puffadder cannot load"
    );
}
