//! Code objects: the compiler's output, with its names and constants made into values.

mod places;
mod replace;

use std::cell::OnceCell;
use std::rc::Rc;

pub use self::places::OPCODE_NAMES;
use crate::compile::{Code, Constant, LocalInfo, Name, stored};
use crate::prelude::*;
use crate::types::bytes::Bytes;
use crate::types::set::Set;
use crate::types::slice::SliceData;
use crate::types::str::{intern, try_intern};

pub struct CodeData {
    pub code: Rc<Code>,
    /// Made when the code first runs, so a function that is never called costs little.
    tables: OnceCell<Tables>,
    children: OnceCell<Box<[OnceCell<CodeObject>]>>,
}

pub struct Tables {
    pub constants: Box<[Value]>,
    pub names: Box<[Str]>,
    pub local_names: Box<[Str]>,
}

pub type CodeObject = Ref<CodeData>;

payload!(CodeData, CODE);

py_type! {
    /// The compiled body of a module, class or function.
    pub static CODE: CodeData = "code" {
        methods: [METHODS, places::METHODS, replace::METHODS],
        slots: {
            compare: CodeObject::compare,
            hash: |this: &CodeObject| Tuple::from([interned(&this.code.name).into(), this.code.first_line.into()]).as_value().hash(),
            repr: |this: &CodeObject| {
                let Code { name, source, first_line, .. } = &*this.code;
                let address = this.as_value().bits();
                Ok(format!("<code object {name} at {address:#x}, file \"{}\", line {first_line}>", source.file_name)
                    .into())
            },
        },
    }
}

pub fn interned(name: &Name) -> Str {
    intern(name.as_bytes())
}

/// As `collect` would give, which cannot tell how many items there will be.
#[inline]
fn converted<T, U>(items: &[T], convert: impl Fn(&T) -> PyResult<U>) -> PyResult<Box<[U]>> {
    let mut results = Vec::with_capacity(items.len());
    items.iter().try_for_each(|item| convert(item).map(|result| results.push(result)))?;
    Ok(results.into())
}

pub fn value_of(constant: &Constant) -> PyResult {
    check_interrupt()?;
    let tuple = |items: &[Constant]| Tuple::collect(converted(items, value_of)?);
    Ok(match constant {
        Constant::None => Value::NONE,
        Constant::Ellipsis => Value::ELLIPSIS,
        Constant::Bool(truth) => (*truth).into(),
        Constant::Int(number) => (*number).into(),
        Constant::BigInt { radix, digits } => Int::from_literal(*radix, digits)?.into(),
        Constant::Float(number) => (*number).into(),
        Constant::Complex(real, imaginary) => crate::types::complex::new(*real, *imaginary),
        // What looks like a name is likely to be used as one.
        Constant::Str(text)
            if text.len() <= 64 && text.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_') =>
        {
            try_intern(text)?.into()
        }
        Constant::Str(text) => Str::from_encoded(text)?.into(),
        Constant::Bytes(bytes) => Bytes::new(bytes)?.into(),
        Constant::Tuple(items) => tuple(items)?.into(),
        Constant::FrozenSet(items) => Set::frozen(tuple(items)?.as_value())?.into(),
        Constant::Slice(parts) => Ref::alloc(SliceData {
            start: value_of(&parts[0])?,
            stop: value_of(&parts[1])?,
            step: value_of(&parts[2])?,
        })
        .into(),
    })
}

impl CodeObject {
    pub fn new(code: Rc<Code>) -> CodeObject {
        Ref::alloc(CodeData { code, tables: OnceCell::new(), children: OnceCell::new() })
    }

    pub fn prepare(&self) -> PyResult<&Tables> {
        if let Some(tables) = self.tables.get() {
            return Ok(tables);
        }
        let constants = converted(&self.code.constants, value_of)?;
        let names = converted(&self.code.names, |name| try_intern(name.as_bytes()))?;
        let local_names = converted(&self.code.locals, |local| try_intern(local.name.as_bytes()))?;
        Ok(self.tables.get_or_init(|| Tables { constants, names, local_names }))
    }

    /// The tables of code that is running.
    #[inline(always)]
    pub fn tables(&self) -> &Tables {
        self.tables.get().expect("code is prepared before it runs")
    }

    pub fn child(&self, index: usize) -> &CodeObject {
        let children = self.children.get_or_init(|| self.code.children.iter().map(|_| OnceCell::new()).collect());
        children[index].get_or_init(|| CodeObject::new(self.code.children[index].clone()))
    }

    /// Code is equal if all but its source is.
    fn compare(&self, other: &Value, op: Comparison) -> PyResult {
        let Some(other) = other.cast::<CodeData>() else { return Ok(Value::NOT_IMPLEMENTED) };
        let (ours, theirs) = (&self.code, &other.code);
        let stored = |code| stored::encode(code, stored::Key(0));
        let may_be_equal = ours.first_line == theirs.first_line && *ours.name == *theirs.name;
        op.by_equality(|| Ok(Rc::ptr_eq(ours, theirs) || may_be_equal && stored(ours) == stored(theirs)))
    }

    fn local_names(&self, wanted: impl Fn(usize, &LocalInfo) -> bool) -> PyResult<Tuple> {
        let locals = self.code.locals.iter().enumerate().filter(|&(index, local)| wanted(index, local));
        Tuple::collect(locals.map(|(_, local)| interned(&local.name).into()).collect::<Vec<_>>())
    }

    fn variable_names(&self) -> PyResult<Tuple> {
        self.local_names(|index, local| index < self.code.parameters.count() || !local.is_cell)
    }
}

impl crate::compile::Parameters {
    pub fn count(&self) -> usize {
        (self.positional + self.keyword_only) as usize + usize::from(self.star) + usize::from(self.double_star)
    }
}

methods! { static METHODS;
    @getter fn co_name(this: &CodeObject) -> &str { Ok(&this.code.name) }
    @getter fn co_qualname(this: &CodeObject) -> &str { Ok(&this.code.qualname) }
    @getter fn co_filename(this: &CodeObject) -> &str { Ok(&this.code.source.file_name) }
    @getter fn co_firstlineno(this: &CodeObject) -> u32 { Ok(this.code.first_line) }
    @getter fn co_argcount(this: &CodeObject) -> u32 { Ok(this.code.parameters.positional) }
    @getter fn co_posonlyargcount(this: &CodeObject) -> u32 { Ok(this.code.parameters.positional_only) }
    @getter fn co_kwonlyargcount(this: &CodeObject) -> u32 { Ok(this.code.parameters.keyword_only) }
    @getter fn co_stacksize(this: &CodeObject) -> u32 { Ok(this.code.max_stack) }
    @getter fn co_nlocals(this: &CodeObject) -> usize { Ok(this.variable_names()?.len()) }
    @getter fn co_varnames(this: &CodeObject) -> Tuple { this.variable_names() }
    @getter fn co_cellvars(this: &CodeObject) -> Tuple { this.local_names(|_, local| local.is_cell) }
    @getter fn co_freevars(this: &CodeObject) -> Tuple {
        Tuple::collect(this.code.free.iter().map(|(name, _)| interned(name).into()))
    }
    @getter fn co_names(this: &CodeObject) -> Tuple { Tuple::collect(this.prepare()?.names.iter().map(Str::to_value)) }
    @getter fn co_consts(this: &CodeObject) -> Tuple {
        let children = (0..this.code.children.len()).map(|index| this.child(index).to_value());
        Tuple::collect(this.prepare()?.constants.iter().cloned().chain(children).collect::<Vec<_>>())
    }
    @getter fn co_flags(this: &CodeObject) -> u32 { Ok(this.code.flags) }
}
