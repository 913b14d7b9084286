//! Moving values between variables and the stack.

use super::common::*;
use crate::types::cell::CellObject;
use crate::vm::globals;

fn load_all<const N: usize>(cx: &mut Context) -> PyResult<()> {
    cx.sources::<N>()?.into_iter().try_for_each(|value| cx.push(value))
}

general! {
    fn load(cx) { load_all::<1>(cx) }
    fn load_two(cx) { load_all::<2>(cx) }
    fn load_three(cx) { load_all::<3>(cx) }

    fn store(cx) {
        let [value] = cx.sources()?;
        cx.store(1, value)
    }

    fn store_two(cx, StoreTwo { first, second }) {
        [first, second].into_iter().for_each(|local| cx.frame.locals()[local.0 as usize].set(cx.pop()));
        Ok(())
    }

    fn delete(cx, Delete { place }) { globals::delete(cx.frame, place) }

    fn clear(cx, Clear { slot }) {
        cx.frame.locals()[slot.0 as usize].set(Value::MISSING);
        Ok(())
    }

    fn make_cell(cx, MakeCell { slot }) {
        let local = &cx.frame.locals()[slot.0 as usize];
        local.initialise(CellObject::new(local.replace(Value::MISSING)).into());
        Ok(())
    }

    fn load_cell(cx, LoadCell { cell }) {
        cx.push(cx.frame.cell(cell).value.get().present().ok_or_else(|| globals::no_value(cx.frame, cell))?)
    }

    fn store_cell(cx, StoreCell { cell }) {
        cx.frame.cell(cell).value.set(cx.pop());
        Ok(())
    }

    fn delete_cell(cx, DeleteCell { cell }) {
        cx.frame
            .cell(cell)
            .value
            .replace(Value::MISSING)
            .present()
            .map(drop)
            .ok_or_else(|| globals::no_value(cx.frame, cell))
    }

    fn load_closure(cx, LoadClosure { cell }) { cx.push(cx.frame.cell(cell)) }

    fn load_namespace(cx) { cx.push(cx.frame.namespace().unwrap_or_else(|| cx.frame.routine().globals.to_value())) }

    fn look_up(cx, LookUp { name, found }) {
        let Some(value) = cx.pop().try_get_item(cx.name(name).as_value())? else { return Ok(()) };
        cx.push(value)?;
        cx.jump_if(true, found)
    }

    fn pop(cx) {
        cx.discard(1);
        Ok(())
    }

    fn copy(cx, Copy { depth }) { cx.push(cx.peek(depth).clone()) }

    fn swap(cx, Swap { depth }) {
        cx.top_mut(depth as usize).swap(0, depth as usize - 1);
        Ok(())
    }
}
