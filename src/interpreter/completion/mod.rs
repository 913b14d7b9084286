//! Completes names by looking in namespaces. None of the user's code runs: no property, no `__getattr__`, no
//! `__dir__`, and no module but our own.

mod brackets;

use std::path::PathBuf;

use super::Interpreter;
use crate::object::TypeData;
use crate::prelude::*;
use crate::stdlib;
use crate::syntax::{Token, scan_leniently};
use crate::types::class::shape::{self, Storage};
use crate::types::descriptor::MEMBER;
use crate::types::module::Module;
use crate::types::str::{STR, StrData, intern};
use crate::vm::import;

const KEYWORDS: &str = "and as assert async await break case class continue def del elif else except finally for from global \
                        if import in is lambda match nonlocal not or pass raise return try while with yield";

/// The ways to finish the name at the end of some source.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    /// How many bytes of the name are there already.
    pub typed: usize,
    /// The whole names, sorted. A parameter has its `=`, and a key its `]`.
    pub names: Vec<String>,
}

fn keys(dict: &Dict) -> Vec<String> {
    dict.iter().filter_map(|(key, _)| Some(key.cast::<StrData>()?.to_string())).collect()
}

fn own_attributes(object: &Value) -> Vec<String> {
    match shape::storage(object) {
        Some(Storage::Shaped(shape)) => shape::names(object.ty(), shape).iter().map(Str::to_string).collect(),
        Some(Storage::Dict(dict)) => keys(&dict),
        None => Vec::new(),
    }
}

fn class_attributes(class: &Type) -> Vec<String> {
    let ancestors = class.mro();
    let dicts = ancestors.items().iter().filter_map(|ancestor| ancestor.cast::<TypeData>()?.own_attributes().ok());
    dicts.flat_map(|dict| keys(&dict)).collect()
}

fn attributes(object: &Value) -> Vec<String> {
    match object.cast::<TypeData>() {
        Some(class) => class_attributes(class),
        None => [class_attributes(object.ty()), own_attributes(object)].concat(),
    }
}

fn stored_attribute(object: &Value, name: &Str) -> Option<Value> {
    if let Some(class) = object.cast::<TypeData>() {
        return class.lookup(name);
    }
    match object.ty().lookup(name) {
        Some(slot) if slot.is_a(&MEMBER) => slot.bind(Some(object), object.ty()).ok(),
        Some(property) if property.is_data_descriptor() => None,
        inherited => shape::get(object, name).ok()?.or(inherited),
    }
}

/// The value of a name such as `a.b.c`, if it can be had without running anything.
pub(super) fn resolve(main: &Module, dotted: &str) -> Option<Value> {
    let mut names = dotted.split('.').map(|name| intern(name.as_bytes()));
    let first = names.next()?;
    let root = main.dict().get_name(&first).or_else(|| import::builtins().get_name(&first))?;
    names.try_fold(root, |object, name| stored_attribute(&object, &name))
}

/// The modules in a package, which is "" for those at the top.
fn modules_in(package: &str) -> Vec<String> {
    let path = import::sys()
        .get_name(name!("path"))
        .and_then(|path| path.exact::<crate::types::list::ListData>()?.as_value().to_buffer().ok());
    let folders =
        path.into_iter().flatten().filter_map(|folder| folder.cast::<StrData>()?.to_os().ok().map(PathBuf::from));
    let folders =
        folders.filter_map(|folder| PathBuf::from(".").join(folder).join(package.replace('.', "/")).read_dir().ok());
    let files = folders.flatten().flatten().map(|entry| entry.path());
    let files =
        files.filter(|file| file.extension().is_some_and(|it| it == "py") || file.join("__init__.py").is_file());
    // `os` makes its submodule itself.
    let library = stdlib::LIBRARY.names().chain(["os.path"]).filter_map(|name| {
        let (parent, child) = name.rsplit_once('.').unwrap_or(("", name));
        (parent == package).then(|| child.to_owned())
    });
    files.filter_map(|file| Some(file.file_stem()?.to_str()?.to_owned())).chain(library).collect()
}

fn exports(module: &str) -> Vec<String> {
    let loaded = import::modules().get_name(&intern(module.as_bytes())).or_else(|| import::library_module(module));
    [loaded.as_ref().map(own_attributes).unwrap_or_default(), modules_in(module)].concat()
}

/// Every name that may follow `context` and then `owner`, which is empty or ends with a dot.
fn candidates(main: &Module, context: &str, owner: &str, typed: &str) -> Vec<String> {
    let statement = context.rsplit(['\n', ';']).next().unwrap_or_default();
    match (&Vec::from_iter(statement.split_whitespace())[..], owner.strip_suffix('.')) {
        (["import", ..] | ["from"], package) => modules_in(package.unwrap_or_default()),
        (["from", _], _) => vec!["import".to_owned()],
        (["from", module, "import", ..], _) => exports(module),
        (_, Some("")) if context.ends_with(['"', '\'']) => class_attributes(&STR),
        (_, Some(owner)) => resolve(main, owner).as_ref().map(attributes).unwrap_or_default(),
        (_, None) if typed.is_empty() => brackets::keywords(main, context),
        (_, None) => {
            let words = KEYWORDS.split(' ').map(Into::into).collect();
            [brackets::keywords(main, context), keys(&main.dict()), keys(import::builtins()), words].concat()
        }
    }
}

fn is_in_name(character: char) -> bool {
    unicode_ident::is_xid_continue(character)
}

/// What comes before the dotted name that ends some source, and that name.
fn split_name(source: &str) -> (&str, &str) {
    source.split_at(source.trim_end_matches(|character| is_in_name(character) || character == '.').len())
}

fn ends_in_text(source: &str) -> bool {
    let last = scan_leniently(source).pop().filter(|last| last.span.range().end == source.len());
    last.is_some_and(|last| last.token.is_string() || last.token == Token::Comment)
}

impl Interpreter {
    /// Complete the keyword, variable, attribute, module, parameter or dict's key that ends `source`.
    pub fn complete(&mut self, source: &str) -> Completions {
        if let Ok(Some(keys)) = self.attempt(|main| Ok(brackets::keys(main, source))) {
            return keys;
        }
        let (context, dotted) = split_name(source);
        let (owner, typed) = dotted.split_at(dotted.trim_end_matches(is_in_name).len());
        if ends_in_text(source) {
            return Completions::default();
        }
        let mut names = self.attempt(|main| Ok(candidates(main, context, owner, typed))).unwrap_or_default();
        // Private names wait for their underscore, and special ones for both.
        let underscores = |name: &str| name.bytes().take(2).take_while(|&byte| byte == b'_').count();
        names.retain(|name| {
            let is_name = name.strip_suffix('=').unwrap_or(name).chars().all(is_in_name);
            name.starts_with(typed) && underscores(name) == underscores(typed) && is_name
        });
        names.sort_unstable();
        names.dedup();
        Completions { typed: typed.len(), names }
    }
}
