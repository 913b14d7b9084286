//! How the interpreter finishes a call of a built-in whose loop compiled code has been running.
//!
//! The call's operands are still on the stack, with the state of the loop above them, as `build::folds` lays it out.

use crate::object::Intrinsic;
use crate::prelude::*;
use crate::stdlib::builtins::sum_from;
use crate::types::list::ListData;
use crate::types::native_function::NativeFunctionData;
use crate::vm::dispatch::{self, Exit, Instruction, Ip, Next, Sp};
use crate::vm::frame::{CALLS, Frame};
use crate::vm::generator::GeneratorData;
use crate::vm::unwind;

/// What runs when the generator that a built-in drains has yielded, and when it has returned.
pub static AFTER_ITEM: Global<[Instruction; 2]> =
    Global::new([Instruction::continuation(resume::<YIELDED>), Instruction::continuation(resume::<RETURNED>)]);
/// What runs when the key function of `min` or `max` has returned.
pub static AFTER_KEY: Global<Instruction> = Global::new(Instruction::continuation(resume::<KEYED>));

const YIELDED: u8 = 0;
const RETURNED: u8 = 1;
const KEYED: u8 = 2;
/// How many values lie above the operands, with the result that has just come.
const STATE: usize = 4;

/// # Safety
/// The frame is at such a call, and its stack is as the module says.
unsafe fn resume<const EVENT: u8>(_: Ip, sp: Sp, frame: *const Frame) -> Exit {
    /// # Safety
    /// As for [`resume`].
    #[inline(never)]
    #[allow(improper_ctypes_definitions)]
    unsafe extern "C" fn work(event: u8, sp: Sp, frame: &Frame) -> Next {
        // SAFETY: the caller's promise. The answer takes the place of all that the call has had on the stack.
        unsafe {
            let ip = frame.ip.get();
            let count = (*ip).op().stack_effect(false).0 as usize + STATE;
            let all = std::ptr::slice_from_raw_parts_mut(sp.sub(count), count);
            let values = &(&*all)[usize::from((*all)[0].is_missing())..];
            let outcome = if event == KEYED { finish_keyed(values) } else { finish(values, event == YIELDED) };
            all.drop_in_place();
            match outcome {
                Ok(answer) => sp.sub(count).write(answer),
                Err(error) => return unwind::raise(error, sp.sub(count)),
            }
            dispatch::poll_before(Next(ip.add(1), sp.sub(count - 1)))
        }
    }
    // SAFETY: the caller's promise, and `work` leaves a state of the frame that is then running.
    unsafe {
        let Next(ip, sp) = work(EVENT, sp, &*frame);
        dispatch::dispatch(ip, sp, CALLS.current.get())
    }
}

fn intrinsic_of(callee: &Value) -> Option<Intrinsic> {
    callee.exact::<NativeFunctionData>()?.method.intrinsic
}

/// The comparison by which one item beats another for `min` or `max`.
pub fn beats(intrinsic: Option<Intrinsic>) -> Comparison {
    if intrinsic == Some(Intrinsic::Min) { Comparison::Lt } else { Comparison::Gt }
}

fn finish(values: &[Value], has_yielded: bool) -> PyResult {
    let [callee, operands @ .., has_item, lost, so_far, result] = values else { unreachable!() };
    let place = operands.iter().position(|operand| operand.exact::<GeneratorData>().is_some());
    let (receiver, [generator, default @ ..]) = operands.split_at(place.unwrap_or(0)) else { unreachable!() };
    let has_item = has_item.is(&Value::TRUE);
    let first = has_yielded.then(|| result.clone());
    let intrinsic = intrinsic_of(callee);
    if intrinsic == Some(Intrinsic::Sum) {
        let total = if has_item { so_far.clone() } else { 0.into() };
        return sum_from(total, lost.as_f64().unwrap_or_default(), first, generator.iter()?);
    } else if intrinsic == Some(Intrinsic::Next) {
        let returned = if result.is_none() { &[] } else { std::slice::from_ref(result) };
        return first.or(default.first().cloned()).ok_or_else(|| Error::with_args(&exc::STOP_ITERATION, returned));
    }
    let mut items = first.map(Ok).into_iter().chain(generator.iter()?);
    if let Some(list) = so_far.exact::<ListData>() {
        items.try_for_each(|item| list.push(item?))?;
        return callee.call(&[receiver, std::slice::from_ref(so_far)].concat());
    } else if matches!(intrinsic, Some(Intrinsic::Any | Intrinsic::All)) {
        let wanted = intrinsic == Some(Intrinsic::Any);
        let decides = |item: PyResult| item?.is_true().map(|truth| (truth == wanted).then_some(truth));
        return Ok(items.find_map(|item| decides(item).transpose()).transpose()?.unwrap_or(!wanted).into());
    }
    let best = has_item.then(|| (so_far.clone(), so_far.clone()));
    match default {
        [default] if !has_item && !has_yielded => Ok(default.clone()),
        _ => best_of(callee, best, items.map(|item| item.map(|item| (item.clone(), item)))),
    }
}

fn finish_keyed(values: &[Value]) -> PyResult {
    let [callee, iterator, key, best_key, best, item, item_key] = values else { unreachable!() };
    let best = (!best.is_missing()).then(|| (best_key.clone(), best.clone()));
    let with_key = |item: Value| Ok((key.call_on(&item)?, item));
    let first = item
        .clone()
        .present()
        .map(|item| if item_key.is_missing() { with_key(item) } else { Ok((item_key.clone(), item)) });
    best_of(callee, best, first.into_iter().chain(iterator.iter()?.map(|item| with_key(item?))))
}

/// Each item comes after its key.
fn best_of(
    callee: &Value,
    mut best: Option<(Value, Value)>,
    items: impl Iterator<Item = PyResult<(Value, Value)>>,
) -> PyResult {
    for item in items {
        let item = item?;
        if best.as_ref().map_or(Ok(true), |best| item.0.satisfies(beats(intrinsic_of(callee)), &best.0))? {
            best = Some(item);
        }
    }
    // The built-in words the error.
    best.map_or_else(|| callee.call_on(Tuple::empty().as_value()), |(_, best)| Ok(best))
}
