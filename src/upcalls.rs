//! All that `object`, `protocol` and `types` need of the VM above them. No other file of theirs may name it.

// To call a function, and to resume a generator.
pub use crate::vm::generator::GeneratorData;
pub use crate::vm::routine::{Routine, RoutineData};
pub use crate::vm::{call_function, run_in_namespace};

// To import, and to find a built-in.
pub use crate::vm::import::{
    builtin, builtins, is_embedded, is_initialising, module as import, modules, wake_for_attribute,
};

// To tell the user of trouble.
pub use crate::vm::{out_of_memory, report_ignored, report_unraisable, shown, warn};

// To know the options.
pub use crate::vm::flags;

// To see the running frames.
pub use crate::vm::traceback::TRACEBACK;
pub use crate::vm::{Frame, recursion_limit};

// To tell code that points into a dict, or relies on a class or a function, that this has changed.
pub use crate::vm::globals::{key_added, values_moved};
pub use crate::vm::routine::report_change;
