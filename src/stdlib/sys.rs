//! The module `sys`.

mod debugging;
pub mod monitoring;
mod runtime;

use crate::prelude::*;
use crate::types::exception::{Exception, being_handled};
use crate::types::module::NativeModule;
use crate::types::namespace::namespace;
use crate::types::str::is_hash_randomised;
use crate::types::tuple::{struct_sequence, structure};
use crate::types::{int, set};
use crate::vm::traceback::{Style, report};
use crate::vm::{self, Frame, import};

pub static MODULE: NativeModule = NativeModule {
    name: "sys",
    doc: "The interpreter's own state: arguments, streams, modules and limits.",
    functions: &[FUNCTIONS, int::SYS_FUNCTIONS, super::coroutines::SYS_FUNCTIONS],
    types: &[],
    attributes: Some(add_essentials),
};

/// What the interpreter itself looks for. The rest waits for `complete`.
fn add_essentials(sys: &Dict) -> PyResult<()> {
    sys.define("modules", import::modules())?;
    for (hook, original) in [(name!("displayhook"), "__displayhook__"), (name!("excepthook"), "__excepthook__")] {
        sys.define(original, sys.get_name(hook))?;
    }
    Ok(())
}

struct_sequence! {
    /// A version, in its parts.
    static VERSION_INFO = "sys.version_info", SEALED, "major minor micro releaselevel serial", [];
    /// The options that the interpreter runs under, by CPython's names for them.
    static FLAGS = "sys.flags", SEALED,
        "debug inspect interactive optimize dont_write_bytecode no_user_site no_site ignore_environment verbose \
        bytes_warning quiet hash_randomization isolated dev_mode utf8_mode warn_default_encoding safe_path \
        int_max_str_digits",
        ["gil", "thread_inherit_context", "context_aware_warnings"];
}

fn version([major, minor, micro]: [u32; 3]) -> PyResult {
    structure::make(&VERSION_INFO, &[major.into(), minor.into(), micro.into(), "final".into(), 0.into()])
}

fn flags() -> PyResult {
    let flags = vm::flags();
    let number = |is_set: bool| Value::from(i32::from(is_set));
    let count = |times: u8| Value::from(u32::from(times));
    let fields = [
        number(false),
        number(flags.is_interactive),
        number(flags.is_interactive),
        count(flags.optimisation),
        number(flags.writes_no_bytecode),
        number(flags.skips_user_site),
        number(flags.skips_site),
        number(flags.ignores_environment),
        count(flags.verbosity),
        count(flags.bytes_warning),
        number(flags.is_quiet),
        number(is_hash_randomised()),
        number(flags.is_isolated),
        flags.is_dev_mode.into(),
        number(flags.is_utf8_mode),
        number(flags.warns_of_default_encoding()),
        flags.has_safe_path.into(),
        flags.max_str_digits.into(),
        Value::NONE,
        number(false),
        number(false),
    ];
    structure::make(&FLAGS, &fields)
}

fn x_options() -> PyResult<Dict> {
    let options = Dict::new();
    for option in &vm::flags().x_options {
        let (name, value) = option.split_once('=').map_or((&**option, Value::TRUE), |(name, text)| (name, text.into()));
        options.define(name, value)?;
    }
    Ok(options)
}

fn implementation() -> PyResult {
    let own = [env!("CARGO_PKG_VERSION_MAJOR"), env!("CARGO_PKG_VERSION_MINOR"), env!("CARGO_PKG_VERSION_PATCH")];
    let own @ [major, minor, micro] = own.map(|part| part.parse().unwrap_or(0));
    namespace(&[
        ("name", "puffadder".into()),
        ("cache_tag", "puffadder-314".into()),
        ("version", version(own)?),
        ("hexversion", (major << 24 | minor << 16 | micro << 8 | 0xF0).into()),
        ("supports_isolated_interpreters", false.into()),
    ])
}

/// Add the facts about the interpreter, which only a script that imports `sys` can want.
pub fn complete(sys: &Dict) -> PyResult<()> {
    int::add_to_sys(sys)?;
    let executable = std::env::current_exe().unwrap_or_default();
    // As if it had been installed in that folder's `bin`.
    let prefix = Str::from_os(executable.ancestors().nth(2).unwrap_or(&executable).as_os_str())?;
    ["base_prefix", "base_exec_prefix"].into_iter().try_for_each(|name| sys.define(name, &prefix))?;
    let prefix = vm::import::site::environment().map_or(Ok(prefix), |folder| Str::from_os(folder.as_os_str()))?;
    ["prefix", "exec_prefix"].into_iter().try_for_each(|name| sys.define(name, &prefix))?;
    let facts = [
        ("version", concat!("3.14.0 (puffadder ", env!("CARGO_PKG_VERSION"), ") [Rust]").into()),
        ("version_info", version([3, 14, 0])?),
        ("hexversion", 0x030E_00F0.into()),
        ("implementation", implementation()?),
        ("platform", if cfg!(target_os = "macos") { "darwin" } else { std::env::consts::OS }.into()),
        ("byteorder", if cfg!(target_endian = "little") { "little" } else { "big" }.into()),
        ("executable", Str::from_os(executable.as_os_str())?.into()),
        ("maxsize", isize::MAX.into()),
        ("maxunicode", u32::from(char::MAX).into()),
        ("flags", flags()?),
        ("builtin_module_names", Tuple::collect(super::NATIVE.iter().map(|module| module.name.into()))?.into()),
        ("dont_write_bytecode", vm::flags().writes_no_bytecode.into()),
        ("pycache_prefix", vm::flags().cache_prefix().map(|folder| Str::from_os(&folder)).transpose()?.into()),
        ("warnoptions", vm::flags().warning_options.clone().into_value()?),
        ("_xoptions", x_options()?.into()),
        ("platlibdir", "lib".into()),
        ("abiflags", "".into()),
        ("_framework", "".into()),
    ];
    facts.into_iter().try_for_each(|(name, value)| sys.define(name, value))?;
    runtime::add_to(sys)
}

fn at_depth<T>(depth: isize, look: impl FnOnce(&Frame) -> T) -> Option<T> {
    Frame::with_current(|frame| {
        std::iter::successors(frame, |frame| frame.caller()).nth(depth.max(0) as usize).map(look)
    })
}

functions! { static FUNCTIONS;
    /// End the program, with a status or a message.
    fn exit(status?: &Value, /) {
        let single = status.filter(|status| !status.is_none()).map(std::slice::from_ref).unwrap_or_default();
        Err(Error::with_args(
            &exc::SYSTEM_EXIT,
            status.and_then(Value::cast).map_or(single, |args: &Tuple| args.items()),
        ))
    }
    /// The exception being handled, or `None`.
    fn exception() -> Option<Exception> { Ok(being_handled()) }
    /// The class, the value and the traceback of the exception being handled.
    fn exc_info() -> Value {
        Ok(being_handled()
            .map_or(((), (), ()).into(), |handled| (handled.ty(), &handled, handled.traceback.get()).into()))
    }
    /// Print a value as the prompt does, and keep it in `_`.
    fn displayhook(value: &Value, /) {
        if value.is_none() {
            return Ok(());
        }
        import::builtins().define("_", ())?;
        super::io::print_line(&value.repr()?)?;
        import::builtins().define("_", value)
    }
    /// Print an exception and its traceback to `sys.stderr`.
    fn excepthook(_class: &Value, exception: &Exception, _traceback: &Value, /) {
        vm::write_to_stderr(&report(exception, Style::Plain));
        Ok(())
    }
    /// How deeply calls may nest.
    fn getrecursionlimit() -> usize { Ok(vm::recursion_limit()) }
    /// Set how deeply calls may nest.
    fn setrecursionlimit(limit: isize, /) {
        if limit < 1 {
            raise!(VALUE_ERROR, "recursion limit must be greater or equal than 1");
        }
        vm::set_recursion_limit(
            i32::try_from(limit).map_err(|_| error!(OVERFLOW_ERROR, "Python int too large to convert to C int"))?
                as usize,
        )
    }
    /// How many references there are to the object, the argument's included. A value held in the word has no count.
    fn getrefcount(object: &Value, /) -> u64 {
        Ok(object.header().map_or(u64::from(u32::MAX), |header| header.references().min(u32::MAX.into())))
    }
    /// The bytes that the object takes, without the objects that it refers to.
    fn getsizeof(object: &Value, default?: Value) -> Value {
        let size = object.call_special(name!("__sizeof__"), &[]).and_then(|size| size.unwrap_or_default().to_isize());
        match (size, default) {
            (Err(error), Some(default)) => error.unless(&exc::TYPE_ERROR).map(|()| default),
            (size, _) => size.map(Value::from),
        }
    }
    /// The one shared string with this text.
    fn intern(string: &Str, /) -> Str {
        if !string.is_exact() {
            raise!(TYPE_ERROR, "can't intern subclass of string");
        }
        string.interned()
    }
    /// The frame that lies `depth` calls above the caller's.
    fn _getframe(depth: isize = 0, /) -> Value {
        let frame = at_depth(depth, |frame| frame.object().into());
        frame.ok_or_else(|| error!(VALUE_ERROR, "call stack is not deep enough"))
    }
    /// The name of the module that the frame `depth` calls above the caller's runs in.
    fn _getframemodulename(depth: isize = 0) -> Option<Value> {
        Ok(at_depth(depth, |frame| frame.routine().globals.get_name(name!("__name__"))).flatten())
    }
    /// Make the attributes that are too costly for every start.
    fn __getattr__(name: &Str, /) -> Value {
        if name == "monitoring" {
            return import::module("_monitoring");
        }
        if name != "stdlib_module_names" {
            let error = error!(ATTRIBUTE_ERROR, "module 'sys' has no attribute '{name}'");
            return Err(error.about_attribute(&import::module("sys")?, name));
        }
        let names = List::collect(import::standard_names().filter(|name| !name.contains('.')).map(Value::from))?;
        import::sys().get_or_insert(name.as_value(), &set::FROZENSET.as_value().call(&[names.into()])?)
    }
    /// Take from a class the descriptors that refer to it, so that `dataclasses` can make another from its namespace.
    fn _clear_type_descriptors(class: &Type, /) {
        if !class.is_heap() {
            raise!(TYPE_ERROR, "argument is immutable");
        }
        [name!("__dict__"), name!("__weakref__")].into_iter().try_for_each(|name| class.define(name, None).map(drop))
    }
    /// Tell the audit hooks of an event. There can be none.
    fn audit(_event: &Str, /, *_args) { Ok(()) }
    /// Always "surrogateescape".
    fn getfilesystemencodeerrors() -> &str { Ok("surrogateescape") }
    /// Always "utf-8".
    fn getdefaultencoding() -> &str { Ok("utf-8") }
    /// Always "utf-8".
    fn getfilesystemencoding() -> &str { Ok("utf-8") }
}
