//! The module `gc`.

use crate::prelude::*;
use crate::types::module::NativeModule;
use crate::vm::housekeeping::COLLECTION;

pub static MODULE: NativeModule = NativeModule {
    name: "gc",
    doc: "The cycle collector. It has one generation, and runs when the heap has grown enough.",
    functions: &[FUNCTIONS],
    types: &[],
    attributes: Some(|module| {
        module.define("callbacks", COLLECTION.callbacks.get_or_init(List::new))?;
        module.define("garbage", List::new())
    }),
};

functions! { static FUNCTIONS;
    /// Free every unreachable cycle, and return how many objects that was.
    fn collect(generation: isize = 2) -> usize {
        if !(0..=2).contains(&generation) {
            raise!(VALUE_ERROR, "invalid generation");
        }
        Ok(COLLECTION.collect())
    }
    /// Let the collector run by itself.
    fn enable() {
        COLLECTION.is_enabled.set(true);
        Ok(())
    }
    /// Keep the collector from running by itself.
    fn disable() {
        COLLECTION.is_enabled.set(false);
        Ok(())
    }
    /// Whether the collector may run by itself.
    fn isenabled() -> bool { Ok(COLLECTION.is_enabled.get()) }
    /// Whether the object could be part of a cycle.
    fn is_tracked(object: &Value, /) -> bool { Ok(object.is_tracked()) }
    /// The classes that scripts have made, and their instances.
    fn get_objects(_generation: Option<isize> = None) -> Vec<Value> { Ok(crate::object::objects_of_scripts()) }
    /// The thresholds that were last set.
    fn get_threshold() -> Tuple { Ok(Tuple::from(COLLECTION.thresholds().map(Value::from))) }
    /// Collect more often for a lower `threshold0`, and never for zero. There is one generation, so the others are only
    /// kept for `get_threshold`.
    fn set_threshold(threshold0: isize, threshold1?: isize, threshold2?: isize, /) {
        let [_, second, third] = COLLECTION.thresholds();
        COLLECTION.set_thresholds([threshold0, threshold1.unwrap_or(second), threshold2.unwrap_or(third)]);
        Ok(())
    }
}
