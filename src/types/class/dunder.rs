//! Slots as `__dunder__` methods, and `__dunder__` methods as slots.
//!
//! Each row of the table below is one slot: the methods that stand for it, how each of them calls
//! a built-in type's slot, and the function that fills the slot of a class that defines them.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::super::native_function::{SlotWrapper, native_owner};
use super::super::object::overrides;
use super::super::str::intern;
use crate::object::{FINALIZERS_MAY_EXIST, Slots};
use crate::prelude::*;

/// Calls the slot of `owner`, a built-in type, as a method of `this`.
pub type Wrapper = fn(owner: &Type, this: &Value, args: Args) -> PyResult;

const OPERATORS: [&str; BinaryOp::ALL.len()] = [
    "add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "and", "or", "xor", "lshift", "rshift",
    "divmod",
];

/// An operator's forward, reflected and in-place method.
pub fn operator_names(op: BinaryOp) -> &'static [Str; 3] {
    use std::cell::OnceCell;
    static NAMES: Global<[OnceCell<[Str; 3]>; OPERATORS.len()]> =
        Global::new([const { OnceCell::new() }; OPERATORS.len()]);
    let name = |prefix| intern(["__", prefix, OPERATORS[op as usize], "__"].concat().as_bytes());
    NAMES[op as usize].get_or_init(|| ["", "r", "i"].map(name))
}

#[inline(always)]
pub fn comparison_name(op: Comparison) -> &'static Str {
    match op {
        Comparison::Lt => name!("__lt__"),
        Comparison::Le => name!("__le__"),
        Comparison::Eq => name!("__eq__"),
        Comparison::Ne => name!("__ne__"),
        Comparison::Gt => name!("__gt__"),
        Comparison::Ge => name!("__ge__"),
    }
}

macro_rules! dunders {
    ($($slot:ident {
        $($name:literal |$native:ident, $this:ident $(, $parameter:ident)* $(; $optional:ident)?| $wrapper:expr,)*
        $(also $($other:literal)+,)?
        => $from_class:expr
    })*) => {
        /// Give a built-in type the methods that stand for the slots it declares.
        fn add_slot_wrappers(ty: &Type, dict: &Dict) -> PyResult<()> {
            $($(if ty.spec.slots.$slot.is_some() {
                let wrapper: Wrapper = |owner, $this, args| {
                    let ([$($parameter),*], _extra) = arguments($name, args, 0 $(+ dunders!(@one $optional))?)?;
                    $(let $optional = _extra;)?
                    let $native = owner.slot(|slots| slots.$slot).expect("a built-in type keeps its slots");
                    $wrapper.into_value()
                };
                dict.define($name, SlotWrapper::new(ty, name!($name), wrapper))?;
            })*)*
            Ok(())
        }

        /// Whether a class's slots or flags depend on the attribute with this name.
        pub(super) fn stands_for_slot(name: &Str) -> bool {
            const METHODS: &[&str] = &["__class__", $($($name,)* $($($other,)+)?)*];
            let is_operator = || BinaryOp::ALL.iter().any(|&op| operator_names(op).contains(name));
            METHODS.iter().any(|method| name == *method) || is_operator()
        }

        fn inherit_slots(lineage: &Lineage, slots: &mut Slots) {
            $(slots.$slot = match lineage.definer(&[$(name!($name),)* $($(name!($other),)+)?]) {
                Definer::AsBefore => slots.$slot,
                Definer::Nobody => None,
                Definer::Builtin(owner) => owner.slot(|slots| slots.$slot),
                Definer::Class => Some($from_class),
            };)*
        }
    };
    (@one $anything:tt) => { 1 };
}

dunders! {
    repr { "__repr__" |repr, this| repr(this)?, => |this| text(send(this, name!("__repr__"), &[])?, "__repr__") }
    str { "__str__" |str, this| str(this)?, => |this| text(send(this, name!("__str__"), &[])?, "__str__") }
    hash { "__hash__" |hash, this| hash(this)?, => hash_by_method }
    truth { "__bool__" |truth, this| truth(this)?, => truth_by_method }
    len { "__len__" |len, this| len(this)?, => len_by_method }
    compare {
        "__lt__" |compare, this, other| compare(this, other, Comparison::Lt)?,
        "__le__" |compare, this, other| compare(this, other, Comparison::Le)?,
        "__eq__" |compare, this, other| compare(this, other, Comparison::Eq)?,
        "__ne__" |compare, this, other| compare(this, other, Comparison::Ne)?,
        "__gt__" |compare, this, other| compare(this, other, Comparison::Gt)?,
        "__ge__" |compare, this, other| compare(this, other, Comparison::Ge)?,
        => compare_by_method
    }
    get_item {
        "__getitem__" |get, this, key| get(this, key)?,
        => |this, key| send(this, name!("__getitem__"), std::slice::from_ref(key))
    }
    set_item {
        "__setitem__" |set, this, key, value| set(this, key, value.clone())?,
        => |this, key, value| send(this, name!("__setitem__"), &[key.clone(), value]).map(drop)
    }
    del_item {
        "__delitem__" |delete, this, key| delete(this, key)?,
        => |this, key| send(this, name!("__delitem__"), std::slice::from_ref(key)).map(drop)
    }
    contains {
        "__contains__" |contains, this, item| contains(this, item)?,
        => |this, item| {
            send_unless_none(this, name!("__contains__"), std::slice::from_ref(item), "a container")?.is_true()
        }
    }
    iter { "__iter__" |iter, this| iter(this)?, => iter_by_method }
    next {
        "__next__" |next, this| next(this)?.ok_or_else(|| Error::bare(&exc::STOP_ITERATION))?,
        => |this| send(this, name!("__next__"), &[]).map(Some)
    }
    get_attr {
        "__getattribute__" |get, this, name| {
            let name = attribute_name(name)?;
            get(this, name)?.ok_or_else(|| crate::protocol::absent(this, name))?
        },
        => |this, name| send(this, name!("__getattribute__"), &[name.into()]).map(Some)
    }
    set_attr {
        "__setattr__" |set, this, name, value| set(this, attribute_name(name)?, Some(value.clone()))?,
        "__delattr__" |set, this, name| set(this, attribute_name(name)?, None)?,
        => |this, name, value| set_or_delete(this, [name!("__setattr__"), name!("__delattr__")], name.as_value(), value)
    }
    descriptor_get {
        "__get__" |get, this, instance; class| match (instance.is_none(), class.filter(|class| !class.is_none())) {
            (true, None) => raise!(TYPE_ERROR, "__get__(None, None) is invalid"),
            (is_unbound, class) => {
                get(this, (!is_unbound).then_some(instance), class.unwrap_or(instance.ty().as_value()))?
            }
        },
        => |this, instance, class| send(this, name!("__get__"), &[instance.into(), class.clone()])
    }
    descriptor_set {
        "__set__" |set, this, instance, value| set(this, instance, Some(value.clone()))?,
        "__delete__" |set, this, instance| set(this, instance, None)?,
        => |this, instance, value| set_or_delete(this, [name!("__set__"), name!("__delete__")], instance, value)
    }
    finalize { "__del__" |finalize, this| finalize(this)?, => |this| send(this, name!("__del__"), &[]).map(drop) }
    neg { "__neg__" |neg, this| neg(this)?, => |this| send(this, name!("__neg__"), &[]) }
    pos { "__pos__" |pos, this| pos(this)?, => |this| send(this, name!("__pos__"), &[]) }
    abs { "__abs__" |abs, this| abs(this)?, => |this| send(this, name!("__abs__"), &[]) }
    invert { "__invert__" |invert, this| invert(this)?, => |this| send(this, name!("__invert__"), &[]) }
    index { "__index__" |index, this| index(this)?, => |this| send(this, name!("__index__"), &[]) }
    int { "__int__" |int, this| int(this)?, => |this| send(this, name!("__int__"), &[]) }
    float { "__float__" |float, this| float(this)?, => |this| send(this, name!("__float__"), &[]) }
    call { also "__call__", => |this, args| send_args(this, name!("__call__"), args) }
    init { also "__init__", => |this, args| send_args(this, name!("__init__"), args) }
    new {
        also "__new__",
        => |class, args| crate::protocol::call_with_first(&class.get_attr(name!("__new__"))?, class, args)
    }
}

/// A wrapper's `N` arguments, and the next if it may have one more.
fn arguments<'a, const N: usize>(
    name: &str,
    args: Args<'a>,
    extra: usize,
) -> PyResult<([&'a Value; N], Option<&'a Value>)> {
    if !args.names.is_empty() {
        raise!(TYPE_ERROR, "wrapper {name}() takes no keyword arguments");
    }
    if !(N..=N + extra).contains(&args.values.len()) {
        raise!(TYPE_ERROR, "expected {N} argument{}, got {}", if N == 1 { "" } else { "s" }, args.values.len());
    }
    Ok((std::array::from_fn(|index| &args.values[index]), args.values.get(N)))
}

pub fn attribute_name(name: &Value) -> PyResult<&Str> {
    name.cast().ok_or_else(|| error!(TYPE_ERROR, "attribute name must be string, not '{}'", name.type_name()))
}

/// The wrapper of one of an operator's three methods.
fn call_operator<const OP: usize, const FORM: usize>(owner: &Type, this: &Value, args: Args) -> PyResult {
    let op = BinaryOp::ALL[OP];
    let ([other], modulus) = arguments(OPERATORS[OP], args, usize::from(op == BinaryOp::Pow))?;
    let (left, right) = if FORM == 1 { (other, this) } else { (this, other) };
    let slots = owner.slot(|slots| *slots);
    if let (Some(modulus), Some(pow_mod)) = (modulus.filter(|modulus| !modulus.is_none()), slots.pow_mod) {
        return pow_mod(left, right, modulus);
    }
    let (numeric, concat, repeat) = match FORM {
        2 => (slots.in_place[OP], slots.concat_in_place, slots.repeat_in_place),
        _ => (slots.binary[OP], slots.concat, slots.repeat),
    };
    match (numeric, op, concat, repeat) {
        (Some(operate), ..) => operate(left, right),
        (_, BinaryOp::Add, Some(concat), _) => concat(this, other),
        (_, BinaryOp::Mul, _, Some(repeat)) => repeat(this, other.to_isize_or(&exc::OVERFLOW_ERROR)?),
        _ => Ok(Value::NOT_IMPLEMENTED),
    }
}

pub(super) fn add_wrappers(ty: &Type, dict: &Dict) -> PyResult<()> {
    macro_rules! wrappers {
        ($($op:literal)*) => { [$([call_operator::<$op, 0>, call_operator::<$op, 1>, call_operator::<$op, 2>]),*] };
    }
    const WRAPPERS: [[Wrapper; 3]; OPERATORS.len()] = wrappers!(0 1 2 3 4 5 6 7 8 9 10 11 12 13);

    add_slot_wrappers(ty, dict)?;
    let own = ty.spec.slots;
    if own.call.is_some() {
        let call: Wrapper = |owner, this, args| owner.slot(|slots| slots.call).expect("it was declared")(this, args);
        dict.define("__call__", SlotWrapper::new(ty, name!("__call__"), call))?;
    }
    for &op in BinaryOp::ALL {
        let numeric = own.binary[op as usize].is_some();
        let in_place = own.in_place[op as usize].is_some();
        let on_sequences = match op {
            BinaryOp::Add => [own.concat.is_some(), false, own.concat_in_place.is_some()],
            BinaryOp::Mul => [own.repeat.is_some(), own.repeat.is_some(), own.repeat_in_place.is_some()],
            _ => [false; 3],
        };
        for form in (0..3).filter(|&form| [numeric, numeric, in_place][form] || on_sequences[form]) {
            let name = &operator_names(op)[form];
            dict.insert(name.into(), SlotWrapper::new(ty, name, WRAPPERS[op as usize][form]).into())?;
        }
    }
    Ok(())
}

/// Who defines the methods of one slot, as a class sees them.
enum Definer {
    /// The class adds none of them to its one base's.
    AsBefore,
    Nobody,
    /// They are all this built-in ancestor's own, so its slot can be called directly.
    Builtin(Type),
    Class,
}

/// A class, with a bit for the hash of each name that it has or inherits. It lacks most of those that are asked for.
struct Lineage<'a> {
    ty: &'a Type,
    hashes: [u64; 8],
    /// The bits are only for the class's own names, since its base's slots answer for the others.
    is_partial: bool,
}

impl Lineage<'_> {
    fn of(ty: &Type, is_partial: bool) -> Lineage<'_> {
        let mut hashes = [0; 8];
        let depth = if is_partial { 1 } else { usize::MAX };
        for class in ty.mro().items().iter().take(depth).filter_map(Value::cast::<crate::object::TypeData>) {
            for entry in class.class().dict.table.borrow().entries() {
                hashes[(entry.hash >> 14) as usize % 8] |= 1 << (entry.hash >> 8 & 63);
            }
        }
        Lineage { ty, hashes, is_partial }
    }

    #[inline(always)]
    fn may_have(&self, name: &Str) -> bool {
        self.hashes[(name.hash() >> 14) as usize % 8] & 1 << (name.hash() >> 8 & 63) != 0
    }

    #[inline(always)]
    fn definer(&self, names: &[&Str]) -> Definer {
        match names.iter().any(|name| self.may_have(name)) {
            true => self.look_for_definer(names),
            false if self.is_partial => Definer::AsBefore,
            false => Definer::Nobody,
        }
    }

    fn look_for_definer(&self, names: &[&Str]) -> Definer {
        let ty = self.ty;
        let mut definer = Definer::Nobody;
        for (name, method) in names
            .iter()
            .filter(|name| self.is_partial || self.may_have(name))
            .filter_map(|name| Some((name, ty.lookup(name)?)))
        {
            let owner = native_owner(&method, name).filter(|owner| ty.is_subtype(owner));
            definer = match (definer, owner) {
                (Definer::Nobody, Some(owner)) => Definer::Builtin(owner),
                (Definer::Builtin(earlier), Some(owner)) if earlier.is(&owner) => Definer::Builtin(owner),
                _ => return Definer::Class,
            };
        }
        definer
    }
}

/// Make a class's slots agree with the methods that it has or inherits.
pub(super) fn update_slots(ty: &Type) {
    let mro = ty.mro();
    let only_base = mro.items().get(1).and_then(Value::cast).filter(|base: &&Type| {
        let is_rest_of_order = base.mro().items().iter().map(Value::bits).eq(mro.items()[1..].iter().map(Value::bits));
        ty.bases().len() == 1
            && is_rest_of_order
            && mro.items()[0].is(ty.as_value())
            && std::ptr::eq(base.layout, ty.layout)
    });
    let (slots, python_operators) = slots_for(ty, only_base.map(handed_down_by));
    FINALIZERS_MAY_EXIST.update(|may| may || slots.finalize.is_some());
    ty.set_flag(flag::EQUAL_BY_IDENTITY, !overrides(ty, name!("__eq__")));
    ty.set_flag(flag::TELLS_ITS_CLASS, slots.get_attr.is_none() && !overrides(ty, name!("__class__")));
    ty.set_slots(slots);
    ty.python_operators.set(python_operators);
}

/// The slots of a class that derives from this one alone, and adds nothing.
fn handed_down_by(base: &Type) -> (Slots, u32) {
    static OF_BUILTINS: Global<RefCell<BTreeMap<u64, Slots>>> = Global::new(RefCell::new(BTreeMap::new()));
    if base.is_heap() {
        return (base.slot(|slots| *slots), base.python_operators.get());
    }
    let known = OF_BUILTINS.borrow().get(&base.as_value().bits()).copied();
    let (slots, python_operators) = known.map_or_else(|| slots_for(base, None), |slots| (slots, 0));
    if known.is_none() && python_operators == 0 {
        OF_BUILTINS.borrow_mut().insert(base.as_value().bits(), slots);
    }
    (slots, python_operators)
}

/// A class's slots and its `python_operators`, given those of its base if it has just one.
fn slots_for(ty: &Type, inherited: Option<(Slots, u32)>) -> (Slots, u32) {
    let lineage = &Lineage::of(ty, inherited.is_some());
    let (mut slots, mut python_operators) = inherited.unwrap_or((Slots::EMPTY, 0));
    inherit_slots(lineage, &mut slots);
    if ty.lookup(name!("__hash__")).is_some_and(|hash| hash.is_none()) {
        slots.hash = None;
    }
    // A built-in constructor trusts that the class is laid out as its own type is.
    if let Definer::Builtin(owner) = lineage.definer(&[name!("__new__")])
        && !std::ptr::eq(owner.layout, ty.layout)
    {
        slots.new =
            Some(|class, args| crate::protocol::call_with_first(&class.get_attr(name!("__new__"))?, class, args));
    }
    for &op in BinaryOp::ALL {
        let [forward, reflected, in_place] = operator_names(op);
        let index = op as usize;
        for (names, bit) in [(&[forward, reflected][..], index), (&[in_place], 16 + index)] {
            let (native, is_python) = match lineage.definer(names) {
                Definer::AsBefore => continue,
                Definer::Nobody if inherited.is_none() => continue,
                Definer::Nobody => (Slots::EMPTY, false),
                Definer::Class => (Slots::EMPTY, true),
                Definer::Builtin(owner) => (owner.slot(|slots| *slots), false),
            };
            python_operators = python_operators & !(1 << bit) | u32::from(is_python) << bit;
            match (op, bit == index) {
                (BinaryOp::Add, true) => slots.concat = native.concat,
                (BinaryOp::Mul, true) => slots.repeat = native.repeat,
                (BinaryOp::Pow, true) => slots.pow_mod = native.pow_mod,
                (BinaryOp::Add, false) => slots.concat_in_place = native.concat_in_place,
                (BinaryOp::Mul, false) => slots.repeat_in_place = native.repeat_in_place,
                _ => {}
            }
            if bit == index {
                slots.binary[index] = native.binary[index]
            } else {
                slots.in_place[index] = native.in_place[index]
            }
        }
    }
    (slots, python_operators)
}

#[inline(always)]
fn send_args(this: &Value, name: &Str, args: Args) -> PyResult {
    this.call_bound(&this.ty().lookup(name).ok_or_else(|| Error::new(&exc::ATTRIBUTE_ERROR, name))?, args)
}

fn send(this: &Value, name: &Str, positional: &[Value]) -> PyResult {
    send_args(this, name, Args::new(positional))
}

/// Call a method that a class may set to `None`, to say that its instances are not `what`.
fn send_unless_none(this: &Value, name: &Str, positional: &[Value], what: &str) -> PyResult {
    match this.ty().lookup(name) {
        Some(method) if !method.is_none() => this.call_bound(&method, Args::new(positional)),
        _ => raise!(TYPE_ERROR, "'{}' object is not {what}", this.type_name()),
    }
}

fn set_or_delete(this: &Value, [set, delete]: [&Str; 2], target: &Value, value: Option<Value>) -> PyResult<()> {
    match value {
        Some(value) => send(this, set, &[target.clone(), value]).map(drop),
        None => send(this, delete, std::slice::from_ref(target)).map(drop),
    }
}

fn text(result: Value, method: &str) -> PyResult<Str> {
    result.downcast().map_err(|other| error!(TYPE_ERROR, "{method} returned non-string (type {})", other.type_name()))
}

fn compare_by_method(this: &Value, other: &Value, op: Comparison) -> PyResult {
    match this.ty().lookup(comparison_name(op)) {
        Some(method) if method.ty().has(flag::BINDS_SELF) => {
            this.call_bound(&method, Args::new(std::slice::from_ref(other)))
        }
        method => match method.map(|method| method.bind(Some(this), this.ty())) {
            Some(Ok(bound)) => bound.call_on(other),
            Some(Err(error)) => error.unless(&exc::ATTRIBUTE_ERROR).map(|()| Value::NOT_IMPLEMENTED),
            None => Ok(Value::NOT_IMPLEMENTED),
        },
    }
}

fn iter_by_method(this: &Value) -> PyResult {
    iter_answer(send_unless_none(this, name!("__iter__"), &[], "iterable")?)
}

pub fn iter_answer(iterator: Value) -> PyResult {
    if !iterator.is_iterator() {
        raise!(TYPE_ERROR, "iter() returned non-iterator of type '{}'", iterator.type_name());
    }
    Ok(iterator)
}

fn hash_by_method(this: &Value) -> PyResult<i64> {
    let result = send(this, name!("__hash__"), &[])?;
    let Some(hash) = Int::of(&result) else { raise!(TYPE_ERROR, "__hash__ method should return an integer") };
    match hash.to_i64() {
        Some(hash) => Ok(if hash == -1 { -2 } else { hash }),
        None => crate::types::int::INT.slot(|slots| slots.hash).unwrap_or(Value::hash)(&result),
    }
}

fn truth_by_method(this: &Value) -> PyResult<bool> {
    if this.ty().lookup(name!("__bool__")).is_some_and(|method| method.is_none()) {
        raise!(TYPE_ERROR, "'{}' cannot be interpreted as a boolean", this.type_name());
    }
    truth_answer(&send(this, name!("__bool__"), &[])?)
}

pub fn truth_answer(truth: &Value) -> PyResult<bool> {
    truth.as_bool().ok_or_else(|| error!(TYPE_ERROR, "__bool__ should return bool, returned {}", truth.type_name()))
}

fn len_by_method(this: &Value) -> PyResult<usize> {
    len_answer(&send(this, name!("__len__"), &[])?)
}

pub fn len_answer(len: &Value) -> PyResult<usize> {
    let len = len.to_index()?;
    if len.is_negative() {
        raise!(VALUE_ERROR, "__len__() should return >= 0");
    }
    Ok(Value::from(len).to_isize_or(&exc::OVERFLOW_ERROR)? as usize)
}
