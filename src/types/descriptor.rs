//! The descriptors for attributes that built-in types compute, and for those that records hold.

use super::class::shape;
use super::dict::DictData;
use super::native_function::{check_instance, docstring};
use crate::object::Method;
use crate::object::weak::Weak;
use crate::prelude::*;

pub struct GetSetData {
    pub getter: &'static Method,
    setter: Option<&'static Method>,
    pub owner: Type,
}

/// An entry of `__slots__`, or one of a built-in type's `members`.
pub struct MemberData {
    name: Str,
    /// Which word of the record holds it.
    pub word: usize,
    pub owner: Type,
}

pub type GetSet = Ref<GetSetData>;
pub type Member = Ref<MemberData>;

payload!(GetSetData, GET_SET, trace: owner);
payload!(MemberData, MEMBER, trace: owner);

py_type! {
    /// An attribute that a built-in type computes.
    pub static GET_SET: GetSetData = "getset_descriptor" {
        methods: [GET_SET_METHODS],
        slots: {
            descriptor_get: GetSet::get,
            descriptor_set: GetSet::set,
            repr: |this: &GetSet| {
                Ok(format!("<attribute '{}' of '{}' objects>", this.getter.name, this.owner.full_name()).into())
            },
        },
    }

    /// An attribute that has a fixed place in each instance.
    pub static MEMBER: MemberData = "member_descriptor" {
        methods: [MEMBER_METHODS],
        slots: {
            descriptor_get: Member::get,
            descriptor_set: Member::set,
            repr: |this: &Member| {
                Ok(format!("<member '{}' of '{}' objects>", this.name, this.owner.full_name()).into())
            },
        },
    }
}

impl GetSet {
    pub fn new(owner: &Type, getter: &'static Method, setter: Option<&'static Method>) -> GetSet {
        Ref::alloc(GetSetData { getter, setter, owner: owner.clone() })
    }

    pub fn instance_dict(owner: &Type) -> GetSet {
        GetSet::new(owner, &INSTANCE_ATTRIBUTES[0], Some(&INSTANCE_ATTRIBUTES[1]))
    }

    pub fn weak_references(owner: &Type) -> GetSet {
        GetSet::new(owner, &INSTANCE_ATTRIBUTES[2], None)
    }

    fn get(&self, instance: Option<&Value>, _class: &Value) -> PyResult {
        let Some(instance) = instance else { return Ok(self.into()) };
        check_instance(&self.owner, &self.getter.name, instance)?;
        (self.getter.call)(instance, Args::EMPTY)
    }

    fn set(&self, instance: &Value, value: Option<Value>) -> PyResult<()> {
        check_instance(&self.owner, &self.getter.name, instance)?;
        let Some(setter) = self.setter else {
            // What CPython holds as a field of an immutable object, it refuses in fewer words.
            if [
                &*super::range::RANGE,
                &super::slice::SLICE,
                &super::complex::COMPLEX,
                &super::property::PROPERTY,
                &super::function::FUNCTION,
            ]
            .iter()
            .any(|ty| ty.is(&self.owner))
            {
                raise!(ATTRIBUTE_ERROR, "readonly attribute");
            }
            raise!(
                ATTRIBUTE_ERROR,
                "attribute '{}' of '{}' objects is not writable",
                self.getter.name,
                self.owner.full_name()
            )
        };
        (setter.call)(instance, Args::new(value.as_slice())).map(drop)
    }
}

methods! { static INSTANCE_ATTRIBUTES;
    /// The instance's own attributes.
    @getter fn __dict__(instance: &Value) -> Dict { Ok(shape::dict_of(instance)) }
    @setter fn __dict__(instance: &Value, dict?: &Value) {
        let dict = dict.cloned().unwrap_or_else(|| Dict::new().into()).downcast::<DictData>();
        let dict = dict
            .map_err(|other| error!(TYPE_ERROR, "__dict__ must be set to a dictionary, not a '{}'", other.type_name()));
        dict.map(|dict| shape::set_dict(instance, dict))
    }
    /// The first of the instance's weak references.
    @getter fn __weakref__(instance: &Value) -> Option<Weak> { Ok(Weak::all_to(instance).into_iter().next()) }
}

methods! { static GET_SET_METHODS;
    @getter fn __name__(this: &GetSet) -> &str { Ok(this.getter.name) }
    @getter fn __qualname__(this: &GetSet) -> String { Ok(format!("{}.{}", this.owner.qualname(), this.getter.name)) }
    @getter fn __doc__(this: &GetSet) -> Option<Str> { Ok(docstring(this.getter.doc)) }
    @getter fn __objclass__(this: &GetSet) -> &Type { Ok(&this.owner) }
}

impl Member {
    pub fn new(owner: &Type, name: Str, index: usize) -> Member {
        Ref::alloc(MemberData { name, word: 1 + index, owner: owner.clone() })
    }

    fn field<'a>(&self, instance: &'a Value) -> PyResult<&'a Field<Value>> {
        check_instance(&self.owner, &self.name, instance)?;
        instance.record().get(self.word).ok_or_else(|| self.absent(instance))
    }

    fn absent(&self, instance: &Value) -> Error {
        let class = instance.ty().dotted_name();
        error!(ATTRIBUTE_ERROR, "'{class}' object has no attribute '{}'", self.name)
            .about_attribute(instance, &self.name)
    }

    fn get(&self, instance: Option<&Value>, _class: &Value) -> PyResult {
        let Some(instance) = instance else { return Ok(self.into()) };
        let default = (!self.owner.is_heap()).then_some(Value::NONE);
        self.field(instance)?.get().present().or(default).ok_or_else(|| self.absent(instance))
    }

    fn set(&self, instance: &Value, value: Option<Value>) -> PyResult<()> {
        let is_deletion = value.is_none();
        let old = self.field(instance)?.replace(value.unwrap_or(Value::MISSING));
        if is_deletion && old.is_missing() && self.owner.is_heap() {
            return Err(Error::new(&exc::ATTRIBUTE_ERROR, &self.name));
        }
        Ok(())
    }
}

methods! { static MEMBER_METHODS;
    @getter fn __name__(this: &Member) -> &Str { Ok(&this.name) }
    @getter fn __qualname__(this: &Member) -> String { Ok(format!("{}.{}", this.owner.qualname(), this.name)) }
    @getter fn __doc__(_this: &Member) { Ok(()) }
    @getter fn __objclass__(this: &Member) -> &Type { Ok(&this.owner) }
    /// Where it is found.
    fn __reduce__(this: &Member) -> Value { super::reduce::attribute_of(this.owner.as_value(), &this.name) }
}
