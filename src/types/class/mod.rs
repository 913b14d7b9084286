//! What makes a type a class: its names, bases and namespace, and lookup along its MRO.

pub mod cache;
mod create;
pub mod dunder;
pub mod instantiate;
mod methods;
pub mod relations;
pub mod shape;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub use cache::forget_everything;
pub use create::build_class;
pub use instantiate::is_called_as_usual;
pub use methods::{absent, find_attr};
pub use relations::{is_instance, is_subclass};

use self::cache::Subclasses;
use super::descriptor::{GetSet, Member};
use super::native_function::{MethodDescriptor, NativeFunction, docstring};
use super::str::intern;
use crate::object::{Mark, MethodKind, TypeData};
use crate::prelude::*;

py_type! {
    /// The class of classes. `type(object)` gives an object's class, and `type(name, bases, namespace)` makes one.
    pub static TYPE: TypeData = "type" {
        flags: SUBCLASSABLE,
        methods: [methods::METHODS],
        slots: {
            call: instantiate::call,
            get_attr: methods::find_attr,
            set_attr: methods::set_attr,
            repr: |class: &Type| Ok(format!("<class '{}'>", class.repr_name()).into()),
            binary[Or]: super::generic::union_operator,
        },
    }
}

pub struct Class {
    name: Field<Str>,
    qualname: Field<Str>,
    bases: Field<Tuple>,
    /// The base that decides how instances are laid out.
    base: Field<Option<Type>>,
    mro: Field<Tuple>,
    /// Never handed to scripts: caches point into it, and only `Type::define` tells them of changes.
    dict: Dict,
    subclasses: Rc<Subclasses>,
    /// This class's entries in its bases' lists of subclasses.
    registrations: RefCell<Vec<cache::Registration>>,
    shapes: RefCell<Vec<shape::Shape>>,
    is_regular: Cell<bool>,
    /// Every class of the MRO can be reached through bases, and so will tell this one of a change.
    hears_of_changes: Cell<bool>,
}

trace_fields!(Class: bases, base, mro, dict);

impl Class {
    fn new(name: Str, qualname: Str, base: Option<Type>, bases: Tuple, mro: Tuple, dict: Dict) -> Box<Class> {
        let name = Field::new(name);
        let qualname = Field::new(qualname);
        let base = Field::new(base);
        dict.header().mark(Mark::Private, true);
        let (subclasses, registrations, shapes) = Default::default();
        let bases = Field::new(bases);
        let mro = Field::new(mro);
        Box::new(Class {
            name,
            qualname,
            bases,
            base,
            mro,
            dict,
            subclasses,
            registrations,
            shapes,
            is_regular: Cell::new(true),
            hears_of_changes: Cell::new(true),
        })
    }
}

impl Type {
    #[inline]
    fn class(&self) -> &Class {
        self.class.get().map_or_else(|| self.prepare_builtin(), Box::as_ref)
    }

    #[cold]
    fn prepare_builtin(&self) -> &Class {
        let prepare = || -> PyResult<&Class> {
            let name = intern(self.spec.name.rsplit('.').next().unwrap_or_default().as_bytes());
            let base = self.spec.base.map(|base| Type::clone(base));
            let ancestors = std::iter::successors(Some(self), |ty| ty.spec.base.map(|base| &**base));
            let mut mro: Vec<_> = ancestors.map(Type::to_value).collect();
            self.second_base().into_iter().for_each(|second| mro.insert(2, second.into()));
            let mro = Tuple::collect(mro)?;
            let bases = Tuple::collect(Vec::from_iter(base.iter().chain(self.second_base()).map(Type::to_value)))?;
            let class = self.class.get_or_init(|| Class::new(name.clone(), name, base, bases, mro, Dict::new()));
            self.register_with_bases();
            self.fill_builtin_dict(&class.dict)?;
            // What was looked up meanwhile has moved.
            self.for_each_descendant(Type::note_change);
            Ok(class)
        };
        prepare().unwrap_or_else(|_| crate::upcalls::out_of_memory())
    }

    /// One built-in type has two bases, which share their own.
    fn second_base(&self) -> Option<&'static Type> {
        self.is(&exc::EXCEPTION_GROUP).then_some(&exc::EXCEPTION)
    }

    fn fill_builtin_dict(&self, dict: &Dict) -> PyResult<()> {
        dunder::add_wrappers(self, dict)?;
        let methods = || self.spec.methods.iter().copied().flatten();
        for method in methods() {
            let attribute: Value = match method.kind {
                MethodKind::Setter => continue,
                MethodKind::Getter => {
                    let setter = methods().find(|other| other.kind == MethodKind::Setter && other.name == method.name);
                    GetSet::new(self, method, setter).into()
                }
                kind if kind == MethodKind::Function || method.name == "__new__" => {
                    NativeFunction::new(method, self.to_value()).into()
                }
                _ => MethodDescriptor::new(self, method).into(),
            };
            dict.define(method.name, attribute)?;
        }
        let first_member = self.member_count() - self.spec.members.len();
        // A member that has a getter of its name is only for that to read.
        let is_public = |(name, _): &(&&str, usize)| methods().all(|method| method.name != **name);
        for (name, index) in self.spec.members.iter().zip(first_member..).filter(is_public) {
            dict.define(name, Member::new(self, intern(name.as_bytes()), index))?;
        }
        if self.spec.flags & flag::HAS_DICT != 0 {
            dict.define("__dict__", GetSet::instance_dict(self))?;
        }
        if self.spec.flags & flag::UNHASHABLE != 0 {
            dict.define("__hash__", Value::NONE)?;
        }
        if self.spec.flags & flag::GENERIC != 0 {
            dict.define("__class_getitem__", MethodDescriptor::new(self, &super::generic::SUBSCRIPT[0]))?;
        }
        if dict.get_name(name!("__doc__")).is_none() {
            dict.define("__doc__", docstring(self.spec.doc))?;
        }
        self.spec.attributes.map_or(Ok(()), |add| add(dict))
    }

    /// `__name__`.
    pub fn name(&self) -> Str {
        match self.class.get() {
            Some(class) => class.name.get(),
            None => self.spec.name.rsplit('.').next().unwrap_or_default().into(),
        }
    }

    pub fn qualname(&self) -> Str {
        self.class.get().map_or_else(|| self.name(), |class| class.qualname.get())
    }

    /// The name that error messages use: a built-in type's has its module before it, and a class's has not.
    pub fn shown_name(&self) -> Str {
        if self.has(flag::HEAP | flag::NAMED_ALONE) { self.name() } else { self.spec.name.into() }
    }

    /// The same, for Rust's formatting.
    pub fn full_name(&self) -> String {
        self.shown_name().to_string()
    }

    /// `__module__`.
    pub fn module(&self) -> Option<Value> {
        match self.is_heap() {
            true => self.own(name!("__module__")),
            false => Some(self.spec.name.rsplit_once('.').map_or("builtins", |(module, _)| module).into()),
        }
    }

    fn qualified_outside(&self, unnamed: &[&str]) -> String {
        match self.module().and_then(|module| module.downcast().ok()) {
            Some::<Str>(module) if !unnamed.iter().any(|&name| module == *name) => {
                format!("{module}.{}", self.qualname())
            }
            _ => self.qualname().to_string(),
        }
    }

    /// The qualified name as a `repr` has it: after its module, unless that is `builtins`.
    pub fn repr_name(&self) -> String {
        self.qualified_outside(&["builtins"])
    }

    /// The same as a traceback has it, without `__main__` either.
    pub fn dotted_name(&self) -> String {
        self.qualified_outside(&["builtins", "__main__"])
    }

    pub fn base(&self) -> Option<Type> {
        self.class().base.get()
    }

    pub fn bases(&self) -> Tuple {
        self.class().bases.get()
    }

    pub fn mro(&self) -> Tuple {
        self.class().mro.get()
    }

    #[inline]
    pub fn is_subtype(&self, other: &Type) -> bool {
        self.is(other) || self.derives_from(other)
    }

    fn derives_from(&self, other: &Type) -> bool {
        if self.is_heap() {
            self.mro().items().iter().any(|ancestor| ancestor.is(other.as_value()))
        } else {
            std::iter::successors(self.spec.base, |base| base.spec.base).any(|base| base.is(other))
                || self.second_base().is_some_and(|base| base.is(other))
        }
    }

    /// An attribute in this class's own namespace.
    pub fn own(&self, name: &Str) -> Option<Value> {
        self.class().dict.get_name(name)
    }

    /// The items of this class's own namespace.
    pub fn own_attributes(&self) -> PyResult<Dict> {
        self.class().dict.copy()
    }
}
