//! `super`: attribute lookup that starts further along the MRO.

use super::cell::CellData;
use crate::compile::CellId;
use crate::object::TypeData;
use crate::prelude::*;
use crate::protocol::generic_get_attr;
use crate::upcalls::Frame;

#[derive(Default)]
pub struct SuperData {
    after: Field<Option<Type>>,
    this: Field<Value>,
    /// The class whose MRO is searched; none if there is no instance yet.
    searched: Field<Option<Type>>,
}

type Super = Ref<SuperData>;

payload!(SuperData, SUPER, trace: after, this, searched);

py_type! {
    /// Finds the attributes that the classes after a given one in the MRO define.
    pub static SUPER: SuperData = "super" {
        flags: SUBCLASSABLE,
        methods: [METHODS],
        slots: { get_attr: Super::get_attr, descriptor_get: Super::bind, repr: Super::repr },
    }
}

/// What the first class to come after `after` in the MRO of `searched` has under `name`.
pub fn lookup_after(after: &Type, searched: &Type, name: &Str) -> Option<Value> {
    let mro = searched.mro();
    let later = &mro.items()[mro.items().iter().position(|class| class.is(after.as_value()))? + 1..];
    let next = later.first()?.cast::<TypeData>()?;
    // With single inheritance, the rest is the next class's own order, whose lookups are cached.
    if next.mro().items().iter().map(Value::bits).eq(later.iter().map(Value::bits)) {
        return next.lookup(name);
    }
    later.iter().filter_map(Value::cast::<TypeData>).find_map(|class| class.own(name))
}

/// The class whose MRO `super(after, this)` searches, unless `this` only claims to be of one.
#[inline]
pub fn searched_for<'a>(after: &Type, this: &'a Value) -> Option<&'a Type> {
    let derives = |class: &&Type| class.is_subtype(after);
    this.cast().filter(derives).or_else(|| Some(this.ty()).filter(derives))
}

/// The class and the instance of the method that called `super()`.
fn implicit_arguments(frame: Option<&Frame>) -> PyResult<(Type, Value)> {
    let Some(frame) = frame else { raise!(RUNTIME_ERROR, "super(): no current frame") };
    let code = frame.routine().compiled();
    if code.parameters.positional == 0 {
        raise!(RUNTIME_ERROR, "super(): no arguments");
    }
    let first = frame.locals()[0].get();
    let first =
        first.cast::<CellData>().filter(|_| code.locals[0].is_cell).map_or(first.clone(), |cell| cell.value.get());
    let Some(this) = first.present() else { raise!(RUNTIME_ERROR, "super(): arg[0] deleted") };
    let Some(index) = code.free.iter().position(|(name, _)| &**name == "__class__") else {
        raise!(RUNTIME_ERROR, "super(): __class__ cell not found")
    };
    match frame.cell(CellId::Free(index as u32)).value.get().present().map(Value::downcast) {
        Some(Ok(class)) => Ok((class, this)),
        Some(Err(other)) => raise!(RUNTIME_ERROR, "super(): __class__ is not a type ({})", other.type_name()),
        None => raise!(RUNTIME_ERROR, "super(): empty __class__ cell"),
    }
}

fn class_to_search(after: &Type, this: &Value) -> PyResult<Type> {
    let derives = |class: &&Type| class.is_subtype(after);
    if let Some(class) = searched_for(after, this) {
        return Ok(class.clone());
    }
    if let Some(claimed) = this.try_get_attr(name!("__class__"))?.as_ref().and_then(Value::cast).filter(derives) {
        return Ok(claimed.clone());
    }
    let given = this.cast().map_or_else(
        || format!("instance of {}", this.type_name()),
        |class: &Type| format!("type {}", class.full_name()),
    );
    raise!(TYPE_ERROR, "super(type, obj): obj ({given}) is not an instance or subtype of type ({}).", after.full_name())
}

impl Super {
    fn get_attr(&self, name: &Str) -> PyResult<Option<Value>> {
        if let (Some(after), Some(searched)) = (self.after.get(), self.searched.get())
            && name != "__class__"
            && let Some(found) = lookup_after(&after, &searched, name)
        {
            return found
                .bind(Some(&self.this.get()).filter(|this| !this.is(searched.as_value())), &searched)
                .map(Some);
        }
        generic_get_attr(self.as_value(), name)
    }

    fn bind(&self, instance: Option<&Value>, _class: &Value) -> PyResult {
        match instance.filter(|_| self.searched.get().is_none()) {
            Some(instance) => self.ty().as_value().call(&[self.after.get().into(), instance.clone()]),
            None => Ok(self.into()),
        }
    }

    fn repr(&self) -> PyResult<Str> {
        let after = self.after.get().map_or("NULL".to_owned(), |class| class.full_name());
        let this = self.searched.get().map_or("NULL".to_owned(), |class| format!("<{} object>", class.full_name()));
        Ok(format!("<super: <class '{after}'>, {this}>").into())
    }
}

methods! { static METHODS;
    /// Make a `super` that is not aimed at anything yet.
    fn __new__(class: &Type, .._args) -> Super { Ok(Ref::alloc_as(class, SuperData::default())) }
    /// Search after `type` in the MRO of `object`; by default, the enclosing class and the method's first argument.
    fn __init__(proxy: &Super, r#type?: &Value, object: Value = Value::NONE, /) {
        let (after, this) = match r#type.map(|class| class.cast().ok_or(class)) {
            Some(Ok::<&Type, _>(after)) => (after.clone(), object),
            Some(Err(other)) => raise!(TYPE_ERROR, "super() argument 1 must be a type, not {}", other.type_name()),
            None => Frame::with_current(implicit_arguments)?,
        };
        proxy.searched.set((!this.is_none()).then(|| class_to_search(&after, &this)).transpose()?);
        proxy.after.set(Some(after));
        proxy.this.set(this);
        Ok(())
    }
    @getter fn __thisclass__(proxy: &Super) -> Option<Type> { Ok(proxy.after.get()) }
    @getter fn __self__(proxy: &Super) -> Value { Ok(proxy.this.get()) }
    @getter fn __self_class__(proxy: &Super) -> Option<Type> { Ok(proxy.searched.get()) }
}
