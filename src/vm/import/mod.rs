//! Finding and loading modules, and the two that are always there: `builtins` and `sys`.

pub mod cache;
mod hooks;
mod locate;
mod locks;
pub mod site;
mod statements;

use std::cell::RefCell;

pub use hooks::{wake_for_attribute, wake_for_source};
pub(super) use locks::is_loading;
pub use statements::import;
pub(super) use statements::{everything_from, name_from, stand_in};

use self::locate::{Origin, explain_failure, explain_missing, locate, not_found, path_text};
use super::library::{Embedded, library};
use crate::prelude::*;
use crate::types::exception::import_error;
use crate::types::module::Module;
use crate::types::str::intern;

per_interpreter! {
    static BUILTINS: Dict = Dict::new();
    static MODULES: Dict = Dict::new();
    static SYS: Dict = Dict::new();
}

/// The modules whose bodies are running.
pub(super) static INITIALISING: PerThread<RefCell<Vec<Module>>> = PerThread::new(RefCell::new(Vec::new()));

/// No path is longer. Each of a name's packages is looked up in turn, which is quadratic.
const MAX_NAME_LEN: usize = 4096;

/// The modules of CPython's standard library that we do not have. `build.rs` leaves them out, with all that is in them.
const ABSENT: &str = concat!("\n", include_str!("absent_modules.txt"));

pub fn builtins() -> &'static Dict {
    &BUILTINS
}

/// `sys.modules`.
pub fn modules() -> &'static Dict {
    &MODULES
}

pub fn sys() -> &'static Dict {
    &SYS
}

pub fn builtin(name: &Str) -> PyResult {
    builtins().get_name(name).ok_or_else(|| super::globals::not_defined(name))
}

#[inline]
pub fn sys_attribute(name: &Str) -> PyResult {
    sys().get_name(name).ok_or_else(|| error!(RUNTIME_ERROR, "lost sys.{name}"))
}

pub fn is_initialising(module: &Module) -> bool {
    INITIALISING.borrow().iter().any(|running| running.is(module)) || hooks::is_initialising(module)
}

pub fn is_embedded(name: &str) -> bool {
    library().find(name).is_some()
}

/// Whether CPython's standard library has a module of this name.
pub fn is_standard(name: &str) -> bool {
    is_embedded(name) || is_absent(name)
}

/// The names of all its modules at the top, and of some within packages.
pub fn standard_names() -> impl Iterator<Item = &'static str> {
    library().names().chain(ABSENT.split_whitespace())
}

/// Whether a module that we did not find is one of that library's, or would lie in one of its packages.
fn is_absent(name: &str) -> bool {
    let top = name.split('.').next().unwrap_or_default();
    is_embedded(top) || memchr::memmem::find(ABSENT.as_bytes(), format!("\n{top}\n").as_bytes()).is_some()
}

/// Whether an import gives a module from the binary. `folders` is the `__path__` of its package, if it has one.
pub fn is_ours(name: &str, folders: Option<&Value>) -> PyResult<bool> {
    Ok(matches!(locate::find(name, folders)?, Some(Origin::Embedded(_))))
}

/// Import a module by its full name, and give that module itself.
pub fn module(name: &str) -> PyResult {
    if name.len() > MAX_NAME_LEN {
        return Err(not_found(name, ""));
    }
    let key = intern(name.as_bytes());
    let wait = || if super::threads::has_others() { locks::wait_for(&key) } else { Ok(()) };
    let loaded = || match wait().map(|()| modules().get_name(&key))? {
        Some(module) if module.is_none() => {
            let error = error!(MODULE_NOT_FOUND_ERROR, "import of {name} halted; None in sys.modules");
            error.value().set_member(import_error::NAME, name);
            Err(error)
        }
        module => Ok(module),
    };
    if let Some(module) = loaded()? {
        if name == "sys" && sys().find_name(name!("version")).is_none() {
            site::add_folders()?;
            (library().complete_sys)(sys())?;
        }
        return Ok(module);
    }
    let parent = name
        .rsplit_once('.')
        .map(|(parent, child)| Ok::<_, Error>((crate::object::stack::nested("", || module(parent))?, child)));
    let parent = parent.transpose()?;
    if let Some(module) = loaded()? {
        return Ok(module);
    }
    if parent.is_some() || is_embedded(name) {
        return locks::loading(&key, || load(name, &key, parent));
    }
    site::run_waiting_lines()?;
    loaded()?.map_or_else(
        || locks::loading(&key, || load(name, &key, None)).map_err(|error| explain_failure(name, error)),
        Ok,
    )
}

/// Find a module and run it. `parent` is its package, and its name there.
fn load(name: &str, key: &Str, parent: Option<(Value, &str)>) -> PyResult {
    let explain = |error| explain_missing(name, parent.as_ref().map(|(package, _)| package), error);
    let module = Module::new(key)?;
    let origin = if let Some(glue) = hooks::bystander(name)
        && let Ok(Origin::Embedded(found)) = locate(name)
    {
        let is_native = matches!(found, Embedded::Native(_));
        glue.as_value().call_method(name!("introduce"), &[key.into(), module.to_value(), is_native.into()])?;
        Origin::Embedded(found)
    } else if let Some(loaded) = hooks::import(key).map_err(explain)? {
        return Ok(loaded);
    } else {
        locate(name).map_err(explain)?
    };
    if let Origin::Archive = origin {
        hooks::wake()?;
        return hooks::import(key).map_err(explain)?.ok_or_else(|| not_found(name, ""));
    }
    modules().insert(key.to_value(), module.to_value())?;
    INITIALISING.borrow_mut().push(module.clone());
    let outcome = origin.run(name, &module);
    INITIALISING.borrow_mut().pop();
    outcome.or_else(|error| modules().remove(key.as_value()).and(Err(error)))?;
    let module = modules().get_name(key).unwrap_or(module.into());
    parent.map(|(parent, child)| parent.set_attr(&intern(child.as_bytes()), &module)).transpose()?;
    Ok(module)
}

/// Import a module of our library, unless a user's file would be run in its place.
pub fn library_module(name: &str) -> Option<Value> {
    let is_ours = |name| matches!(locate(name), Ok(Origin::Embedded(_)));
    (name.split('.').take(1).all(is_ours) && is_ours(name)).then(|| module(name).ok())?
}

/// Run a module as the main script, for `-m`.
pub fn run_as_main(name: &str, main: &Module) -> PyResult<()> {
    site::run_waiting_lines()?;
    let origin = locate(name)?;
    if origin.is_package() {
        return run_as_main(&format!("{name}.__main__"), main);
    }
    if let Origin::File(file) = &origin {
        sys_attribute(name!("argv"))?.set_item(&0.into(), path_text(file)?)?;
    }
    origin.run(name, main)
}
