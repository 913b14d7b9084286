//! What `import`, `class`, type parameters and the prompt need from outside the frame.

use super::common::*;
use crate::vm::{import, sys_attribute};

general! {
    fn import_module(cx, Import { name, level }) {
        let names = cx.pop();
        let routine = cx.frame.routine();
        let Some(import) = routine.builtins.try_get_item(name!("__import__").as_value())? else {
            raise!(IMPORT_ERROR, "__import__ not found")
        };
        let (name, is_plain) = (cx.name(name), names.is_none());
        match import.call(&[name.into(), routine.globals.to_value(), cx.frame.namespace().into(), names, level.into()]) {
            Err(error) if is_plain => cx.push(import::stand_in(cx.frame, name, error)?),
            imported => cx.push(imported?),
        }
    }

    fn import_from(cx, ImportFrom { name }) { cx.push(import::name_from(cx.peek(1), cx.name(name))?) }

    fn import_star(cx) {
        let namespace = cx.frame.namespace().unwrap_or_else(|| cx.frame.routine().globals.to_value());
        import::everything_from(&cx.pop(), &namespace)
    }

    fn load_build_class(cx) {
        let build_class = cx.frame.routine().builtins.try_get_item(name!("__build_class__").as_value())?;
        cx.push(build_class.ok_or_else(|| error!(NAME_ERROR, "__build_class__ not found"))?)
    }

    fn load_typing_helper(cx, LoadTypingHelper { name }) {
        cx.push(import::module("_typing")?.get_attr(cx.name(name))?)
    }

    fn echo(cx) { sys_attribute(name!("displayhook"))?.call_on(&cx.pop()).map(drop) }
}
