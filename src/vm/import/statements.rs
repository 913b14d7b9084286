//! What the forms of the `import` statement do, beyond loading one module.

use std::borrow::Cow;

use super::locate::is_missing;
use super::{is_embedded, is_initialising, module, modules};
use crate::compile::CodeKind;
use crate::prelude::*;
use crate::types::exception::import_error;
use crate::types::module::{Module, ModuleData};
use crate::types::str::StrData;
use crate::vm::Frame;
use crate::vm::library::FOLDER;

/// The full name of a relative import, from the importer's globals.
fn absolute_name(name: &str, globals: &Value, level: usize) -> PyResult<String> {
    let Some(globals) = globals.cast::<crate::types::dict::DictData>() else {
        raise!(TYPE_ERROR, "globals must be a dict")
    };
    let text = |name| -> Option<Str> { globals.get_name(name)?.downcast().ok() };
    let mut package = text(name!("__package__"));
    if package.is_none() {
        match globals.get_name(name!("__spec__")).filter(|spec| !spec.is_none()) {
            Some(spec) => package = Some(spec.get_attr(name!("parent"))?.str()?),
            None => crate::vm::warn(
                &exc::IMPORT_WARNING,
                "can't resolve package from __spec__ or __package__, falling back on __name__ and __path__",
            )?,
        }
    }
    let package = package.or_else(|| {
        let own = text(name!("__name__"))?;
        if globals.find_name(name!("__path__")).is_some() {
            Some(own)
        } else {
            Some(own.to_str().ok()?.rsplit_once('.')?.0.into())
        }
    });
    let Some(package) = package.filter(|package| !package.as_bytes().is_empty()) else {
        raise!(IMPORT_ERROR, "attempted relative import with no known parent package")
    };
    let Some(base) = package.to_str()?.rsplitn(level, '.').nth(level - 1) else {
        raise!(IMPORT_ERROR, "attempted relative import beyond top-level package")
    };
    Ok(if name.is_empty() { base.to_owned() } else { [base, ".", name].concat() })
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
            module(&full_name).err().filter(|error| !is_missing(error, &full_name)).map_or(Ok(()), Err)?;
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
        Ok(0) => Cow::Borrowed(name),
        Ok(level) => absolute_name(name, globals, level)?.into(),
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

/// What `import name` gives in place of its error. A package that supports TLS imports `ssl` whether or not its user
/// wants that, so it fails only at the first use. One that is ready for the error has a better way round, and gets it.
#[cold]
pub(in crate::vm) fn stand_in(frame: &Frame, name: &Str, error: Error) -> PyResult {
    let (code, package) = (frame.routine().compiled(), frame.routine().globals.get_name(name!("__package__")));
    let is_in_package = package.as_ref().and_then(Value::cast).is_some_and(|it: &Str| !it.as_bytes().is_empty());
    let is_unready = || code.kind == CodeKind::Module && code.handler_for(frame.op_index()).is_none();
    let is_wanted = name == "ssl" && is_missing(&error, "ssl") && is_in_package && is_unready();
    if is_wanted && !code.source.file_name.starts_with(FOLDER) { module("_ssl_stand_in") } else { Err(error) }
}

/// The value for `from module import name`.
pub(in crate::vm) fn name_from(module: &Value, name: &Str) -> PyResult {
    if let Some(value) = module.try_get_attr(name)? {
        return Ok(value);
    }
    let text = |name| module.cast().and_then(|module: &Module| module.text(name));
    let module_name = text(name!("__name__")).unwrap_or_else(|| "<unknown module name>".into());
    let file = text(name!("__file__"));
    if let Some(submodule) = modules().get(&format!("{module_name}.{name}").into())? {
        return Ok(submodule);
    }
    let is_own = |file: &Str| file.as_bytes().starts_with(FOLDER.as_bytes());
    let place = match &file {
        Some(file) if !is_own(file) => file.to_string(),
        _ if is_embedded(&module_name.to_string()) => "puffadder's version of it does not have that".to_owned(),
        _ => "unknown location".to_owned(),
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
pub(in crate::vm) fn everything_from(module: &Value, namespace: &Value) -> PyResult<()> {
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
