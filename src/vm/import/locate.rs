//! Finding a module and running its body, natively.

use std::io::ErrorKind;
use std::path::PathBuf;

use super::{builtins, cache, hooks, is_absent, module, sys_attribute};
use crate::prelude::*;
use crate::types::exception::import_error;
use crate::types::module::Module;
use crate::types::str::StrData;
use crate::vm::housekeeping::with_descriptor;
use crate::vm::library::{Embedded, FOLDER, library};
use crate::vm::{Frame, source};

/// Where a module's body comes from.
pub enum Origin {
    Embedded(Embedded),
    File(PathBuf),
    Package(PathBuf),
    /// Folders with no `__init__.py`.
    Namespace(Vec<PathBuf>),
    /// The search has come to a file in place of a folder. Only the machinery can look into that.
    Archive,
}

fn is_in_library(folder: &Str) -> bool {
    folder.as_bytes().starts_with(FOLDER.as_bytes())
}

/// Installed packages come after the library, so they are left out if that `has_it`.
fn search(folders: &Value, name: &str, has_it: bool) -> PyResult<Option<Origin>> {
    let mut portions = Vec::new();
    let is_left_out = |folder: &Str| is_in_library(folder) || has_it && folder.as_bytes().ends_with(b"/site-packages");
    for folder in folders.to_buffer()?.iter().filter_map(Value::cast::<StrData>).filter(|folder| !is_left_out(folder)) {
        let base = std::path::absolute(PathBuf::from(folder.to_os()?).join(name)).unwrap_or_default();
        if base.join("__init__.py").is_file() {
            return Ok(Some(Origin::Package(base)));
        }
        let file = base.with_added_extension("py");
        match file.metadata() {
            Ok(facts) if facts.is_file() => return Ok(Some(Origin::File(file))),
            Err(error) if error.kind() == ErrorKind::NotADirectory && !has_it => return Ok(Some(Origin::Archive)),
            _ => portions.extend(base.is_dir().then_some(base)),
        }
    }
    Ok((!portions.is_empty()).then_some(Origin::Namespace(portions)))
}

pub fn not_found(name: &str, detail: &str) -> Error {
    let error = error!(MODULE_NOT_FOUND_ERROR, "No module named '{name}'{detail}");
    error.value().set_member(import_error::NAME, name);
    error
}

/// Whether the error says that this very module was not found.
pub fn is_missing(error: &Error, name: &str) -> bool {
    error.is(&exc::MODULE_NOT_FOUND_ERROR)
        && error.value().member(import_error::NAME).cast().is_some_and(|missing: &Str| missing == name)
}

/// The error for a module that is nowhere, which says so if CPython has it.
pub fn nowhere(name: &str) -> Error {
    not_found(name, if is_absent(name) { ": puffadder does not have this part of the standard library" } else { "" })
}

/// The same, for one that has been looked for in its package's folders or in `sys.path`, where it may be a C extension.
pub fn explain_missing(name: &str, package: Option<&Value>, error: Error) -> Error {
    let stem = format!("{}.", name.rsplit('.').next().unwrap_or_default());
    let holds_extension = |folder: &Str| {
        let files = std::fs::read_dir(PathBuf::from(folder.to_os().ok()?).join(".")).ok()?;
        let mut names = files.filter_map(|file| file.ok()?.file_name().into_string().ok());
        names.find(|file| file.starts_with(&stem) && file.ends_with(".so"))
    };
    let extension = || {
        let folders =
            package.map_or_else(|| sys_attribute(name!("path")), |package| package.get_attr(name!("__path__")));
        folders.ok()?.to_buffer().ok()?.iter().filter_map(Value::cast).find_map(holds_extension)
    };
    match () {
        () if !is_missing(&error, name) => error,
        () if is_absent(name) => nowhere(name),
        () => extension().map_or(error, |file| {
            let error = not_found(name, &format!(": {file} is a C extension, which puffadder cannot load"));
            error.value().set_member(import_error::PATH, file);
            error
        }),
    }
}

/// A package that cannot do without a C extension explains at length how to mend it. One line is more use.
pub fn explain_failure(name: &str, error: Error) -> Error {
    const LONGEST_CHAIN: usize = 20;
    let chain = std::iter::successors(Some(error.0.clone()), |link| link.cause.get().or(link.context.get()));
    let mut imports = chain.take(LONGEST_CHAIN).take_while(|link| link.as_value().is_a(&exc::IMPORT_ERROR));
    let extension = imports.find_map(|link| {
        link.as_value()
            .member(import_error::PATH)
            .downcast::<StrData>()
            .ok()
            .filter(|file| file.as_bytes().ends_with(b".so"))
    });
    let Some(file) = extension.filter(|_| !is_missing(&error, name)) else { return error };
    let error = error!(IMPORT_ERROR, "{name} needs a C extension, {file}, which puffadder cannot load");
    error.value().set_member(import_error::NAME, name);
    error.value().set_member(import_error::PATH, file);
    error
}

/// Whether the code that is importing is the library's own.
fn is_for_library() -> bool {
    let is_between = |file: &str| {
        hooks::is_machinery(file) || file.strip_prefix(FOLDER).is_some_and(|file| file.starts_with("/importlib/"))
    };
    Frame::with_current(|frame| {
        let frames = std::iter::successors(frame, |frame| frame.caller());
        let mut files = frames.map(|frame| &frame.routine().compiled().source.file_name);
        files.find(|file| !is_between(file)).is_some_and(|file| file.starts_with(FOLDER))
    })
}

/// Find a module in its package's `folders`, or with none at the top. As in CPython, a user's file may stand in for a
/// library module, but not for those that the interpreter is made of.
pub fn find(name: &str, folders: Option<&Value>) -> PyResult<Option<Origin>> {
    const CORE: [&str; 13] = [
        "abc",
        "builtins",
        "codecs",
        "encodings",
        "gc",
        "genericpath",
        "io",
        "itertools",
        "os",
        "posix",
        "stat",
        "sys",
        "time",
    ];
    let embedded = library().find(name).map(Origin::Embedded);
    Ok(match folders {
        None if embedded.is_some() && (name.starts_with('_') || CORE.contains(&name) || is_for_library()) => embedded,
        None => match search(&sys_attribute(name!("path"))?, name, embedded.is_some())? {
            Some(Origin::Namespace(_)) if embedded.is_some() => embedded,
            found => found.or(embedded),
        },
        Some(folders) => {
            let is_ours = folders.to_buffer()?.iter().filter_map(Value::cast).any(is_in_library);
            search(folders, name.rsplit('.').next().unwrap_or_default(), false)?.or(embedded.filter(|_| is_ours))
        }
    })
}

/// Find a module, importing its package first.
pub fn locate(name: &str) -> PyResult<Origin> {
    let folders_of = |(parent, _)| {
        let folders = module(parent)?.try_get_attr(name!("__path__"))?;
        folders.ok_or_else(|| not_found(name, &format!("; '{parent}' is not a package")))
    };
    find(name, name.rsplit_once('.').map(folders_of).transpose()?.as_ref())?.ok_or_else(|| nowhere(name))
}

pub fn path_text(path: &std::path::Path) -> PyResult {
    Str::from_os(path.as_os_str()).map(Value::from)
}

impl Origin {
    pub fn is_package(&self) -> bool {
        match self {
            Origin::Embedded(Embedded::Python(python)) => python.is_package,
            Origin::Embedded(_) | Origin::File(_) | Origin::Archive => false,
            Origin::Package(_) | Origin::Namespace(_) => true,
        }
    }

    /// Run the body of the module `name` in `module`.
    pub fn run(self, name: &str, module: &Module) -> PyResult<()> {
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
                python.is_package.then(|| set_path(&[python.place().into()])).transpose()?;
                dict.define("__file__", python.file_name())?;
                return python.run(&dict);
            }
            Origin::Namespace(folders) => return set_path(&folders),
            Origin::Package(folder) => set_path(std::slice::from_ref(&folder)).map(|()| folder.join("__init__.py"))?,
            Origin::File(file) => file,
            Origin::Archive => {
                let runner = self::module("runpy")?;
                return runner.call_method(name!("_run_module_as_main"), &[name.into()]).map(drop);
            }
        };
        let file_name = path_text(&file)?;
        dict.define("__file__", &file_name)?;
        dict.define("__builtins__", builtins())?;
        let bytes = with_descriptor(|| std::fs::read(&file)).map_err(|error| Error::os(error, &[&file_name]))?;
        let source = source::decode(bytes, &file.to_string_lossy())?;
        hooks::wake_for_source(&source.text)?;
        source::run_compiled(&cache::compile_file(&source)?, &dict).map(drop)
    }
}
