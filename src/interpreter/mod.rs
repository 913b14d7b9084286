//! The public face of the runtime: make an interpreter, run source in it, and see what came of it.

mod completion;
mod folding;
mod inspection;
mod interactive;
mod profile;
mod stages;
mod tools;

use std::cell::Cell;
use std::ffi::OsString;
use std::fmt;
use std::num::NonZero;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use crate::stdlib::LIBRARY_LICENSE;
pub use completion::Completions;
pub use profile::Profile;
pub use stages::Stage;
pub use tools::Timing;

use crate::compile::{Mode, Source};
use crate::object::{
    FINALIZERS_MAY_EXIST, census, collect_cycles, finalize_everything, poll, reset_interpreter_state, run_finalizers,
};
use crate::prelude::*;
use crate::stdlib::{self, io};
use crate::types::class::shape;
use crate::types::module::Module;
use crate::vm::housekeeping::COLLECTION;
use crate::vm::traceback::{Style, report};
use crate::vm::{self, Thread, import, source, threads};

/// Where `sys` keeps the exception that was last not caught.
const LAST_EXCEPTION: [&str; 4] = ["last_type", "last_value", "last_traceback", "last_exc"];

static RUNTIME: Mutex<()> = Mutex::new(());

thread_local! {
    static HOLDS_RUNTIME: Cell<bool> = const { Cell::new(false) };
}

/// How an [`Interpreter`] starts.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// `sys.argv`.
    pub arguments: Vec<OsString>,
    /// `sys.path`: the folders that `import` searches.
    pub search_path: Vec<PathBuf>,
    /// A folder of our own in which to keep the bytecode of imported modules. By default none is kept.
    pub cache_folder: Option<PathBuf>,
    /// CPython's options.
    pub flags: vm::Flags,
    /// The ints that are never allocated. By default, all that fit the value word; CPython's are `-5..=256`.
    pub int_pool: Option<RangeInclusive<i64>>,
    /// The most threads that one operation on huge ints may use. By default, one for each core, up to 16.
    pub int_threads: Option<NonZero<usize>>,
    /// The seed of the hashes of strings, as `PYTHONHASHSEED` gives it; by default, a random one. The process's first
    /// interpreter decides for all.
    pub hash_seed: Option<u32>,
    /// Keep standard output for [`Interpreter::take_output`], and do not print it.
    pub captures_output: bool,
    /// Hold back nothing that is written to standard output or standard error, as `-u` does.
    pub is_unbuffered: bool,
    /// Colour the text of [`Failure::Exception`] for a terminal.
    pub colours_tracebacks: bool,
    /// When bytecode is compiled to machine code.
    pub compilation: vm::Compilation,
    /// Run the cycle collector far more often than it is needed, to test it.
    pub stresses_collector: bool,
}

/// Why code did not run to its end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// An exception was not caught. This is its traceback; it is empty if `sys.excepthook` took it.
    Exception(String),
    /// The same, for a `KeyboardInterrupt`.
    Interrupted(String),
    /// The code ran, but what it printed could not be written, as on a full disk. This says why.
    LostOutput(String),
    /// `SystemExit` was raised, for this exit status.
    Exit(i32),
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Failure::Exception(text) | Failure::Interrupted(text) | Failure::LostOutput(text) => {
                out.write_str(text.trim_end())
            }
            Failure::Exit(status) => write!(out, "exited with status {status}"),
        }
    }
}

impl std::error::Error for Failure {}

/// A Python interpreter with its own `__main__` and its own imported modules.
///
/// A process runs one at a time: [`Interpreter::new`] waits until any on another thread is dropped.
pub struct Interpreter {
    pub(crate) main: Module,
    style: Style,
    /// A failure to flush, kept until there is no other failure to report.
    lost_output: Option<Failure>,
    /// It comes last, so that the values above are dropped while it is held.
    _lock: Lock,
}

/// The hold on the runtime. Letting go of it leaves the runtime as a new process has it.
struct Lock(#[expect(dead_code, reason = "it is held, not read")] MutexGuard<'static, ()>);

impl Drop for Lock {
    #[allow(unsafe_code)]
    fn drop(&mut self) {
        // The state goes twice. Finalizers that the collector runs may make more of it, which must not be inherited.
        // SAFETY: the interpreter has ended, and the lock keeps other threads out.
        unsafe { reset_interpreter_state() };
        Thread::run_new(collect_cycles);
        // SAFETY: as above.
        unsafe { reset_interpreter_state() };
        // Nor is a Ctrl-C that came too late.
        let _ = check_interrupt();
        HOLDS_RUNTIME.set(false);
    }
}

/// Make a module whose attributes are in `dict`, which the VM knows.
fn start_module(native: &crate::types::module::NativeModule, dict: &Dict) -> PyResult<Module> {
    let module = Module::new(&native.name.into())?;
    dict.merge(module.dict().as_value())?;
    shape::set_dict(module.as_value(), dict.clone());
    native.fill(&module)?;
    import::modules().define(native.name, &module).map(|()| module)
}

fn texts(items: &[impl AsRef<std::ffi::OsStr>]) -> PyResult {
    items.iter().map(|item| Str::from_os(item.as_ref())).collect::<PyResult<Vec<_>>>()?.into_value()
}

impl Interpreter {
    /// Start an interpreter. It fails if this thread has one already, or if the pool's bounds leave out zero.
    pub fn new(settings: Settings) -> Result<Interpreter, Failure> {
        let pool = settings.int_pool.clone().unwrap_or(i64::MIN..=i64::MAX);
        if !pool.contains(&0) {
            return Err(Failure::Exception("ValueError: the int pool must hold 0\n".to_owned()));
        }
        if HOLDS_RUNTIME.replace(true) {
            return Err(Failure::Exception("RuntimeError: this thread has an interpreter already\n".to_owned()));
        }
        let lock = Lock(RUNTIME.lock().unwrap_or_else(PoisonError::into_inner));
        crate::types::str::seed_hashes(settings.hash_seed);
        vm::library::install(&stdlib::LIBRARY);
        Value::set_pool(*pool.start().max(&Value::SMALL_MIN)..=*pool.end().min(&Value::SMALL_MAX));
        let main = Thread::run_new(|| {
            Interpreter::start(&settings).map_err(|error| Failure::Exception(format!("{error:?}\n")))
        })?;
        Ok(Interpreter {
            main,
            style: if settings.colours_tracebacks { Style::Coloured } else { Style::Plain },
            lost_output: None,
            _lock: lock,
        })
    }

    fn start(settings: &Settings) -> PyResult<Module> {
        settings.flags.install();
        import::cache::FOLDER.replace(settings.cache_folder.clone());
        crate::types::int::limit_str_digits(settings.flags.max_str_digits as isize)?;
        crate::bigint::limit_threads(settings.int_threads);
        COLLECTION.is_stressed.set(settings.stresses_collector);
        settings.stresses_collector.then(poll::request);
        vm::COMPILATION.set(settings.compilation);
        let builtins = start_module(&stdlib::builtins::MODULE, import::builtins())?;
        start_module(&stdlib::sys::MODULE, import::sys())?;
        import::sys()
            .define("argv", if settings.arguments.is_empty() { texts(&[""]) } else { texts(&settings.arguments) }?)?;
        import::sys().define("path", texts(&settings.search_path)?)?;
        if !settings.flags.warning_options.is_empty() {
            import::sys().define("warnoptions", texts(&settings.flags.warning_options)?)?;
        }
        io::open_standard_streams(import::sys(), settings.captures_output, settings.is_unbuffered)?;
        let main = Module::new(name!("__main__"))?;
        main.dict().define("__builtins__", builtins)?;
        import::modules().define("__main__", &main).map(|()| main)
    }

    /// Do something in the runtime, and then flush what it printed.
    pub(crate) fn attempt<T>(&mut self, work: impl FnOnce(&Module) -> PyResult<T>) -> Result<T, Failure> {
        Thread::run_new(|| {
            let outcome = work(&self.main);
            self.conclude(outcome)
        })
    }

    fn conclude<T>(&mut self, outcome: PyResult<T>) -> Result<T, Failure> {
        run_finalizers();
        if let Err(error) = io::flush_standard_streams() {
            let text = format!("Exception ignored while flushing sys.stdout:\n{}", report(&error.0, self.style));
            self.lost_output = Some(Failure::LostOutput(text));
        }
        let result = outcome.map_err(|error| self.failure(error))?;
        self.lost_output.take().map_or(Ok(result), Err)
    }

    fn failure(&self, error: Error) -> Failure {
        if error.is(&exc::SYSTEM_EXIT) {
            let code = error.value().get_attr(name!("code")).unwrap_or_default();
            return Failure::Exit(match Int::of(&code) {
                Some(status) => status.to_i64().map_or(-1, |status| status as i32),
                None if code.is_none() => 0,
                None => {
                    code.str().inspect(|message| vm::write_to_stderr(&format!("{message}\n"))).ok();
                    1
                }
            });
        }
        let hook = |name| import::sys().get_name(name).unwrap_or_default();
        let details = [error.0.ty().into(), error.value().clone(), error.0.traceback.get()];
        // The frames may be what has used up the memory.
        if !error.is(&exc::MEMORY_ERROR) {
            let values = details.iter().chain([error.value()]);
            LAST_EXCEPTION.iter().zip(values).for_each(|(name, value)| _ = import::sys().define(name, value));
        }
        let traceback = match (!hook(name!("excepthook")).is(&hook(name!("__excepthook__"))))
            .then(|| hook(name!("excepthook")).call(&details))
        {
            None => report(&error.0, self.style),
            Some(Ok(_)) => String::new(),
            Some(Err(worse)) if worse.is(&exc::SYSTEM_EXIT) => return self.failure(worse),
            Some(Err(worse)) => {
                format!(
                    "Error in sys.excepthook:\n{}\nOriginal exception was:\n{}",
                    report(&worse.0, self.style),
                    report(&error.0, self.style)
                )
            }
        };
        if error.is(&exc::KEYBOARD_INTERRUPT) { Failure::Interrupted(traceback) } else { Failure::Exception(traceback) }
    }

    fn run_text(main: &Module, text: &str, file_name: &str, mode: Mode) -> PyResult {
        source::run(&Rc::new(Source { file_name: file_name.to_owned(), text: text.into() }), mode, &main.dict())
    }

    /// Run statements in `__main__`.
    pub fn run(&mut self, source: &str) -> Result<(), Failure> {
        self.attempt(|main| Interpreter::run_text(main, source, "<string>", Mode::Module).map(drop))
    }

    /// The `repr` of an expression's value.
    pub fn evaluate(&mut self, expression: &str) -> Result<String, Failure> {
        self.attempt(|main| Ok(Interpreter::run_text(main, expression, "<string>", Mode::Eval)?.repr()?.to_string()))
    }

    /// Run the bytes of a script as the file `path`. They are UTF-8, unless a coding line says otherwise.
    pub fn run_script(&mut self, script: Vec<u8>, path: &Path) -> Result<(), Failure> {
        self.attempt(|main| {
            main.dict().define("__file__", Str::from_os(path.as_os_str())?)?;
            let source = source::decode(script, &path.to_string_lossy())?;
            import::wake_for_source(&source.text)?;
            source::run(&source, Mode::Module, &main.dict()).map(drop)
        })
    }

    /// Find a module as `import` would, and run it as the main script.
    pub fn run_module(&mut self, name: &str) -> Result<(), Failure> {
        self.attempt(|main| import::run_as_main(name, main))
    }

    /// What has been printed since the last call, if [`Settings::captures_output`] is set.
    pub fn take_output(&mut self) -> String {
        String::from_utf8_lossy(&io::take_captured()).into_owned()
    }

    /// End the program: wait for its threads, call what `atexit` holds, run the finalizers that are left, and flush
    /// every file. Dropping does this too, and then frees the program's objects, but cannot report a failure.
    pub fn finish(&mut self) -> Result<(), Failure> {
        self.attempt(|main| {
            if let Some(threading) =
                import::modules().get_name(name!("threading")).filter(|_| !threads::is_finalizing())
                && let Some(shutdown) = threading.try_get_attr(name!("_shutdown"))?
                && let Err(error) = shutdown.call(&[])
            {
                vm::report_ignored("Exception ignored on threading shutdown", &error);
            }
            stdlib::atexit::run();
            threads::start_finalizing();
            if FINALIZERS_MAY_EXIST.get() {
                finalize_everything(main.dict().iter().map(|(_, value)| value), io::closing_order);
            }
            Ok(())
        })
    }

    /// How many objects there are, once all garbage has been freed.
    pub fn live_objects(&mut self) -> usize {
        Thread::run_new(collect_cycles);
        census().iter().map(|(_, count)| count).sum()
    }
}

impl Drop for Interpreter {
    fn drop(&mut self) {
        let _ = self.finish();
        for dict in [&self.main.dict(), import::modules(), import::sys(), import::builtins()] {
            dict.table.borrow_mut().clear();
        }
    }
}

/// Raise `KeyboardInterrupt` in the running interpreter. Any thread, or a signal handler, may call this.
pub fn interrupt() {
    poll::interrupt();
}
