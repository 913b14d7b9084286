//! The history file, which is a transcript with no output in it.
//!
//! An entry is a line that starts with `>>> ` and the lines after it that start with `... `; any other line is passed
//! over. The file is only ever added to, an entry in one write, so open prompts cannot spoil each other's entries.
//! Without a file that can be written, history lasts as long as the prompt.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use etcetera::BaseStrategy;

use super::margin;

fn path() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.state_dir()?.join("puffadder/history"))
}

pub fn load() -> Vec<String> {
    let bytes = path().and_then(|path| fs::read(path).ok()).unwrap_or_default();
    margin::inputs(String::from_utf8_lossy(&bytes).lines())
}

pub fn append(source: &str) -> Option<()> {
    let path = path()?;
    fs::create_dir_all(path.parent()?).ok()?;
    let mut file = OpenOptions::new().append(true).create(true).mode(0o600).open(path).ok()?;
    file.write_all(format!("{}{}\n", margin::FIRST, margin::add(source)).as_bytes()).ok()
}
