//! `_weakref`: what lies under `weakref`.

use crate::object::weak::{Weak, WeakData};
use crate::prelude::*;
use crate::types::module::NativeModule;
use crate::types::weakref::{CALLABLE_PROXY, PROXY, REFERENCE, proxy};

pub static MODULE: NativeModule = NativeModule {
    name: "_weakref",
    doc: "References that do not keep their objects alive.",
    functions: &[FUNCTIONS],
    types: &[&REFERENCE, &PROXY, &CALLABLE_PROXY],
    attributes: Some(|module| module.define("ref", REFERENCE.as_value())),
};

functions! { static FUNCTIONS;
    /// A stand-in for an object that does not keep it alive. When the object goes, `callback` is called with it.
    fn proxy(object: &Value, callback: Option<&Value> = None, /) -> Weak { proxy(object, callback) }
    /// How many weak references and proxies an object has.
    fn getweakrefcount(object: &Value, /) -> usize { Ok(Weak::all_to(object).len()) }
    /// An object's weak references and proxies.
    fn getweakrefs(object: &Value, /) -> Vec<Weak> { Ok(Weak::all_to(object)) }
    /// Delete a key from a dict, if its value is a reference whose object has gone.
    fn _remove_dead_weakref(dict: &Dict, key: &Value, /) {
        let hash = crate::types::dict::hash_key(key)?;
        let Some(mut index) = dict.find(hash, key)? else { return Ok(()) };
        // From here no Python code runs, so no other thread can put a live one there.
        let Some(entry) = dict.next_entry(&mut index) else { return Ok(()) };
        let weak = entry.value.cast::<WeakData>().ok_or_else(|| error!(TYPE_ERROR, "not a weakref"))?;
        if weak.target().is_none() {
            dict.table.borrow_mut().remove(index - 1);
        }
        Ok(())
    }
}
