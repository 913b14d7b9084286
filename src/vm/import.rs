//! Finding and loading modules, and the two that are always there: `builtins` and `sys`.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use super::housekeeping::with_descriptor;
use super::library::{Embedded, library};
use super::{Frame, source};
use crate::compile::{Mode, Source};
use crate::prelude::*;
use crate::types::exception::import_error;
use crate::types::module::{Module, ModuleData};
use crate::types::str::{StrData, intern};

per_interpreter! {
    static BUILTINS: Dict = Dict::new();
    static MODULES: Dict = Dict::new();
    static SYS: Dict = Dict::new();
}

/// The modules whose bodies are running.
pub(super) static INITIALISING: PerThread<RefCell<Vec<Module>>> = PerThread::new(RefCell::new(Vec::new()));

/// No path is longer. Each of a name's packages is looked up in turn, which is quadratic.
const MAX_NAME_LEN: usize = 4096;

/// The modules of CPython's standard library that we do not have.
const ABSENT: &str = include_str!("absent_modules.txt");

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
    INITIALISING.borrow().iter().any(|running| running.is(module))
}

pub fn is_embedded(name: &str) -> bool {
    library().find(name).is_some()
}

/// Whether CPython's standard library has a module of this name.
pub fn is_standard(name: &str) -> bool {
    is_embedded(name) || ABSENT.split_whitespace().any(|absent| absent == name)
}

/// Where a module's body comes from.
enum Origin {
    Embedded(Embedded),
    File(PathBuf),
    Package(PathBuf),
    /// Folders with no `__init__.py`.
    Namespace(Vec<PathBuf>),
}

fn search(folders: &Value, name: &str) -> PyResult<Option<Origin>> {
    let mut portions = Vec::new();
    for folder in folders.to_buffer()?.iter().filter_map(Value::cast::<StrData>) {
        let base = std::path::absolute(PathBuf::from(folder.to_os()?).join(name)).unwrap_or_default();
        if base.join("__init__.py").is_file() {
            return Ok(Some(Origin::Package(base)));
        } else if base.with_added_extension("py").is_file() {
            return Ok(Some(Origin::File(base.with_added_extension("py"))));
        } else if base.is_dir() {
            portions.push(base);
        }
    }
    Ok((!portions.is_empty()).then_some(Origin::Namespace(portions)))
}

fn not_found(name: &str, detail: &str) -> Error {
    let error = error!(MODULE_NOT_FOUND_ERROR, "No module named '{name}'{detail}");
    error.value().set_member(import_error::NAME, name);
    error
}

/// Find a module, importing its package first. As in CPython, a user's file may stand in for a
/// library module, but not for those that the interpreter is made of.
fn locate(name: &str) -> PyResult<Origin> {
    const CORE: [&str; 9] = ["abc", "builtins", "gc", "io", "itertools", "os", "posix", "sys", "time"];
    let embedded = library().find(name).map(Origin::Embedded);
    let is_of_library = |frame: &Frame| frame.routine().compiled().source.file_name.starts_with("<library>");
    let is_for_library = Frame::with_current(|frame| frame.is_some_and(is_of_library));
    let found = match name.rsplit_once('.') {
        None if embedded.is_some() && (is_for_library || name.starts_with('_') || CORE.contains(&name)) => embedded,
        None => match search(&sys_attribute(name!("path"))?, name)? {
            Some(Origin::Namespace(_)) if embedded.is_some() => embedded,
            found => found.or(embedded),
        },
        Some((parent, child)) => match module(parent)?.try_get_attr(name!("__path__"))? {
            Some(folders) => search(&folders, child)?.or(embedded),
            None => return Err(not_found(name, &format!("; '{parent}' is not a package"))),
        },
    };
    let is_absent = || is_standard(name.split('.').next().unwrap_or_default());
    found.ok_or_else(|| {
        not_found(name, if is_absent() { ": puffadder does not have this part of the standard library" } else { "" })
    })
}

fn path_text(path: &std::path::Path) -> PyResult {
    Str::from_os(path.as_os_str()).map(Value::from)
}

impl Origin {
    fn is_package(&self) -> bool {
        match self {
            Origin::Embedded(Embedded::Python(python)) => python.is_package(),
            Origin::Embedded(_) | Origin::File(_) => false,
            Origin::Package(_) | Origin::Namespace(_) => true,
        }
    }

    /// Run the body of the module `name` in `module`.
    fn run(self, name: &str, module: &Module) -> PyResult<()> {
        let dict = module.dict();
        dict.define(
            "__package__",
            if self.is_package() { name } else { name.rsplit_once('.').map_or("", |(parent, _)| parent) },
        )?;
        let set_path = |folders: &[PathBuf]| {
            dict.define(
                "__path__",
                folders.iter().map(|folder| path_text(folder)).collect::<PyResult<Vec<_>>>()?.into_value()?,
            )
        };
        let file = match self {
            Origin::Embedded(Embedded::Native(native)) => return native.fill(module),
            Origin::Embedded(Embedded::Python(python)) => {
                python.is_package().then(|| set_path(&[])).transpose()?;
                let source =
                    Source { file_name: format!("<library>/{}.py", python.path), text: python.source.to_owned() };
                return source::run(&Rc::new(source), Mode::Library, &dict).map(drop);
            }
            Origin::Namespace(folders) => return set_path(&folders),
            Origin::Package(folder) => set_path(std::slice::from_ref(&folder)).map(|()| folder.join("__init__.py"))?,
            Origin::File(file) => file,
        };
        let file_name = path_text(&file)?;
        dict.define("__file__", &file_name)?;
        dict.define("__builtins__", builtins())?;
        let bytes = with_descriptor(|| std::fs::read(&file)).map_err(|error| Error::os(error, &[&file_name]))?;
        source::run(&source::decode(bytes, &file.to_string_lossy())?, Mode::Module, &dict).map(drop)
    }
}

/// Import a module by its full name, and give that module itself.
pub fn module(name: &str) -> PyResult {
    if name.len() > MAX_NAME_LEN {
        return Err(not_found(name, ""));
    }
    let key = intern(name.as_bytes());
    let loaded = || match modules().get_name(&key) {
        Some(module) if module.is_none() => {
            let error = error!(MODULE_NOT_FOUND_ERROR, "import of {name} halted; None in sys.modules");
            error.value().set_member(import_error::NAME, name);
            Err(error)
        }
        module => Ok(module),
    };
    if let Some(module) = loaded()? {
        if name == "sys" && sys().find_name(name!("version")).is_none() {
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
    let origin = locate(name)?;
    let module = Module::new(&key)?;
    modules().insert(key.to_value(), module.to_value())?;
    INITIALISING.borrow_mut().push(module.clone());
    let outcome = origin.run(name, &module);
    INITIALISING.borrow_mut().pop();
    outcome.or_else(|error| modules().remove(key.as_value()).and(Err(error)))?;
    let module = modules().get_name(&key).unwrap_or(module.into());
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
    let origin = locate(name)?;
    if origin.is_package() {
        return run_as_main(&format!("{name}.__main__"), main);
    }
    if let Origin::File(file) = &origin {
        sys_attribute(name!("argv"))?.set_item(&0.into(), path_text(file)?)?;
    }
    origin.run(name, main)
}

/// The full name of a relative import, from the importer's globals.
fn absolute_name(name: &str, globals: &Value, level: usize) -> PyResult<String> {
    let Some(globals) = globals.cast::<crate::types::dict::DictData>() else {
        raise!(TYPE_ERROR, "globals must be a dict")
    };
    let text = |name| globals.get_name(name).and_then(|text| text.downcast().ok()).map(|text: Str| text.to_string());
    let package = text(name!("__package__")).or_else(|| {
        let own = text(name!("__name__"))?;
        if globals.find_name(name!("__path__")).is_some() {
            Some(own)
        } else {
            Some(own.rsplit_once('.')?.0.to_owned())
        }
    });
    let Some(package) = package.filter(|package| !package.is_empty()) else {
        raise!(IMPORT_ERROR, "attempted relative import with no known parent package")
    };
    let Some(base) = package.rsplitn(level, '.').nth(level - 1) else {
        raise!(IMPORT_ERROR, "attempted relative import beyond top-level package")
    };
    Ok(if name.is_empty() { base.to_owned() } else { format!("{base}.{name}") })
}

/// Import those of `names` that are submodules of a package.
fn import_submodules(package: &Value, package_name: &str, names: &Value) -> PyResult<()> {
    for name in names.to_buffer()? {
        let Some(name) = name.cast::<StrData>() else {
            raise!(TYPE_ERROR, "Item in ``from list'' must be str, not {}", name.type_name())
        };
        if name == "*" {
            if let Some(all) = package.try_get_attr(name!("__all__"))?.filter(|all| !all.is(names)) {
                crate::object::stack::nested("", || import_submodules(package, package_name, &all))?;
            }
        } else if package.try_get_attr(name)?.is_none() {
            let full_name = format!("{package_name}.{name}");
            let is_this = |error: &Error| {
                error.is(&exc::MODULE_NOT_FOUND_ERROR)
                    && error
                        .value()
                        .member(import_error::NAME)
                        .cast()
                        .is_some_and(|missing: &Str| missing == &*full_name)
            };
            module(&full_name).err().filter(|error| !is_this(error)).map_or(Ok(()), Err)?;
        }
    }
    Ok(())
}

/// What `__import__` does.
pub fn import(name: &Str, globals: &Value, names: &Value, level: isize) -> PyResult {
    let name = name.to_str()?;
    let full_name = match usize::try_from(level) {
        Err(_) => raise!(VALUE_ERROR, "level must be >= 0"),
        Ok(0) if name.is_empty() => raise!(VALUE_ERROR, "Empty module name"),
        Ok(0) => name.to_owned(),
        Ok(level) => absolute_name(name, globals, level)?,
    };
    let found = module(&full_name)?;
    if !names.is_true()? {
        return name.find('.').map_or(Ok(found), |dot| module(&full_name[..full_name.len() - name.len() + dot]));
    }
    if found.cast::<ModuleData>().is_some_and(|found| found.dict().find_name(name!("__path__")).is_some()) {
        import_submodules(&found, &full_name, names)?;
    }
    Ok(found)
}

/// The value for `from module import name`.
pub(super) fn name_from(module: &Value, name: &Str) -> PyResult {
    if let Some(value) = module.try_get_attr(name)? {
        return Ok(value);
    }
    let text = |name| module.cast().and_then(|module: &Module| module.text(name));
    let module_name = text(name!("__name__")).unwrap_or_else(|| "<unknown module name>".into());
    let file = text(name!("__file__"));
    if let Some(submodule) = modules().get(&format!("{module_name}.{name}").into())? {
        return Ok(submodule);
    }
    let place = match &file {
        Some(file) => file.to_string(),
        None if is_embedded(&module_name.to_string()) => "puffadder's version of it does not have that".to_owned(),
        None => "unknown location".to_owned(),
    };
    let error = match module.cast().is_some_and(is_initialising) {
        true => error!(
            IMPORT_ERROR,
            "cannot import name '{name}' from partially initialized module '{module_name}' (most likely due to a \
             circular import) ({place})"
        ),
        false => error!(IMPORT_ERROR, "cannot import name '{name}' from '{module_name}' ({place})"),
    };
    error.value().set_member(import_error::NAME, module_name);
    error.value().set_member(import_error::PATH, file);
    error.value().set_member(import_error::NAME_FROM, name);
    Err(error)
}

/// `from module import *`.
pub(super) fn everything_from(module: &Value, namespace: &Value) -> PyResult<()> {
    let listed = module.try_get_attr(name!("__all__"))?;
    for name in listed.clone().map_or_else(|| module.get_attr(name!("__dict__")), Ok)?.to_buffer()? {
        let Some(name) = name.cast::<StrData>() else {
            raise!(TYPE_ERROR, "Item in __all__ must be str, not {}", name.type_name())
        };
        if listed.is_some() || !name.as_bytes().starts_with(b"_") {
            namespace.set_item(name.as_value(), module.get_attr(name)?)?;
        }
    }
    Ok(())
}
