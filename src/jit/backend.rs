//! Cranelift: from a graph to code that can be run.
//!
//! Code is written to fresh pages that are then made executable, never both at once. Where that is
//! refused, or Cranelift has no back end for the processor, nothing is compiled.

use std::cell::OnceCell;
use std::mem::ManuallyDrop;

use cranelift_codegen::isa::{OwnedTargetIsa, TargetFrontendConfig};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};

use super::ir::Recipe;
use crate::prelude::*;

static TARGET: Global<OnceCell<Option<OwnedTargetIsa>>> = Global::new(OnceCell::new());

/// Pages of code, which go back to the system when this is dropped, and the data that the code points to.
pub struct MachineCode {
    module: ManuallyDrop<Box<JITModule>>,
    #[expect(clippy::vec_box, reason = "the code points to them")]
    _recipes: Vec<Box<Recipe>>,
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
    for (name, value) in [
        ("opt_level", "speed"),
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

/// Compile the function that `write` writes, and give its address.
pub fn compile(
    write: impl FnOnce(FunctionBuilder, TargetFrontendConfig) -> Vec<Box<Recipe>>,
) -> Option<(usize, MachineCode)> {
    let module = JITModule::new(JITBuilder::with_isa(TARGET.get_or_init(start).clone()?, default_libcall_names()));
    // Working memory is not kept between regions, so that each pass can use what the one before has freed.
    let context = &mut module.make_context();
    let recipes =
        write(FunctionBuilder::new(&mut context.func, &mut FunctionBuilderContext::new()), module.target_config());
    let mut code = MachineCode { module: ManuallyDrop::new(Box::new(module)), _recipes: recipes };
    let id = code.module.declare_anonymous_function(&context.func.signature).ok()?;
    let defined = code.module.define_function(id, context);
    debug_assert!(defined.is_ok(), "{defined:?}\n{}", context.func.display());
    defined.ok().and_then(|()| code.module.finalize_definitions().ok())?;
    Some((code.module.get_finalized_function(id).expose_provenance(), code))
}
