//! The functions that do an op for any operands, which lie in a row. Each gives the op's *answer*: see `vm::ops::sequels`.

use super::word;
use crate::compile::{NameId, Op, UnaryOp};
use crate::jit::region::Exit;
use crate::object::{Method, TypeData};
use crate::prelude::*;
use crate::types::class::instantiate;
use crate::types::dict::DictData;
use crate::types::function::FunctionData;
use crate::types::list::ListData;
use crate::types::native_function::{MethodDescriptorData, NativeFunctionData};
use crate::types::set::SetData;
use crate::types::tuple::TupleData;
use crate::vm::ops;

#[derive(Clone, Copy)]
pub struct Slow {
    pub name: &'static str,
    pub address: *const (),
    /// It leaves them in the row, as many as the op pushes.
    pub has_several_answers: bool,
    /// It takes over its inputs, and wants a function of the op's routine after them.
    pub consumes: bool,
}

macro_rules! slow {
    ($($visibility:vis $name:ident $(gives $several:ident)? = |$site:pat_param, $inputs:pat_param| $body:expr;)*) => {$(
        $visibility const $name: Slow = {
            /// # Safety
            /// `row` holds the inputs that the site speaks of, and has room for its answers.
            unsafe extern "C" fn run(site: &Exit, row: *mut Value) -> u64 {
                fn body($site: &Exit, inputs: &[Value]) -> PyResult<slow!(@result $($several)?)> {
                    #[allow(irrefutable_let_patterns)]
                    let $inputs = inputs else { unreachable!("an op has its own number of operands") };
                    $body
                }
                // SAFETY: the caller's promise. The inputs are only borrowed, so the answers may overwrite them.
                unsafe { slow!(@deliver row, body(site, std::slice::from_raw_parts(row, site.input_count)) $(, $several)?) }
            }
            let has_several_answers = slow!(@flag $($several)?);
            Slow { name: stringify!($name), address: run as *const (), has_several_answers, consumes: false }
        };
    )*};
    (@result) => { Value };
    (@result two) => { [Value; 2] };
    (@flag) => { false };
    (@flag two) => { true };
    (@deliver $row:ident, $outcome:expr) => { word($outcome) };
    (@deliver $row:ident, $outcome:expr, two) => { word($outcome.map(|pair| $row.cast::<[Value; 2]>().write(pair))) };
}

impl Exit {
    fn name(&self) -> &Str {
        use Op::*;
        let (GetAttr { name: NameId(index), .. }
        | SetAttr { name: NameId(index), .. }
        | LoadMethod { name: NameId(index), .. }
        | LoadSuperMethod { name: NameId(index) }) = self.op
        else {
            unreachable!("only these ops ask for a name")
        };
        &self.routine.routine().code.tables().names[index as usize]
    }

    fn operator(&self) -> BinaryOp {
        if let Op::Binary { op, .. } | Op::InPlace { op, .. } = self.op {
            op
        } else {
            unreachable!("it is an operator")
        }
    }

    fn comparison(&self) -> Comparison {
        if let Op::Compare { op, .. } | Op::JumpIfCompare { op, .. } = self.op {
            op
        } else {
            unreachable!("it compares")
        }
    }
}

#[inline(always)]
fn call(callee: &Value, args: Args) -> PyResult {
    if let Some(method) = callee.exact::<MethodDescriptorData>() {
        method.call(args.anew())
    } else if let Some(function) = callee.exact::<NativeFunctionData>() {
        function.call(args.anew())
    } else if let Some(function) = callee.exact::<FunctionData>() {
        crate::vm::call_function(function, None, args.anew())
    } else if let Some(class) = callee.exact::<TypeData>() {
        instantiate::call(class, args.anew())
    } else {
        callee.call_with(args.anew())
    }
}

fn display<T: Payload>(container: &Value) -> &Ref<T> {
    container.cast().expect("compiled code keeps its containers on the stack")
}

slow! {
    pub CALL = |_, [names, callee, values @ ..]| call(callee, Args { values, names: display::<TupleData>(names).items() });
    pub CALL_NATIVE = |_, [address, names, this, values @ ..]| {
        // SAFETY: the builder has given the address of a declaration, as an int, and a tuple.
        let (method, names) = unsafe {
            let address = address.as_pooled().unwrap_unchecked() as usize;
            (&*std::ptr::with_exposed_provenance::<Method>(address), Tuple::borrow_unchecked(names).items())
        };
        (method.call)(this, Args { values, names })
    };
    CALL_UNPACKED = |_, [callee, positional, keywords @ ..]| match (positional.exact::<TupleData>(), keywords) {
        (Some(tuple), []) => call(callee, Args::new(tuple.items())),
        _ => call(callee, ops::calls::unpack_arguments(callee, positional, keywords.first())?.args()),
    };
    pub TO_TEXT = |_, [value]| value.str().map(Value::from);

    TRUTH = |_, [value]| value.is_true().map(Value::from);
    UNARY = |site, [operand]| if let Op::Unary { op, .. } = site.op { operand.unary(op) } else { unreachable!() };
    BINARY = |site, [left, right]| left.binary(site.operator(), right);
    IN_PLACE = |site, [left, right]| left.in_place(site.operator(), right);
    COMPARE = |site, [left, right]| left.compare(right, site.comparison());
    SATISFIES = |site, [left, right]| left.satisfies(site.comparison(), right).map(Value::from);
    CONTAINS = |_, [item, container]| container.contains(item).map(Value::from);

    GET_ITER = |_, [iterable]| iterable.get_iter();
    NEXT = |_, [iterator]| iterator.next_item().map(|item| item.unwrap_or(Value::MISSING));
    GET_ITEM = |_, [container, key]| container.get_item(key);
    SET_ITEM = |_, [value, container, key]| container.set_item(key, value.clone()).map(Value::from);
    LIST_APPEND = |_, [list, item]| display::<ListData>(list).push(item.clone()).map(Value::from);
    SET_ADD = |_, [set, item]| display::<SetData>(set).add(item.clone()).map(Value::from);
    DICT_INSERT = |_, [dict, key, value]| display::<DictData>(dict).insert(key.clone(), value.clone()).map(Value::from);

    GET_ATTR = |site, [object]| object.get_attr(site.name());
    SET_ATTR = |site, [value, object]| object.set_attr(site.name(), value).map(Value::from);
    LOAD_METHOD gives two = |site, [object]| ops::attributes::method_of(object.clone(), site.name());
    LOAD_SUPER_METHOD gives two = |site, [callable, class, this]| ops::attributes::method_after(callable, class, this, site.name());
    ENTER_WITH gives two = |_, [manager]| {
        let [exit, enter] = ops::exceptions::manager_methods(manager)?;
        Ok([exit, enter.call(&[])?])
    };
}

/// The op's general handler, which needs nothing of a frame but its stack and its routine.
const GENERAL: Slow = {
    /// # Safety
    /// As for the others.
    unsafe extern "C" fn run(site: &Exit, row: *mut Value) -> u64 {
        // SAFETY: the caller's promise, and `for_op` has chosen the op.
        word(unsafe { crate::vm::context::run_detached(&site.op, row, site.input_count - 1, site.row_len) })
    }
    Slow { name: "GENERAL", address: run as *const (), has_several_answers: true, consumes: true }
};

/// `None` for an op that only the interpreter does.
pub fn for_op(op: Op) -> Option<Slow> {
    use Op::*;
    Some(match op {
        Call { .. } | CallMethod { .. } | CallKeywords { .. } | ExitWith { failed: false } => CALL,
        CallUnpacked { .. } => CALL_UNPACKED,
        Unary { op: UnaryOp::Not, .. } | JumpIf { .. } | JumpIfOrPop { .. } => TRUTH,
        Unary { .. } => UNARY,
        Binary { .. } => BINARY,
        InPlace { .. } => IN_PLACE,
        Compare { .. } => COMPARE,
        JumpIfCompare { .. } => SATISFIES,
        In { .. } | JumpIfIn { .. } => CONTAINS,
        GetIter { .. } => GET_ITER,
        ForIter { .. } => NEXT,
        GetItem { .. } => GET_ITEM,
        SetItem { .. } => SET_ITEM,
        ListAppend { .. } => LIST_APPEND,
        SetAdd { .. } => SET_ADD,
        DictInsert { .. } => DICT_INSERT,
        GetAttr { .. } => GET_ATTR,
        SetAttr { .. } => SET_ATTR,
        LoadMethod { .. } => LOAD_METHOD,
        LoadSuperMethod { .. } => LOAD_SUPER_METHOD,
        EnterWith => ENTER_WITH,
        _ if ops::detached::is_detachable(op) => GENERAL,
        _ => return None,
    })
}
