//! The modules in the binary, as the VM sees them. They lie a layer above it, and are handed down at the start.

use std::cell::Cell;
use std::rc::Rc;

use crate::compile::{Mode, Source, SourceText};
use crate::prelude::*;
use crate::types::code::CodeObject;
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
    /// A hash of the text.
    pub fingerprint: u128,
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

    pub fn source(&'static self) -> Rc<Source> {
        let text = SourceText::lazy(|| match self.text {
            ModuleText::Own(text) => text.to_owned(),
            ModuleText::Standard(deflated) => {
                let bytes = miniz_oxide::inflate::decompress_to_vec(deflated).expect("the build script deflated it");
                String::from_utf8_lossy(&bytes).into_owned()
            }
        });
        Rc::new(Source { file_name: self.file_name(), text })
    }

    /// Its bytecode is kept even under `-B`, as CPython's library's is when that is installed.
    pub fn code(&'static self) -> PyResult<CodeObject> {
        let mode = if let ModuleText::Own(_) = self.text { Mode::Library } else { Mode::Module };
        super::import::cache::compile(&self.source(), self.fingerprint, mode, true)
    }

    pub fn run(&'static self, globals: &Dict) -> PyResult<()> {
        globals.get_or_insert(name!("__builtins__").as_value(), super::import::builtins().as_value())?;
        super::source::run_compiled(&self.code()?, globals).map(drop)
    }
}
