//! The module `_abc`: the part of `abc` that only the runtime can do.

use crate::prelude::*;
use crate::types::module::NativeModule;

pub static MODULE: NativeModule =
    NativeModule { name: "_abc", doc: "Support for abc.", functions: &[FUNCTIONS], types: &[], attributes: None };

functions! { static FUNCTIONS;
    /// Have a class and its subclasses match sequence or mapping patterns, if `model` does.
    fn match_like(class: &Type, model: &Type, /) {
        let kinds = flag::SEQUENCE | flag::MAPPING;
        if model.has(kinds) && class.is_heap() {
            class.set_flag(kinds, false);
            class.for_each_descendant(|class| {
                if !class.has(kinds) {
                    class.set_flag(model.flags() & kinds, true);
                }
            });
        }
        Ok(())
    }
}
