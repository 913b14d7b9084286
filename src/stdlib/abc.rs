//! `_abc`: which classes belong to an abstract class, by registration or otherwise.

use std::cell::{Cell, OnceCell, RefCell};

use rustc_hash::FxHashMap;

use crate::object::TypeData;
use crate::object::weak::Weak;
use crate::prelude::*;
use crate::types::class::{is_subclass, relations};
use crate::types::function::FunctionData;
use crate::types::module::NativeModule;
use crate::types::set::Set;
use crate::types::weakref;
use crate::vm::library::FOLDER;
use crate::vm::routine::Routine;

pub static MODULE: NativeModule =
    NativeModule { name: "_abc", doc: "Support for abc.", functions: &[FUNCTIONS], types: &[], attributes: None };

per_interpreter! {
    /// A registration anywhere may turn a refusal into a yes.
    static REGISTRATIONS: Cell<u64> = Cell::new(0);
    /// The code of the library's `ABCMeta.__instancecheck__` and `__subclasscheck__`, which only call ours.
    static HOOKS: OnceCell<[Routine; 2]> = OnceCell::new();
}

/// Classes by their addresses. It does not keep them alive, and a built-in type needs no watching.
#[derive(Default)]
struct Classes(RefCell<FxHashMap<u64, Result<Weak, Value>>>);

fn target(entry: &Result<Weak, Value>) -> Option<Value> {
    entry.as_ref().map_or_else(|builtin| Some(builtin.clone()), |weak| weak.target())
}

impl Classes {
    fn contains(&self, class: &Value) -> bool {
        self.0.borrow().get(&class.bits()).and_then(target).is_some()
    }

    fn add(&self, class: &Value) -> PyResult<()> {
        let is_builtin = class.cast().is_some_and(|class: &Type| !class.is_heap());
        let entry = if is_builtin { Err(class.clone()) } else { Ok(weakref::reference(class, None)?) };
        let mut classes = self.0.borrow_mut();
        if classes.len() == classes.capacity() {
            classes.retain(|_, entry| target(entry).is_some());
            let live = classes.len();
            classes.reserve(live);
        }
        classes.insert(class.bits(), entry);
        Ok(())
    }

    fn all(&self) -> Vec<Value> {
        self.0.borrow().values().filter_map(target).collect()
    }

    fn references(&self) -> PyResult {
        let set = Set::new();
        self.all().iter().try_for_each(|class| set.add(weakref::reference(class, None)?.into()))?;
        Ok(set.into())
    }
}

#[derive(Default)]
struct Membership {
    registered: Classes,
    accepted: Classes,
    refused: Classes,
    /// The count of registrations for which the refusals hold.
    refused_at: Cell<u64>,
}

payload!(Membership, MEMBERSHIP);

py_type! {
    /// The classes registered with one abstract class, and the answers that it has given.
    static MEMBERSHIP: Membership = "_abc._abc_data" {}
}

fn membership(class: &Value) -> PyResult<Ref<Membership>> {
    let found = class.cast().and_then(|class: &Type| class.lookup(name!("_abc_impl")));
    let found = found.map_or_else(|| class.get_attr(name!("_abc_impl")), Ok)?;
    found.downcast().map_err(|_| error!(TYPE_ERROR, "_abc_impl is set to a wrong type"))
}

impl Membership {
    fn known_verdict(&self, candidate: &Value) -> Option<bool> {
        if self.refused_at.replace(REGISTRATIONS.get()) != REGISTRATIONS.get() {
            self.refused.0.take();
        }
        if self.accepted.contains(candidate) { Some(true) } else { self.refused.contains(candidate).then_some(false) }
    }

    fn admits(&self, class: &Value, candidate: &Type) -> PyResult<bool> {
        let verdict = class.call_method(name!("__subclasshook__"), &[candidate.into()])?;
        if !verdict.is_not_implemented() {
            let wrong =
                || error!(ASSERTION_ERROR, "__subclasshook__ must return either False, True, or NotImplemented");
            return verdict.as_bool().ok_or_else(wrong);
        }
        let is_under_any = |classes: &[Value]| {
            classes.iter().try_fold(false, |found, class| Ok(found || is_subclass(candidate.as_value(), class)?))
        };
        if class.cast().is_some_and(|class| candidate.is_subtype(class))
            || self.registered.contains(candidate.as_value())
            || is_under_any(&self.registered.all())?
        {
            return Ok(true);
        }
        let children = class.call_method(name!("__subclasses__"), &[])?;
        if !children.is_a(&crate::types::list::LIST) {
            raise!(TYPE_ERROR, "__subclasses__() must return a list");
        }
        is_under_any(&children.to_buffer()?)
    }
}

fn routine_of(hook: &Value) -> Option<Routine> {
    hook.exact::<FunctionData>().map(|function| function.routine.get())
}

/// Learn the library's hooks, from the first class that has them.
fn note_hooks(metaclass: &Type) {
    let is_librarys = |routine: &Routine| routine.compiled().source.file_name.strip_prefix(FOLDER) == Some("/abc.py");
    let hook = |name| routine_of(&metaclass.lookup(name)?).filter(is_librarys);
    if HOOKS.get().is_none()
        && let Some(hooks) = hook(name!("__instancecheck__")).zip(hook(name!("__subclasscheck__")))
    {
        HOOKS.get_or_init(|| hooks.into());
        relations::RECALL.set(Some(recall));
    }
}

/// What one of those hooks would find in the cache.
fn recall(hook: &Value, class: &Value, subject: &Value) -> Option<bool> {
    let (hook, [for_instances, for_classes]) = (routine_of(hook)?, HOOKS.get()?);
    let candidate = match hook.is(for_instances) {
        true => Some(subject.ty()).filter(|actual| !actual.may_claim_another_class())?.as_value(),
        false => hook.is(for_classes).then_some(subject)?,
    };
    class.cast::<TypeData>()?.lookup(name!("_abc_impl"))?.cast::<Membership>()?.known_verdict(candidate)
}

fn is_abstract(member: &Value) -> PyResult<bool> {
    member.try_get_attr(name!("__isabstractmethod__"))?.map_or(Ok(false), |flag| flag.is_true())
}

/// The abstract methods that a class declares, and those of its bases that it has not supplied.
fn abstract_names(class: &Type) -> PyResult<Set> {
    let names = List::new();
    for (name, member) in class.own_attributes()?.iter() {
        is_abstract(&member)?.then(|| names.push(name)).transpose()?;
    }
    for base in class.bases().items() {
        let inherited =
            base.cast().filter(|base: &&Type| base.is_heap()).and_then(|base| base.own(name!("__abstractmethods__")));
        for name in inherited.map(|names| names.to_buffer()).transpose()?.into_iter().flatten() {
            let member = class.as_value().try_get_attr(crate::types::class::dunder::attribute_name(&name)?)?;
            member.map_or(Ok(false), |member| is_abstract(&member))?.then(|| names.push(name)).transpose()?;
        }
    }
    Set::frozen(names.as_value())
}

const PATTERN_KINDS: u32 = flag::SEQUENCE | flag::MAPPING;

/// Have a class match the kind of pattern that its `__abc_tpflags__` names, in the bits of `__flags__`.
fn take_pattern_kind(class: &Type) -> PyResult<()> {
    let Some(bits) = class.own(name!("__abc_tpflags__")).filter(|_| class.is_heap()) else { return Ok(()) };
    class.define(name!("__abc_tpflags__"), None)?;
    let kind = match bits.to_isize().unwrap_or(0) >> 5 & 3 {
        0 => return Ok(()),
        1 => flag::SEQUENCE,
        2 => flag::MAPPING,
        _ => raise!(TYPE_ERROR, "__abc_tpflags__ cannot be both Py_TPFLAGS_SEQUENCE and Py_TPFLAGS_MAPPING"),
    };
    match_as(class, kind);
    Ok(())
}

fn match_as(class: &Type, kind: u32) {
    if kind != 0 && class.is_heap() {
        class.for_each_descendant(|class| {
            class.set_flag(PATTERN_KINDS, false);
            class.set_flag(kind, true);
        });
    }
}

functions! { static FUNCTIONS;
    /// A value that changes whenever any abstract class registers a subclass.
    fn get_cache_token() -> u64 { Ok(REGISTRATIONS.get()) }

    /// Set up a new abstract class.
    fn _abc_init(class: &Type, /) {
        class.as_value().set_attr(name!("__abstractmethods__"), abstract_names(class)?)?;
        class.as_value().set_attr(name!("_abc_impl"), Ref::alloc(Membership::default()))?;
        note_hooks(class.ty());
        take_pattern_kind(class)
    }

    /// Count `subclass` as a subclass, although it inherits nothing.
    fn _abc_register(class: &Value, subclass: &Value, /) -> &Value {
        let Some(newcomer) = subclass.cast::<TypeData>() else { raise!(TYPE_ERROR, "Can only register classes") };
        if !is_subclass(subclass, class)? {
            if is_subclass(class, subclass)? {
                raise!(RUNTIME_ERROR, "Refusing to create an inheritance cycle");
            }
            membership(class)?.registered.add(subclass)?;
            REGISTRATIONS.update(|count| count + 1);
            match_as(newcomer, class.cast().map_or(0, |class: &Type| class.flags() & PATTERN_KINDS));
        }
        Ok(subclass)
    }

    /// Whether an object's class, or the one that it claims, belongs.
    fn _abc_instancecheck(class: &Value, instance: &Value, /) -> Value {
        let actual = instance.ty().to_value();
        let may_claim = instance.ty().may_claim_another_class();
        let claimed = if may_claim { instance.try_get_attr(name!("__class__"))? } else { None }.unwrap_or_else(|| actual.clone());
        let ask = |candidate: &Value| class.call_method(name!("__subclasscheck__"), std::slice::from_ref(candidate));
        match membership(class)?.known_verdict(&claimed) {
            Some(verdict) if verdict || claimed.is(&actual) => Ok(verdict.into()),
            _ => ask(&claimed).and_then(|verdict| if claimed.is(&actual) || verdict.is_true()? { Ok(verdict) } else { ask(&actual) }),
        }
    }

    /// Whether a class belongs.
    fn _abc_subclasscheck(class: &Value, subclass: &Value, /) -> bool {
        let Some(candidate) = subclass.cast() else { raise!(TYPE_ERROR, "issubclass() arg 1 must be a class") };
        let known = membership(class)?;
        if let Some(verdict) = known.known_verdict(subclass) {
            return Ok(verdict);
        }
        let verdict = known.admits(class, candidate)?;
        if verdict { &known.accepted } else { &known.refused }.add(subclass).map(|()| verdict)
    }

    /// Weak references to the registered, the accepted and the refused, and the token for which the refusals hold.
    fn _get_dump(class: &Value, /) -> Tuple {
        let Membership { registered, accepted, refused, refused_at } = &*membership(class)?;
        Ok(Tuple::from([registered.references()?, accepted.references()?, refused.references()?, refused_at.get().into()]))
    }
    /// Forget the registrations.
    fn _reset_registry(class: &Value, /) { membership(class).map(|known| drop(known.registered.0.take())) }
    /// Forget the answers.
    fn _reset_caches(class: &Value, /) { membership(class).map(|known| drop((known.accepted.0.take(), known.refused.0.take()))) }
}
