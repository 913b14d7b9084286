//! The module `_imp`: what `importlib` needs of the runtime, and what our finder for the library needs.

use std::io::ErrorKind::NotADirectory;

use super::LIBRARY;
use super::thread::Reentrant;
use crate::prelude::*;
use crate::types::bytes::Bytes;
use crate::types::code::CodeObject;
use crate::types::module::{Module, NativeModule};
use crate::vm::library::{Embedded, PythonModule};
use crate::vm::{import, source};

pub static MODULE: NativeModule = NativeModule {
    name: "_imp",
    doc: "Support for importlib.",
    functions: &[FUNCTIONS],
    types: &[],
    attributes: Some(|module| {
        // No release of CPython has this number, so each of its `.pyc` files is refused.
        module.define("pyc_magic_number_token", u32::from_le_bytes(*b"\0\0\r\n"))?;
        module.define("check_hash_based_pycs", "default")
    }),
};

per_interpreter! {
    static LOCK: Reentrant = Reentrant::default();
}

fn in_library(name: &Str) -> PyResult<&'static PythonModule> {
    match LIBRARY.find(name.to_str()?) {
        Some(Embedded::Python(python)) => Ok(python),
        _ => raise!(IMPORT_ERROR, "no module named '{name}' in puffadder's library"),
    }
}

functions! { static FUNCTIONS;
    /// Whether an import of this name gives a module that is written in Rust.
    fn is_builtin(name: &Str, /) -> bool {
        let name = name.to_str()?;
        Ok(matches!(LIBRARY.find(name), Some(Embedded::Native(_))) && import::is_ours(name, None)?)
    }
    /// Make that module.
    fn create_builtin(spec: &Value, /) -> Option<Value> {
        let name = spec.get_attr(name!("name"))?.str()?;
        let Some(Embedded::Native(native)) = LIBRARY.find(name.to_str()?) else { return Ok(None) };
        let module = Module::new(&name)?;
        native.fill(&module).map(|()| Some(module.into()))
    }
    /// Nothing is left to do for it.
    fn exec_builtin(_module: &Value, /) -> isize { Ok(0) }

    /// Whether an import of this name, from the package with this `__path__`, gives a module of Python from the binary.
    fn is_in_library(name: &Str, path: Option<&Value>, /) -> bool {
        let name = name.to_str()?;
        Ok(matches!(LIBRARY.find(name), Some(Embedded::Python(_))) && import::is_ours(name, path)?)
    }
    /// The name of such a module's file, and its folder if it is a package.
    fn library_place(name: &Str, /) -> (String, Option<String>) {
        in_library(name).map(|python| (python.file_name(), python.is_package.then(|| python.place())))
    }
    /// Its text.
    fn library_source(name: &Str, /) -> Str { Ok(in_library(name)?.source().text.as_str().into()) }
    /// Its code.
    fn library_code(name: &Str, /) -> CodeObject { in_library(name)?.code() }
    /// The code for the bytes of any other module, by way of the cache.
    fn compile_module(bytes: &Bytes, file_name: &Str, /) -> CodeObject {
        import::cache::compile_file(&source::decode(bytes.items().to_vec(), &file_name.to_string())?)
    }
    /// Run it in a module.
    fn run_from_library(name: &Str, module: &Module, /) { in_library(name)?.run(&module.dict()) }

    /// Whether a path is that of a file, or goes on from one.
    fn is_within_file(path: &Value, /) -> bool {
        let facts = super::io::path_of(path).map(|path| path.metadata());
        Ok(facts.is_ok_and(|facts| facts.map_or_else(|error| error.kind() == NotADirectory, |facts| facts.is_file())))
    }

    /// No module is frozen.
    fn is_frozen(_name: &Str, /) -> bool { Ok(false) }
    /// No module is frozen.
    fn find_frozen(_name: &Str, /) { Ok(()) }
    /// There are no C extensions.
    fn extension_suffixes() -> List { Ok(List::new()) }
    /// Keep other threads out of the import machinery. It may be taken more than once.
    fn acquire_lock() {
        LOCK.recover();
        LOCK.acquire(None).map(drop)
    }
    /// Undo one `acquire_lock`.
    fn release_lock() { LOCK.release(1) }
    /// Whether some thread holds that lock.
    fn lock_held() -> bool { Ok(LOCK.is_held()) }
}
