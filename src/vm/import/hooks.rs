//! CPython's own import machinery, `importlib`, which sleeps until a script could tell the difference.
//!
//! Until then modules are found and run natively, and have no spec. A look at a spec, a loader or one of the hooks in
//! `sys`, or an import of `importlib`, wakes it: every module gets its spec, and later imports go through it.
//! The library's own modules still pass it by, for as long as no script has a finder that could take one.

use std::cell::Cell;

use crate::prelude::*;
use crate::types::module::Module;
use crate::vm::library::FOLDER;
use crate::vm::traceback;

per_interpreter! {
    static IS_WOKEN: Cell<bool> = Cell::new(false);
    /// The module `importlib._bootstrap`, once it is ready.
    static MACHINERY: Field<Option<Value>> = Field::new(None);
}

pub(super) fn wake() -> PyResult<()> {
    // Another thread must not use it half awake.
    let lock = name!("<machinery>");
    super::locks::wait_for(lock)?;
    if !IS_WOKEN.replace(true) {
        let install = || super::module("_import_system").and_then(|glue| glue.call_method(name!("install"), &[]));
        let machinery = super::locks::loading(lock, install);
        MACHINERY.set(Some(machinery.inspect_err(|_| IS_WOKEN.set(false))?));
        super::site::run_waiting_lines()?;
    }
    Ok(())
}

/// Call this before a module's attribute is looked up.
pub fn wake_for_attribute(name: &Str) -> PyResult<()> {
    match name.as_bytes() {
        b"__spec__" | b"__loader__" | b"meta_path" | b"path_hooks" | b"path_importer_cache" => wake(),
        _ => Ok(()),
    }
}

/// Call this before a script's code runs. It may name its own spec as a global, which nothing could intercept.
pub fn wake_for_source(text: &str) -> PyResult<()> {
    if MACHINERY.get().is_some() {
        // Only the main module is still set up natively.
        return super::module("_import_system")?.call_method(name!("give_specs"), &[]).map(drop);
    }
    let mentions = |name| memchr::memmem::find(text.as_bytes(), name).is_some();
    if mentions(b"__spec__") || mentions(b"__loader__") { wake() } else { Ok(()) }
}

/// The glue, if the machinery is awake but would only load this module as we do.
pub(super) fn bystander(name: &str) -> Option<Module> {
    // With other threads about, its locks are needed.
    MACHINERY.get().filter(|_| super::is_embedded(name) && !crate::vm::threads::has_others())?;
    let glue: Module = super::modules().get_name(name!("_import_system"))?.downcast().ok()?;
    let standard: Tuple = glue.dict().get_name(name!("standard_finders"))?.downcast().ok()?;
    let finders: List = super::sys().get_name(name!("meta_path"))?.downcast().ok()?;
    let is_untouched = finders.borrow().iter().map(Value::bits).eq(standard.items().iter().map(Value::bits));
    is_untouched.then_some(glue)
}

/// Import a module that is not loaded yet through the machinery, unless that can sleep on.
pub(super) fn import(name: &Str) -> PyResult<Option<Value>> {
    let is_its_own = name == "importlib" || name.as_bytes().starts_with(b"_frozen_importlib");
    if is_its_own || super::sys().find_name(name!("meta_path")).is_some() {
        wake()?;
    }
    let Some(machinery) = MACHINERY.get() else { return Ok(None) };
    let found = machinery.call_method(name!("_gcd_import"), &[name.into()]);
    found.map(Some).inspect_err(|error| traceback::drop_outermost(&error.0, is_machinery))
}

/// Wait while another thread is loading the module through the machinery.
pub(super) fn wait_for(name: &Str) -> PyResult<()> {
    let is_unfinished =
        |_: &Value| super::modules().get_name(name).is_some_and(|it| it.cast().is_some_and(is_initialising));
    let machinery = MACHINERY.get().filter(is_unfinished);
    machinery.map_or(Ok(()), |machinery| machinery.call_method(name!("_lock_unlock_module"), &[name.into()]).map(drop))
}

/// Whether a file's frames are only the way to an import.
pub(super) fn is_machinery(file_name: &str) -> bool {
    file_name
        .strip_prefix(FOLDER)
        .is_some_and(|file| file.starts_with("/importlib/_bootstrap") || file == "/_import_system.py")
}

pub(super) fn is_initialising(module: &Module) -> bool {
    let spec = module.dict().get_name(name!("__spec__"));
    spec.is_some_and(|spec| spec.get_attr(name!("_initializing")).is_ok_and(|flag| flag.is(&Value::TRUE)))
}
