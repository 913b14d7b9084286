//! The objects that stand for functions and methods written in Rust.

use super::class::dunder::Wrapper;
use super::function::BoundMethod;
use super::module::ModuleData;
use super::reduce::attribute_of;
use crate::object::{Method, MethodKind, TypeData, unraw};
use crate::prelude::*;
use crate::protocol::identity_hash;

/// A module's function, or a method with its receiver.
pub struct NativeFunctionData {
    pub method: &'static Method,
    /// The receiver; or the module or type that a function without one belongs to.
    pub this: Value,
}

/// A method or class method in a built-in type's `__dict__`.
pub struct MethodDescriptorData {
    pub method: &'static Method,
    pub owner: Type,
}

/// A slot in a built-in type's `__dict__`.
pub struct SlotWrapperData {
    name: Str,
    owner: Type,
    wrapper: Wrapper,
}

pub type NativeFunction = Ref<NativeFunctionData>;
pub type MethodDescriptor = Ref<MethodDescriptorData>;
pub type SlotWrapper = Ref<SlotWrapperData>;

payload!(NativeFunctionData, NATIVE_FUNCTION, trace: this);
payload!(MethodDescriptorData, METHOD_DESCRIPTOR);
payload!(SlotWrapperData, SLOT_WRAPPER);

py_type! {
    /// A function or a bound method that is written in Rust.
    pub static NATIVE_FUNCTION: NativeFunctionData = "builtin_function_or_method" {
        methods: [FUNCTION_METHODS],
        slots: {
            call: NativeFunction::call,
            repr: NativeFunction::repr,
            hash: |function: &NativeFunction| Ok(identity_hash(&function.this) ^ (function.address() >> 4) as i64),
            compare: |function: &NativeFunction, other: &Value, op: Comparison| {
                match other.cast::<NativeFunctionData>() {
                    Some(other) => {
                        op.by_equality(|| Ok(function.address() == other.address() && function.this.is(&other.this)))
                    }
                    None => Ok(Value::NOT_IMPLEMENTED),
                }
            },
        },
    }

    /// A method of a built-in type.
    pub static METHOD_DESCRIPTOR: MethodDescriptorData = "method_descriptor" {
        flags: BINDS_SELF,
        methods: [DESCRIPTOR_METHODS],
        slots: { call: MethodDescriptor::call, descriptor_get: MethodDescriptor::bind, repr: MethodDescriptor::repr },
    }

    /// A class method of a built-in type.
    pub static CLASS_METHOD_DESCRIPTOR: MethodDescriptorData = "classmethod_descriptor" {
        methods: [DESCRIPTOR_METHODS],
        slots: { call: MethodDescriptor::call, descriptor_get: MethodDescriptor::bind, repr: MethodDescriptor::repr },
    }

    /// A special method that calls a slot of a built-in type.
    pub static SLOT_WRAPPER: SlotWrapperData = "wrapper_descriptor" {
        flags: BINDS_SELF,
        methods: [WRAPPER_METHODS],
        slots: {
            call: SlotWrapper::call,
            descriptor_get: |wrapper: &Value, instance: Option<&Value>, _| {
                Ok(instance.map_or_else(|| wrapper.clone(), |instance| BoundMethod::wrapper(wrapper, instance).into()))
            },
            repr: |wrapper: &SlotWrapper| {
                Ok(format!("<slot wrapper '{}' of '{}' objects>", wrapper.name, wrapper.owner.full_name()).into())
            },
        },
    }
}

/// The text of `///` comments.
pub fn docstring(comments: &str) -> Option<Str> {
    let lines: Vec<_> = comments.lines().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
    (!lines.is_empty()).then(|| lines.join("\n").into())
}

/// A method's parameters, as Python would write them.
pub fn signature(method: &Method) -> String {
    let in_python = |line: &'static str| match line.split_once('=') {
        None => unraw(line).to_owned(),
        Some((name, default)) => {
            let default = match default {
                "true" => "True",
                "false" => "False",
                "None" | "Value::NONE" | "Value::NONE_REF" => "None",
                literal if literal.starts_with('"') || literal.parse::<f64>().is_ok() => literal,
                _ => "...",
            };
            format!("{}={default}", unraw(name))
        }
    };
    let parameters = method.parameters.lines().skip_while(|&line| line == "/").map(in_python);
    format!("({})", parameters.collect::<Vec<_>>().join(", "))
}

/// The built-in type whose own method `name` this is.
pub fn native_owner(method: &Value, name: &Str) -> Option<Type> {
    if let Some(wrapper) = method.cast::<SlotWrapperData>() {
        (wrapper.name == *name).then(|| wrapper.owner.clone())
    } else if let Some(descriptor) = method.cast::<MethodDescriptorData>() {
        (name == descriptor.method.name).then(|| descriptor.owner.clone())
    } else {
        let function = method.cast::<NativeFunctionData>().filter(|function| function.is_constructor())?;
        function.this.cast().filter(|_| name == "__new__").cloned()
    }
}

/// Refuse an object that a descriptor of `owner` is not for.
#[inline]
pub fn check_instance(owner: &Type, name: &dyn std::fmt::Display, instance: &Value) -> PyResult<()> {
    if !instance.is_a(owner) {
        let owner = owner.full_name();
        let given = instance.type_name();
        raise!(TYPE_ERROR, "descriptor '{name}' for '{owner}' objects doesn't apply to a '{given}' object");
    }
    Ok(())
}

impl NativeFunction {
    #[inline]
    pub fn new(method: &'static Method, this: Value) -> NativeFunction {
        Ref::alloc(NativeFunctionData { method, this })
    }

    /// Whether it is a `__new__`, which takes the class as its first argument.
    #[inline(always)]
    pub fn is_constructor(&self) -> bool {
        self.method.name == "__new__"
    }

    fn address(&self) -> usize {
        std::ptr::from_ref(self.method).addr()
    }

    #[inline(always)]
    pub fn call(&self, args: Args) -> PyResult {
        if self.is_constructor() { self.construct(args.anew()) } else { (self.method.call)(&self.this, args.anew()) }
    }

    fn construct(&self, args: Args) -> PyResult {
        let owner: &Type = crate::object::convert_receiver(&self.this)?;
        let name = std::fmt::from_fn(|out| out.write_str(&owner.full_name()));
        let Some((class, args)) = args.split_first() else {
            raise!(TYPE_ERROR, "{name}.__new__(): not enough arguments")
        };
        let Some(class) = class.cast::<TypeData>() else {
            raise!(TYPE_ERROR, "{name}.__new__(X): X is not a type object ({})", class.type_name())
        };
        let given = std::fmt::from_fn(|out| out.write_str(&class.full_name()));
        if !class.is_subtype(owner) {
            raise!(TYPE_ERROR, "{name}.__new__({given}): {given} is not a subtype of {name}");
        }
        let mut ancestors = std::iter::successors(Some(class.spec), |spec| spec.base.map(|base| base.spec));
        let maker = ancestors.find(|spec| spec.slots.new.is_some());
        if !std::ptr::eq(class.layout, owner.layout) || !maker.is_some_and(|maker| std::ptr::eq(maker, owner.spec)) {
            raise!(TYPE_ERROR, "{name}.__new__({given}) is not safe, use {}.__new__()", class.spec.name);
        }
        (self.method.call)(class.as_value(), args)
    }

    fn module(&self) -> Option<Value> {
        self.this.cast::<ModuleData>().and_then(|module| module.dict().get_name(name!("__name__")))
    }

    fn qualname(&self) -> String {
        match self.module() {
            Some(_) => self.method.name.to_owned(),
            None => format!("{}.{}", self.this.cast().unwrap_or(self.this.ty()).qualname(), self.method.name),
        }
    }

    fn repr(&self) -> PyResult<Str> {
        let name = self.method.name;
        Ok(match self.module() {
            Some(_) => format!("<built-in function {name}>").into(),
            None => format!("<built-in method {name} of {} object at {:#x}>", self.this.type_name(), self.this.bits())
                .into(),
        })
    }
}

methods! { static FUNCTION_METHODS;
    @getter fn __name__(function: &NativeFunction) -> &str { Ok(function.method.name) }
    @getter fn __qualname__(function: &NativeFunction) -> String { Ok(function.qualname()) }
    @getter fn __doc__(function: &NativeFunction) -> Option<Str> { Ok(docstring(function.method.doc)) }
    @getter fn __text_signature__(function: &NativeFunction) -> String { Ok(signature(function.method)) }
    @getter fn __module__(function: &NativeFunction) -> Option<Value> { Ok(function.module()) }
    @getter fn __self__(function: &NativeFunction) -> &Value { Ok(&function.this) }
    /// The name that stands for a function, or where a method is found.
    fn __reduce__(function: &NativeFunction) -> Value {
        let is_free = function.this.is_none() || function.this.is_a(&super::module::MODULE);
        if is_free { Ok(function.method.name.into()) } else { attribute_of(&function.this, function.method.name) }
    }
}

impl MethodDescriptor {
    pub fn new(owner: &Type, method: &'static Method) -> MethodDescriptor {
        let ty = if method.kind == MethodKind::ClassMethod { &CLASS_METHOD_DESCRIPTOR } else { &METHOD_DESCRIPTOR };
        Ref::alloc_as(ty, MethodDescriptorData { method, owner: owner.clone() })
    }

    #[inline]
    fn check_receiver(&self, receiver: &Value) -> PyResult<()> {
        let name = self.method.name;
        match receiver.cast::<TypeData>() {
            _ if self.method.kind != MethodKind::ClassMethod => check_instance(&self.owner, &name, receiver),
            Some(class) if class.is_subtype(&self.owner) => Ok(()),
            _ => raise!(TYPE_ERROR, "descriptor '{name}' requires a subtype of '{}'", self.owner.full_name()),
        }
    }

    #[inline(always)]
    pub fn call(&self, args: Args) -> PyResult {
        let Some((this, args)) = args.split_first() else {
            return Err(self.no_receiver());
        };
        if !this.ty().is(&self.owner) {
            self.check_receiver(this)?;
        }
        (self.method.call)(this, args)
    }

    #[cold]
    fn no_receiver(&self) -> Error {
        error!(TYPE_ERROR, "unbound method {}.{}() needs an argument", self.owner.name(), self.method.name)
    }

    fn bind(&self, instance: Option<&Value>, class: &Value) -> PyResult {
        let Some(receiver) = (if self.method.kind == MethodKind::ClassMethod { Some(class) } else { instance }) else {
            return Ok(self.into());
        };
        self.check_receiver(receiver)?;
        Ok(NativeFunction::new(self.method, receiver.clone()).into())
    }

    fn repr(&self) -> PyResult<Str> {
        Ok(format!("<method '{}' of '{}' objects>", self.method.name, self.owner.full_name()).into())
    }
}

methods! { static DESCRIPTOR_METHODS;
    @getter fn __name__(this: &MethodDescriptor) -> &str { Ok(this.method.name) }
    @getter fn __qualname__(this: &MethodDescriptor) -> String {
        Ok(format!("{}.{}", this.owner.name(), this.method.name))
    }
    @getter fn __doc__(this: &MethodDescriptor) -> Option<Str> { Ok(docstring(this.method.doc)) }
    @getter fn __text_signature__(this: &MethodDescriptor) -> String {
        let rest = signature(this.method);
        let receiver = if this.method.kind == MethodKind::ClassMethod { "$type" } else { "$self" };
        let slash = if rest.contains(", /") { "" } else { ", /" };
        Ok(format!("({receiver}{slash}{}{}", if rest == "()" { "" } else { ", " }, &rest[1..]))
    }
    /// `inspect` knows that a class has no `__init__` of its own by its being a slot wrapper.
    @getter fn __class__(this: &MethodDescriptor) -> &Type {
        Ok(if this.method.name == "__init__" { &SLOT_WRAPPER } else { this.ty() })
    }
    @getter fn __objclass__(this: &MethodDescriptor) -> &Type { Ok(&this.owner) }
    /// Where it is found.
    fn __reduce__(this: &MethodDescriptor) -> Value { attribute_of(this.owner.as_value(), this.method.name) }
}

impl SlotWrapper {
    pub fn new(owner: &Type, name: &Str, wrapper: Wrapper) -> SlotWrapper {
        Ref::alloc(SlotWrapperData { name: name.clone(), owner: owner.clone(), wrapper })
    }

    fn call(&self, args: Args) -> PyResult {
        let name = &self.name;
        let owner = &self.owner;
        match args.split_first() {
            Some((this, args)) if this.is_a(owner) => (self.wrapper)(owner, this, args),
            Some((this, _)) => {
                let owner = owner.full_name();
                let given = this.type_name();
                raise!(TYPE_ERROR, "descriptor '{name}' requires a '{owner}' object but received a '{given}'")
            }
            None => raise!(TYPE_ERROR, "descriptor '{name}' of '{}' object needs an argument", owner.full_name()),
        }
    }
}

methods! { static WRAPPER_METHODS;
    @getter fn __name__(this: &SlotWrapper) -> &Str { Ok(&this.name) }
    @getter fn __qualname__(this: &SlotWrapper) -> String { Ok(format!("{}.{}", this.owner.name(), this.name)) }
    @getter fn __doc__(this: &SlotWrapper) -> String { Ok(format!("The special method {} of this type.", this.name)) }
    @getter fn __text_signature__(_this: &SlotWrapper) -> &str { Ok("($self, /, *args, **kwargs)") }
    @getter fn __objclass__(this: &SlotWrapper) -> &Type { Ok(&this.owner) }
    /// Where it is found.
    fn __reduce__(this: &SlotWrapper) -> Value { attribute_of(this.owner.as_value(), &this.name) }
}
