//! The packages of a virtual environment: its `site-packages`, and what the `.pth` files there add.
//!
//! The folders are added at the first import. The lines of code in those files wait for one that the library cannot serve.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::locate::path_text;
use super::{builtins, sys, sys_attribute};
use crate::prelude::*;
use crate::vm::{flags, reports, source};

per_interpreter! {
    static ARE_FOLDERS_ADDED: Cell<bool> = Cell::new(false);
    /// Each line that starts with `import`, and its file.
    static WAITING: RefCell<Vec<(String, PathBuf)>> = RefCell::new(Vec::new());
}

/// The environment that is active, or else the one that the command is installed in.
pub fn environment() -> Option<PathBuf> {
    let is_environment = |folder: &PathBuf| folder.join("pyvenv.cfg").is_file();
    let own = || Some(std::env::current_exe().ok()?.parent()?.parent()?.to_owned());
    let is_wanted = flags().uses_virtual_environment && !flags().skips_site;
    let active = is_wanted.then(|| std::env::var_os("VIRTUAL_ENV").filter(|folder| !folder.is_empty()))?;
    active
        .and_then(|folder| std::path::absolute(folder).ok())
        .filter(is_environment)
        .or_else(|| own().filter(is_environment))
}

fn sorted_entries(folder: &Path) -> Vec<PathBuf> {
    let entries =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>());
    let mut entries: Vec<PathBuf> = entries.unwrap_or_default();
    entries.sort();
    entries
}

/// Whichever Python has made the environment, this is where its installers put packages.
pub fn packages_in(environment: &Path) -> Option<PathBuf> {
    let versions = sorted_entries(&environment.join("lib"));
    versions.into_iter().rev().map(|version| version.join("site-packages")).find(|folder| folder.is_dir())
}

pub fn add_folders() -> PyResult<()> {
    let Some(packages) = (!ARE_FOLDERS_ADDED.replace(true)).then(|| packages_in(&environment()?)).flatten() else {
        return Ok(());
    };
    let mut folders = vec![packages.clone()];
    let is_list = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().as_encoded_bytes();
        name.ends_with(b".pth") && !name.starts_with(b".")
    };
    for file in sorted_entries(&packages).into_iter().filter(is_list) {
        for line in fs::read_to_string(&file).unwrap_or_default().trim_start_matches('\u{feff}').lines() {
            let folder = packages.join(line.trim_end());
            if line.starts_with("import ") || line.starts_with("import\t") {
                WAITING.borrow_mut().push((line.to_owned(), file.clone()));
            } else if !line.starts_with('#') && folder.exists() && !folders.contains(&folder) {
                folders.push(folder);
            }
        }
    }
    let path = sys_attribute(name!("path"))?;
    sys().define("_site_packages", path_text(&packages)?)?;
    folders.iter().try_for_each(|folder| path.call_method(name!("append"), &[path_text(folder)?]).map(drop))
}

/// Run the lines of code. As in CPython, one that fails is reported, and stops nothing.
pub fn run_waiting_lines() -> PyResult<()> {
    add_folders()?;
    for (line, file) in WAITING.take() {
        let globals = Dict::new();
        globals.define("__builtins__", builtins())?;
        let ran = source::decode(line.into_bytes(), "<string>")
            .and_then(|line| source::run(&line, crate::compile::Mode::Module, &globals));
        match ran {
            Err(error) if error.is(&exc::EXCEPTION) => {
                reports::report_ignored(&format!("Exception ignored in {}", file.display()), &error)
            }
            ran => drop(ran?),
        }
    }
    Ok(())
}
