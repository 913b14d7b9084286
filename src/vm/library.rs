//! The modules in the binary, as the VM sees them. They lie a layer above it, and are handed down at the start.

use std::cell::Cell;

use crate::prelude::*;
use crate::types::module::NativeModule;

pub struct Library {
    pub native: &'static [&'static NativeModule],
    pub python: &'static [PythonModule],
    /// Adds to `sys` what only a script that imports it can want.
    pub complete_sys: fn(&Dict) -> PyResult<()>,
    /// Saves what has been printed, before the process ends in a hurry.
    pub flush_output: fn() -> PyResult<()>,
}

/// A module that is written in Python, and compiled when it is imported.
pub struct PythonModule {
    /// Its place under `stdlib/python/`, without `.py`.
    pub path: &'static str,
    pub source: &'static str,
}

pub enum Embedded {
    Native(&'static NativeModule),
    Python(&'static PythonModule),
}

static INSTALLED: Global<Cell<Option<&Library>>> = Global::new(Cell::new(None));

pub fn install(library: &'static Library) {
    INSTALLED.set(Some(library));
}

pub fn library() -> &'static Library {
    INSTALLED.get().expect("an interpreter installs the library before it does anything else")
}

impl Library {
    pub fn find(&self, name: &str) -> Option<Embedded> {
        let native = self.native.iter().find(|module| module.name == name).map(|&module| Embedded::Native(module));
        native.or_else(|| self.python.iter().find(|module| module.name() == name).map(Embedded::Python))
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.native.iter().map(|module| module.name.to_owned()).chain(self.python.iter().map(PythonModule::name))
    }
}

impl PythonModule {
    pub fn name(&self) -> String {
        self.path.trim_end_matches("/__init__").replace('/', ".")
    }

    pub fn is_package(&self) -> bool {
        self.path.ends_with("/__init__")
    }
}
