//! The modules in the binary, as the VM sees them. They lie a layer above it, and are handed down at the start.

use std::cell::Cell;
use std::rc::Rc;

use crate::compile::{Mode, Source};
use crate::prelude::*;
use crate::types::module::NativeModule;

pub struct Library {
    pub native: &'static [&'static NativeModule],
    /// In the order of their names.
    pub python: &'static [PythonModule],
    /// Adds to `sys` what only a script that imports it can want.
    pub complete_sys: fn(&Dict) -> PyResult<()>,
    /// Saves what has been printed, before the process ends in a hurry.
    pub flush_output: fn() -> PyResult<()>,
}

/// A module that is written in Python, and compiled when it is imported.
pub struct PythonModule {
    pub name: &'static str,
    pub is_package: bool,
    pub text: ModuleText,
}

pub enum ModuleText {
    /// From `stdlib/python/`.
    Own(&'static str),
    /// From CPython's library, deflated.
    Standard(&'static [u8]),
}

/// The folder that the files of these modules are said to lie in.
pub const FOLDER: &str = "<library>";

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
        let python = || self.python.binary_search_by_key(&name, |module| module.name).ok();
        native.or_else(|| python().map(|index| Embedded::Python(&self.python[index])))
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.native.iter().map(|module| module.name).chain(self.python.iter().map(|module| module.name))
    }
}

impl PythonModule {
    /// Its file without `.py`, or the folder of a package.
    pub fn place(&self) -> String {
        format!("{FOLDER}/{}", self.name.replace('.', "/"))
    }

    pub fn file_name(&self) -> String {
        self.place() + if self.is_package { "/__init__.py" } else { ".py" }
    }

    pub fn source(&self) -> PyResult<Rc<Source>> {
        let text = match self.text {
            ModuleText::Own(text) => Some(text.to_owned()),
            ModuleText::Standard(deflated) => {
                miniz_oxide::inflate::decompress_to_vec(deflated).ok().and_then(|bytes| String::from_utf8(bytes).ok())
            }
        };
        let text = text.ok_or_else(|| error!(IMPORT_ERROR, "the library's {} is damaged", self.name))?;
        Ok(Rc::new(Source { file_name: self.file_name(), text }))
    }

    pub fn run(&self, globals: &Dict) -> PyResult<()> {
        let mode = if let ModuleText::Own(_) = self.text { Mode::Library } else { Mode::Module };
        super::source::run(&self.source()?, mode, globals).map(drop)
    }
}
