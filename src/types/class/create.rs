//! Making a class: the `class` statement, and `type(name, bases, namespace)`.

use std::ptr;

use super::{Class, TYPE, dunder};
use crate::object::TypeData;
use crate::prelude::*;
use crate::protocol::{Arguments, call_with_first};
use crate::types::cell::CellData;
use crate::types::descriptor::{GetSet, Member};
use crate::types::function::{Function, FunctionData};
use crate::types::object::OBJECT;
use crate::types::property::{CLASS_METHOD, STATIC_METHOD, wrap};
use crate::types::str::StrData;
use crate::types::supers::{SUPER, lookup_after};
use crate::types::tuple::TupleData;
use crate::upcalls::Frame;

/// The most derived of a metaclass and those of the bases.
fn most_derived(metaclass: &Type, bases: &[Value]) -> PyResult<Type> {
    let winner = bases.iter().map(Value::ty).try_fold(metaclass, |winner, rival| match () {
        () if winner.is_subtype(rival) => Ok(winner),
        () if rival.is_subtype(winner) => Ok(rival),
        () => raise!(
            TYPE_ERROR,
            "metaclass conflict: the metaclass of a derived class must be a (non-strict) subclass of the \
             metaclasses of all its bases"
        ),
    });
    winner.cloned()
}

/// Run a class statement.
pub fn build_class(body: &Function, name: &Str, written_bases: &[Value], options: Dict) -> PyResult {
    let written_bases = Tuple::from_slice(written_bases)?;
    let mut bases = Vec::new();
    for base in written_bases.items() {
        let stand_in =
            if base.cast::<TypeData>().is_some() { None } else { base.try_get_attr(name!("__mro_entries__"))? };
        match stand_in
            .map(|entries| entries.call_on(written_bases.as_value()))
            .transpose()?
            .map(Value::downcast::<TupleData>)
        {
            Some(Ok(entries)) => bases.extend_from_slice(entries.items()),
            Some(Err(_)) => raise!(TYPE_ERROR, "__mro_entries__ must return a tuple"),
            None => bases.push(base.clone()),
        }
    }
    let is_as_written = bases.iter().map(Value::bits).eq(written_bases.items().iter().map(Value::bits));
    let metaclass = options
        .remove(name!("metaclass").as_value())?
        .unwrap_or_else(|| bases.first().map_or(&*TYPE, Value::ty).into());
    let metaclass =
        metaclass.cast().map_or(Ok(metaclass.clone()), |metaclass| most_derived(metaclass, &bases).map(Value::from))?;
    let bases = Value::from(Tuple::collect(bases)?);

    let namespace = match metaclass.try_get_attr(name!("__prepare__"))? {
        Some(prepare) => prepare.call_with(Arguments::new(&[name.into(), bases.clone()], Some(&options))?.args())?,
        None => Dict::new().into(),
    };
    if namespace.ty().slot(|slots| slots.get_item).is_none() {
        let metaclass = metaclass.cast().map_or("<metaclass>".to_owned(), Type::full_name);
        raise!(TYPE_ERROR, "{metaclass}.__prepare__() must return a mapping, not {}", namespace.type_name());
    }
    let cell = crate::upcalls::run_in_namespace(body, Some(&namespace))?;
    if !is_as_written {
        namespace.set_item(name!("__orig_bases__").as_value(), written_bases.into())?;
    }
    let class = metaclass.call_with(Arguments::new(&[name.into(), bases, namespace], Some(&options))?.args())?;
    match cell.cast::<CellData>().filter(|_| class.cast::<TypeData>().is_some()).map(|cell| cell.value.get().present())
    {
        Some(None) => raise!(
            RUNTIME_ERROR,
            "__class__ not set defining '{name}' as {}. Was __classcell__ propagated to type.__new__?",
            class.repr()?
        ),
        Some(Some(other)) if !other.is(&class) => {
            raise!(TYPE_ERROR, "__class__ set to {} defining '{name}' as {}", other.repr()?, class.repr()?)
        }
        _ => Ok(class),
    }
}

/// The ancestor that last added to the layout of a class's instances.
fn solid_base(class: &Type) -> Type {
    let adds_nothing =
        |class: &Type, base: &Type| ptr::eq(class.layout, base.layout) && class.member_count() == base.member_count();
    let ancestors =
        std::iter::successors(Some(class.clone()), |class| class.base().filter(|base| adds_nothing(class, base)));
    ancestors.last().unwrap_or_else(|| class.clone())
}

/// The base whose instances' layout includes that of every other's.
pub(super) fn best_base(bases: &[Value]) -> PyResult<Type> {
    let mut best: Option<(&Type, Type)> = None;
    for base in bases {
        let Some(base) = base.cast::<TypeData>() else { raise!(TYPE_ERROR, "bases must be types") };
        if !base.has(flag::SUBCLASSABLE) {
            raise!(TYPE_ERROR, "type '{}' is not an acceptable base type", base.full_name());
        }
        let solid = solid_base(base);
        match &best {
            Some((_, winner)) if winner.is_subtype(&solid) => {}
            Some((_, winner)) if !solid.is_subtype(winner) => {
                raise!(TYPE_ERROR, "multiple bases have instance lay-out conflict")
            }
            _ => best = Some((base, solid)),
        }
    }
    Ok(best.map_or(&*OBJECT, |(base, _)| base).clone())
}

/// The C3 order of a class and its ancestors.
pub(super) fn linearise(class: &Type) -> PyResult<Vec<Value>> {
    let bases = class.bases();
    let name = |class: &Value| class.cast().map(Type::name).map(|name| name.to_string()).unwrap_or_default();
    if let Some((_, repeated)) =
        bases.items().iter().enumerate().find(|(at, base)| bases.items()[..*at].iter().any(|other| other.is(base)))
    {
        raise!(TYPE_ERROR, "duplicate base class {}", name(repeated));
    }
    let orders: Vec<Tuple> = bases.items().iter().filter_map(Value::cast).map(Type::mro).collect();
    if let [only] = &orders[..] {
        return Ok(std::iter::once(class.as_value()).chain(only.items()).cloned().collect());
    }
    let mut pending: Vec<&[Value]> = orders.iter().chain([&bases]).map(|order| order.items()).collect();
    let mut order = vec![class.to_value()];
    loop {
        pending.retain(|rest| !rest.is_empty());
        let is_free = |head: &&Value| !pending.iter().any(|rest| rest[1..].iter().any(|later| later.is(head)));
        let Some(next) = pending.iter().map(|rest| &rest[0]).find(is_free) else { break };
        pending.iter_mut().filter(|rest| rest[0].is(next)).for_each(|rest| *rest = &rest[1..]);
        order.push(next.clone());
    }
    if !pending.is_empty() {
        let heads =
            pending.iter().enumerate().filter(|(at, rest)| !pending[..*at].iter().any(|other| other[0].is(&rest[0])));
        let heads = heads.map(|(_, rest)| name(&rest[0])).collect::<Vec<_>>().join(", ");
        raise!(TYPE_ERROR, "Cannot create a consistent method resolution order (MRO) for bases {heads}");
    }
    Ok(order)
}

/// Work out a class's MRO, through its metaclass's `mro` if that has its own.
pub(super) fn update_mro(class: &Type) -> PyResult<()> {
    let mro = match class.is_exact() {
        true => Tuple::collect(linearise(class)?)?,
        false => Tuple::from_iterable(&class.as_value().call_special(name!("mro"), &[])?.unwrap_or_default())?,
    };
    let solid = solid_base(class);
    let inherits_layout = |ancestor: &Type| {
        std::iter::successors(Some(solid.clone()), Type::base).any(|own| own.is(&solid_base(ancestor)))
    };
    for ancestor in mro.items() {
        let Some(ancestor) = ancestor.cast::<TypeData>() else {
            raise!(TYPE_ERROR, "mro() returned a non-class ('{}')", ancestor.type_name())
        };
        if !class.is_exact() && !inherits_layout(ancestor) {
            raise!(TYPE_ERROR, "mro() returned base with unsuitable layout ('{}')", ancestor.full_name());
        }
    }
    // A metaclass may name any class in an MRO.
    let bases = class.bases();
    let bases = || bases.items().iter().filter_map(Value::cast::<TypeData>);
    let is_reachable = |ancestor: &Value| {
        ancestor.is(class.as_value()) || bases().any(|base| ancestor.cast().is_some_and(|it| base.is_subtype(it)))
    };
    let is_regular = class.is_exact() || mro.items().iter().all(is_reachable);
    class.class().hears_of_changes.set(is_regular && bases().all(|base| base.class().hears_of_changes.get()));
    class.class().mro.set(mro);
    class.for_each_descendant(Type::note_change);
    dunder::update_slots(class);
    Ok(())
}

/// What `__slots__` asks for.
struct Members {
    names: Vec<Str>,
    has_dict: bool,
    has_weakref: bool,
}

fn members(class_name: &Str, base: &Type, namespace: &Dict) -> PyResult<Members> {
    let Some(slots) = namespace.get_name(name!("__slots__")) else {
        return Ok(Members { names: Vec::new(), has_dict: true, has_weakref: true });
    };
    let slots = if slots.cast::<StrData>().is_some() { Tuple::from([slots]) } else { Tuple::from_iterable(&slots)? };
    let mut members = Members { names: Vec::new(), has_dict: false, has_weakref: false };
    for name in slots.items() {
        let Some(name) = name.cast::<StrData>() else {
            raise!(TYPE_ERROR, "__slots__ items must be strings, not '{}'", name.type_name())
        };
        let text = name.to_string();
        let class_name = class_name.to_string();
        let is_private = text.starts_with("__") && !text.ends_with("__") && class_name.contains(|letter| letter != '_');
        let name =
            if is_private { Str::from(format!("_{}{text}", class_name.trim_start_matches('_'))) } else { name.clone() };
        match &*text {
            _ if !name.is_identifier() => raise!(TYPE_ERROR, "__slots__ must be identifiers"),
            "__dict__" if members.has_dict || base.has(flag::HAS_DICT) => {
                raise!(TYPE_ERROR, "__dict__ slot disallowed: we already got one")
            }
            "__weakref__" if members.has_weakref || base.lookup(name!("__weakref__")).is_some() => {
                raise!(TYPE_ERROR, "__weakref__ slot disallowed: we already got one")
            }
            "__dict__" => members.has_dict = true,
            "__weakref__" => members.has_weakref = true,
            _ if base.layout.fixed_size().is_none() && !base.is_subtype(&crate::types::str::STR) => {
                raise!(TYPE_ERROR, "nonempty __slots__ not supported for subtype of '{}'", base.full_name())
            }
            _ if namespace.find_name(&name).is_some() && text != "__qualname__" => {
                raise!(VALUE_ERROR, "'{name}' in __slots__ conflicts with class variable")
            }
            _ => members.names.push(name.interned()?),
        }
    }
    Ok(members)
}

pub(super) fn check_name(name: &Str) -> PyResult<()> {
    if name.to_str()?.contains('\0') {
        raise!(VALUE_ERROR, "type name must not contain null characters");
    }
    Ok(())
}

/// Add what every class has, and wrap the methods that are static or class methods without saying so.
fn complete_namespace(dict: &Dict) -> PyResult<()> {
    let absent = |name: &Str| dict.find_name(name).is_none();
    if let Some(module) = Frame::with_current(|frame| frame?.routine().globals.get_name(name!("__name__")))
        && absent(name!("__module__"))
    {
        dict.define("__module__", module)?;
    }
    if let Some::<&Str>(doc) =
        dict.get_name(name!("__doc__")).as_ref().and_then(Value::cast).filter(|doc: &&Str| !doc.is_ascii())
    {
        doc.to_str()?;
    }
    if absent(name!("__hash__")) && !absent(name!("__eq__")) {
        dict.define("__hash__", ())?;
    }
    let implicit = [
        (name!("__new__"), &STATIC_METHOD),
        (name!("__init_subclass__"), &CLASS_METHOD),
        (name!("__class_getitem__"), &CLASS_METHOD),
    ];
    for (name, kind) in implicit {
        if let Some(function) = dict.get_name(name).filter(|function| function.exact::<FunctionData>().is_some()) {
            dict.insert(name.into(), wrap(kind, function))?;
        }
    }
    Ok(())
}

/// `type.__new__`.
pub(super) fn new_class(metaclass: &Type, name: &Str, bases: &Tuple, namespace: &Dict, args: Args) -> PyResult {
    if bases
        .items()
        .iter()
        .any(|base| base.cast::<TypeData>().is_none() && base.ty().lookup(name!("__mro_entries__")).is_some())
    {
        raise!(TYPE_ERROR, "type() doesn't support MRO entry resolution; use types.new_class()");
    }
    let winner = most_derived(metaclass, bases.items())?;
    let constructor = |metaclass: &Type| metaclass.lookup(name!("__new__")).map(|new| new.bits());
    if !winner.is(metaclass) && constructor(&winner) != constructor(&TYPE) {
        return call_with_first(&winner.as_value().get_attr(name!("__new__"))?, winner.as_value(), args);
    }
    check_name(name)?;
    let bases = if bases.is_empty() { Tuple::from([OBJECT.to_value()]) } else { bases.clone() };
    let base = best_base(bases.items())?;
    let dict = Dict::new();
    dict.merge(namespace.as_value())?;
    let members = members(name, &base, &dict)?;
    let qualname = dict.remove(name!("__qualname__").as_value())?.map_or(Ok(name.clone()), Value::downcast);
    let qualname =
        qualname.map_err(|other| error!(TYPE_ERROR, "type __qualname__ must be a str, not {}", other.type_name()))?;
    let mut cells = Vec::new();
    for name in [name!("__classcell__"), name!("__classdictcell__")] {
        let cell = dict.remove(name.as_value())?.map(Value::downcast::<CellData>).transpose();
        cells.push(cell.map_err(|other| {
            error!(TYPE_ERROR, "{name} must be a nonlocal cell, not <class '{}'>", other.type_name())
        })?);
    }
    complete_namespace(&dict)?;

    let inherited =
        bases.items().iter().filter_map(Value::cast::<TypeData>).fold(0, |flags, base| flags | base.flags());
    let adds_dict = members.has_dict && inherited & flag::HAS_DICT == 0 && !base.is_subtype(&TYPE);
    let flags = inherited & (flag::HAS_DICT | flag::MATCHES_SELF) | if adds_dict { flag::HAS_DICT } else { 0 };
    let class = Type::alloc_as(&winner, TypeData::derived(&base, flags, members.names.len() as u32));
    let provisional_mro = Tuple::from([class.to_value()]);
    class
        .class
        .get_or_init(|| Class::new(name.clone(), qualname, Some(base.clone()), bases, provisional_mro, dict.clone()));
    for (name, index) in members.names.into_iter().zip(base.member_count()..) {
        dict.insert(name.to_value(), Member::new(&class, name, index).into())?;
    }
    let may_be_weakly_held = base.layout.fixed_size().is_some() || base.is_subtype(&crate::types::str::STR);
    let adds_weakref = members.has_weakref && base.lookup(name!("__weakref__")).is_none() && may_be_weakly_held;
    let standard = [
        (name!("__dict__"), adds_dict.then(|| GetSet::instance_dict(&class).into())),
        (
            name!("__weakref__"),
            (adds_weakref && !base.is_subtype(&TYPE)).then(|| GetSet::weak_references(&class).into()),
        ),
        (name!("__doc__"), Some(Value::NONE)),
    ];
    for (name, value) in standard.into_iter().filter(|(name, _)| dict.find_name(name).is_none()) {
        value.map(|value| dict.insert(name.into(), value)).transpose()?;
    }
    for (cell, content) in cells.iter().zip([class.to_value(), crate::types::dict::proxy(dict.to_value())]) {
        cell.iter().for_each(|cell| cell.value.set(content.clone()));
    }
    update_mro(&class)?;
    class.register_with_bases();
    inherit_from_mro(&class);
    announce(&class, args).map(|()| class.into())
}

/// Take the kind of collection from the nearest ancestor that has one, and guess how many
/// attributes instances will have from what the methods assign.
fn inherit_from_mro(class: &Type) {
    let mro = class.mro();
    let ancestors = || mro.items().iter().filter_map(Value::cast::<TypeData>);
    let kind = ancestors().map(|ancestor| ancestor.flags() & (flag::SEQUENCE | flag::MAPPING)).find(|&kind| kind != 0);
    class.set_flag(kind.unwrap_or(0), true);
    if class.has(flag::HAS_DICT) {
        let assigned = ancestors()
            .filter_map(|ancestor| ancestor.own(name!("__static_attributes__"))?.downcast::<TupleData>().ok());
        let names: std::collections::BTreeSet<u64> =
            assigned.flat_map(|names| names.items().iter().map(Value::bits).collect::<Vec<_>>()).collect();
        // The members of an enumeration get five more from code outside their class.
        let count = names.len() + if class.own(name!("_member_map_")).is_some() { 5 } else { 0 };
        // A block's size is a multiple of two words, so this may be free.
        class.expect_attributes(count | 1);
    }
}

/// Call `__set_name__` and `__init_subclass__`.
fn announce(class: &Type, args: Args) -> PyResult<()> {
    for (name, value) in class.own_attributes()?.iter() {
        if let Err(error) = value.call_special(name!("__set_name__"), &[class.into(), name.clone()]) {
            let kind = value.type_name();
            let name = name.repr()?;
            return Err(error
                .with_note(format!("Error calling __set_name__ on '{kind}' instance {name} in '{}'", class.name())));
        }
    }
    let options = Args { values: &args.values[args.positional().len()..], names: args.names };
    let hook = name!("__init_subclass__");
    if options.values.is_empty()
        && lookup_after(class, class, hook).zip(OBJECT.own(hook)).is_some_and(|(a, b)| a.is(&b))
    {
        return Ok(());
    }
    SUPER.as_value().call(&[class.into(), class.into()])?.get_attr(hook)?.call_with(options).map(drop)
}
