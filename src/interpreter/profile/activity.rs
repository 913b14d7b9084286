//! Which part of the runtime a sample has found at work. The executable's own symbols say, so no part pays to be known.

use rustc_hash::FxHashMap;

use crate::vm::sampling::Sample;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Activity {
    Compiled,
    Interpreter,
    BuiltIns,
    BigInts,
    Memory,
    Collector,
    Compiler,
    /// Any but the first, in an executable that has been stripped of its symbols.
    Runtime,
}

/// Shared libraries lie further than this from our own code.
const MAX_EXECUTABLE: usize = 64 << 20;

/// The first that a function's path has any part of.
const MODULES: &[(Activity, &[&str])] = &[
    (Activity::Collector, &["object::collector", "object::trace", "heap::walk", "Layout::of"]),
    (Activity::BigInts, &["::bigint::", "fearless_simd", "types::int::", "math::integer"]),
    (Activity::Memory, &["object::heap", "object::free", "object::reserve", "runtime::allocate"]),
    (Activity::BuiltIns, &["runtime::leaf", "runtime::slow", "runtime::folds", "runtime::recipes"]),
    (Activity::Interpreter, &["::vm::", "jit::hooks", "jit::runtime"]),
    (Activity::Compiler, &["::jit::", "cranelift", "regalloc2", "::compile::", "::syntax::", "lalrpop"]),
];

impl Activity {
    pub fn name(self) -> &'static str {
        match self {
            Activity::Compiled => "compiled code",
            Activity::Interpreter => "the interpreter",
            Activity::BuiltIns => "built-ins",
            Activity::BigInts => "big ints",
            Activity::Memory => "making and freeing",
            Activity::Collector => "the collector",
            Activity::Compiler => "compiling",
            Activity::Runtime => "the runtime",
        }
    }

    /// Whether it is what a line calls on, and not the running of the line itself.
    pub fn is_called(self) -> bool {
        !matches!(self, Activity::Compiled | Activity::Interpreter | Activity::Runtime)
    }
}

/// The path of the function at an address, or nothing.
fn function_at(address: usize) -> String {
    let mut path = String::new();
    // It takes an address for that of a return, and looks at the byte before.
    backtrace::resolve(std::ptr::without_provenance_mut(address + 1), |symbol| {
        path.extend(symbol.name().map(|name| format!("{name:#} ")));
    });
    path
}

/// What has been found for each address.
#[derive(Default)]
pub struct Activities(FxHashMap<usize, Activity>);

impl Activities {
    pub fn of(&mut self, sample: &Sample) -> Activity {
        let Some(address) = sample.native else { return Activity::Compiled };
        *self.0.entry(address).or_insert_with(|| {
            let own = function_at as *const () as usize;
            // The C library's symbols would tell nothing, and can take long to read.
            let path = if address.abs_diff(own) < MAX_EXECUTABLE { function_at(address) } else { String::new() };
            if path.is_empty() && function_at(own).is_empty() {
                return Activity::Runtime;
            }
            let found = MODULES.iter().find(|(_, parts)| parts.iter().any(|part| path.contains(part)));
            found.map_or(Activity::BuiltIns, |&(activity, _)| activity)
        })
    }
}
