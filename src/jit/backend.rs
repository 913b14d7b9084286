//! Cranelift: from a graph to code that can be run.
//!
//! It works on a thread of its own, which touches nothing of the runtime, while the interpreter goes on.
//!
//! Code is written to fresh pages that are then made executable, never both at once. Where that is
//! refused, or Cranelift has no back end for the processor, nothing is compiled.

use std::cell::OnceCell;
use std::mem::ManuallyDrop;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, OnceLock};

use cranelift_codegen::isa::{OwnedTargetIsa, TargetFrontendConfig};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{CompiledCode, Context};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};
use nix::sys::signal::{SigSet, SigmaskHow};

use crate::prelude::*;
use crate::vm::{COMPILATION, Compilation};

const STACK: usize = 8 << 20;
/// With less, the program could use up the memory while Cranelift is at work, which that would not survive.
const ROOM_FOR_A_THREAD: usize = 512 << 20;

/// The process whose thread is compiling, or zero.
static BUSY_IN: AtomicU32 = AtomicU32::new(0);
static TARGET: Global<OnceCell<Option<OwnedTargetIsa>>> = Global::new(OnceCell::new());

/// Pages of code, which go back to the system when this is dropped.
pub struct MachineCode {
    module: ManuallyDrop<Box<JITModule>>,
}

impl Drop for MachineCode {
    fn drop(&mut self) {
        // SAFETY: a region is dropped only when nothing runs its code, and nothing can enter it.
        unsafe { ManuallyDrop::take(&mut self.module).free_memory() };
    }
}

pub fn has_started() -> bool {
    TARGET.get().is_some()
}

fn start() -> Option<OwnedTargetIsa> {
    // Compiled code returns two words in registers, as the C convention does on these alone.
    if !cfg!(all(tail_calls, unix)) {
        return None;
    }
    let mut flags = settings::builder();
    let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
    // Code that leaves at every turn is only there to test its exits, and has very many blocks.
    let is_hasty = COMPILATION.get() == Compilation::Exiting;
    for (name, value) in [
        ("opt_level", if is_hasty { "none" } else { "speed" }),
        ("regalloc_algorithm", if is_hasty { "single_pass" } else { "backtracking" }),
        ("enable_verifier", verifies),
        ("enable_alias_analysis", "false"),
        ("unwind_info", "false"),
    ] {
        flags.set(name, value).ok()?;
    }
    cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()
}

pub fn has_fused_multiply() -> bool {
    TARGET.get_or_init(start).as_ref().is_some_and(|target| target.has_native_fma())
}

pub fn is_available() -> bool {
    TARGET.get_or_init(start).is_some()
}

/// Whether Cranelift is at work on its own thread. It takes one function at a time.
pub fn is_busy() -> bool {
    BUSY_IN.load(Acquire) == std::process::id()
}

/// A function that Cranelift is compiling, or has compiled.
pub struct Job {
    process: u32,
    outcome: Arc<OnceLock<Option<CompiledCode>>>,
}

impl Job {
    /// Start on the function that `write` writes. With `waits`, it is done when this returns.
    pub fn start(waits: bool, write: impl FnOnce(FunctionBuilder, TargetFrontendConfig)) -> Option<Job> {
        let target = TARGET.get_or_init(start).clone()?;
        let mut context = Context::new();
        context.func.signature.call_conv = target.default_call_conv();
        write(FunctionBuilder::new(&mut context.func, &mut FunctionBuilderContext::new()), target.frontend_config());
        let job = Job { process: std::process::id(), outcome: Arc::default() };
        let outcome = job.outcome.clone();
        let mut compile = move || {
            let fault = context.compile(&*target, &mut Default::default()).err().map(|error| error.inner);
            debug_assert!(fault.is_none(), "{fault:?}\n{}", context.func.display());
            outcome.get_or_init(|| context.take_compiled_code());
        };
        if waits || !crate::object::reserve::can_map(ROOM_FOR_A_THREAD) {
            compile();
        } else {
            spawn(compile)?;
        }
        Some(job)
    }

    pub fn is_done(&self) -> bool {
        self.outcome.get().is_some()
    }

    /// Whether it has been left behind in the process that this one was forked from.
    pub fn is_lost(&self) -> bool {
        !self.is_done() && self.process != std::process::id()
    }

    /// Put the code where it can be run, and give its address.
    pub fn load(self) -> Option<(usize, MachineCode)> {
        // It names everything by its address, so there is nothing to link.
        let compiled = self.outcome.get()?.as_ref().filter(|code| code.buffer.relocs().is_empty())?;
        let module = JITModule::new(JITBuilder::with_isa(TARGET.get_or_init(start).clone()?, default_libcall_names()));
        let mut code = MachineCode { module: ManuallyDrop::new(Box::new(module)) };
        let signature = code.module.make_signature();
        let id = code.module.declare_anonymous_function(&signature).ok()?;
        code.module.define_function_bytes(id, compiled.buffer.alignment.into(), compiled.code_buffer(), &[]).ok()?;
        code.module.finalize_definitions().ok()?;
        let address = code.module.get_finalized_function(id).expose_provenance();
        super::samples::note_code(address, compiled);
        Some((address, code))
    }
}

fn spawn(work: impl FnOnce() + Send + 'static) -> Option<()> {
    // The thread inherits the mask. A signal that came to it would not interrupt the call that the program waits in.
    let mask = SigSet::all().thread_swap_mask(SigmaskHow::SIG_BLOCK).ok()?;
    BUSY_IN.store(std::process::id(), Release);
    let spawned = std::thread::Builder::new().name("jit".into()).stack_size(STACK).spawn(|| {
        work();
        BUSY_IN.store(0, Release);
    });
    _ = mask.thread_set_mask();
    spawned.inspect_err(|_| BUSY_IN.store(0, Release)).map(drop).ok()
}
