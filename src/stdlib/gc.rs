//! The module `gc`.

use crate::object::collect_cycles;
use crate::prelude::*;
use crate::types::module::NativeModule;
use crate::vm::{COLLECTION, Collection};

pub static MODULE: NativeModule = NativeModule {
    name: "gc",
    doc: "The cycle collector. It has one generation, and runs when the heap has grown enough.",
    functions: &[FUNCTIONS],
    types: &[],
    attributes: Some(|module| module.define("garbage", List::new())),
};

per_interpreter! {
    static THRESHOLDS: Field<Option<Tuple>> = Field::new(None);
}

functions! { static FUNCTIONS;
    /// Free every unreachable cycle, and return how many objects that was.
    fn collect(generation: isize = 2) -> usize {
        if !(0..=2).contains(&generation) {
            raise!(VALUE_ERROR, "invalid generation");
        }
        Ok(collect_cycles())
    }
    /// Let the collector run by itself.
    fn enable() {
        COLLECTION
            .update(|collection| if collection == Collection::Never { Collection::AsHeapGrows } else { collection });
        Ok(())
    }
    /// Keep the collector from running by itself.
    fn disable() {
        COLLECTION.set(Collection::Never);
        Ok(())
    }
    /// Whether the collector runs by itself.
    fn isenabled() -> bool { Ok(COLLECTION.get() != Collection::Never) }
    /// Whether the object could be part of a cycle.
    fn is_tracked(object: &Value, /) -> bool { Ok(object.is_tracked()) }
    /// The thresholds that were last set. They have no effect.
    fn get_threshold() -> Tuple { Ok(THRESHOLDS.get_or_init(|| Tuple::from([2000.into(), 10.into(), 0.into()]))) }
    /// Keep thresholds for `get_threshold`. They have no effect.
    fn set_threshold(threshold0: isize, threshold1: isize = 10, threshold2: isize = 0, /) {
        THRESHOLDS.set(Some(Tuple::from([threshold0, threshold1, threshold2].map(Value::from))));
        Ok(())
    }
}
