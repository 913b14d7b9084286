//! The stack machine that a pickle is a program for.

use super::input::Input;
use super::opcode::*;
use super::unpickler::Unpickler;
use super::{HIGHEST_PROTOCOL, cannot_load, from_copyreg};
use crate::object::TypeData;
use crate::prelude::*;
use crate::protocol::{Arguments, call_with_first};
use crate::stdlib::codecs::escape::unescaped;
use crate::types::bytearray::ByteArray;
use crate::types::bytes::Bytes;
use crate::types::dict::DictData;
use crate::types::list::{ListData, push};
use crate::types::memoryview::{ANY_LAYOUT, MemoryView};
use crate::types::set::{Set, SetData};
use crate::types::str::StrData;
use crate::types::text::{Text, View};
use crate::types::tuple::TupleData;
use crate::types::{codec, float, int};

pub struct Loader<'a> {
    unpickler: &'a Unpickler,
    input: Input,
    stack: Buffer<Value>,
    /// The depth of the stack at each mark. Nothing below the last can be reached.
    marks: Buffer<usize>,
}

#[inline]
fn decode(bytes: &[u8], encoding: Option<&Str>, errors: Option<&Str>) -> PyResult {
    codec::decode(View::Fixed(bytes), encoding, errors).map(Value::from)
}

fn parse_int(text: &[u8]) -> PyResult {
    int::construct(Bytes::new(text)?.as_value()).map(Value::from)
}

/// An instance, as the oldest instructions make one.
fn instantiate(class: &Value, arguments: &[Value]) -> PyResult {
    let is_bare = arguments.is_empty()
        && class.cast::<TypeData>().is_some()
        && class.try_get_attr(name!("__getinitargs__"))?.is_none();
    if is_bare { class.call_method(name!("__new__"), std::slice::from_ref(class)) } else { class.call(arguments) }
}

fn new_object(op: &str, class: &Value, positional: &Value, keywords: Option<&Value>) -> PyResult {
    let misfit = |which, wanted, given: &Value| {
        cannot_load(format!("{op} {which} argument must be a {wanted}, not {}", given.type_name()))
    };
    class.cast::<TypeData>().ok_or_else(|| misfit("class", "type", class))?;
    let positional = positional.cast::<TupleData>().ok_or_else(|| misfit("args", "tuple", positional))?;
    let keywords = keywords.map(|it| it.cast::<DictData>().ok_or_else(|| misfit("kwargs", "dict", it))).transpose()?;
    call_with_first(&class.get_attr(name!("__new__"))?, class, Arguments::new(positional.items(), keywords)?.args())
}

fn set_state(object: &Value, state: &Value) -> PyResult<()> {
    if let Some(method) = object.try_get_attr(name!("__setstate__"))? {
        return method.call_on(state).map(drop);
    }
    let (attributes, slots) = match state.cast::<TupleData>().map(|pair| pair.items()) {
        Some([attributes, slots]) => (attributes, Some(slots)),
        _ => (state, None),
    };
    if !attributes.is_none() {
        let attributes = attributes.cast::<DictData>().ok_or_else(|| cannot_load("state is not a dictionary"))?;
        let dict = object.get_attr(name!("__dict__"))?;
        for (name, value) in attributes.iter() {
            dict.set_item(
                &name.exact::<StrData>().map_or(Ok(name.clone()), |name| name.interned().map(Value::from))?,
                value,
            )?;
        }
    }
    let slots = slots
        .map(|slots| slots.cast::<DictData>().ok_or_else(|| cannot_load("slot state is not a dictionary")))
        .transpose()?;
    slots
        .iter()
        .flat_map(|slots| slots.iter())
        .try_for_each(|(name, value)| object.set_attr(crate::types::class::dunder::attribute_name(&name)?, value))
}

fn append(target: &Value, items: impl ExactSizeIterator<Item = Value>) -> PyResult<()> {
    if let Some(list) = target.exact::<ListData>() {
        return { items }.try_for_each(|item| list.push(item));
    }
    match target.try_get_attr(name!("extend"))? {
        _ if items.len() == 0 => Ok(()),
        Some(extend) => extend.call(&[List::collect(items)?.into()]).map(drop),
        None => { items }.try_for_each(|item| target.call_method(name!("append"), &[item]).map(drop)),
    }
}

fn set_items(target: &Value, items: &[Value]) -> PyResult<()> {
    let (pairs, []) = items.as_chunks() else { return Err(cannot_load("odd number of items for SETITEMS")) };
    pairs.iter().try_for_each(|[key, value]| target.set_item(key, value.clone()))
}

impl<'a> Loader<'a> {
    pub fn new(unpickler: &'a Unpickler, input: Input) -> Loader<'a> {
        Loader { unpickler, input, stack: Buffer::new_in(Heap), marks: Buffer::new_in(Heap) }
    }

    /// Where the top `count` values start.
    #[inline]
    fn top(&self, count: usize) -> PyResult<usize> {
        let start =
            self.stack.len().checked_sub(count).filter(|start| self.marks.last().is_none_or(|mark| mark <= start));
        start.ok_or_else(|| {
            cannot_load(if self.marks.is_empty() { "unpickling stack underflow" } else { "unexpected MARK found" })
        })
    }

    #[inline]
    fn pop(&mut self) -> PyResult {
        self.top(1).map(|_| self.stack.pop().unwrap_or_default())
    }

    fn mark(&mut self) -> PyResult<usize> {
        self.marks.pop().ok_or_else(|| cannot_load("could not find MARK"))
    }

    /// Take the values from `start` on off the stack, to make something of them.
    #[inline]
    fn gather<T: Into<Value>>(
        &mut self,
        start: PyResult<usize>,
        make: impl FnOnce(&[Value]) -> PyResult<T>,
    ) -> PyResult {
        let start = start?;
        let made = make(&self.stack[start..])?;
        self.stack.truncate(start);
        Ok(made.into())
    }

    fn find_class(&self, module: Value, name: Value) -> PyResult {
        self.unpickler.as_value().call_method(name!("find_class"), &[module, name])
    }

    fn named_class(&mut self, encoding: Option<&Str>) -> PyResult {
        let mut line = || match self.input.line()? {
            [] => Err(cannot_load("pickle data was truncated")),
            line => decode(line, encoding, None),
        };
        let (module, name) = (line()?, line()?);
        self.find_class(module, name)
    }

    fn extension(&mut self, size: usize) -> PyResult {
        let code @ 1.. = self.input.number(size)? as i32 else { return Err(cannot_load("EXT specifies code <= 0")) };
        let cache = from_copyreg(name!("_extension_cache"))?;
        if let Some(known) = cache.try_get_item(&code.into())? {
            return Ok(known);
        }
        let entry = from_copyreg(name!("_inverted_registry"))?.try_get_item(&code.into())?;
        let entry = entry.ok_or_else(|| error!(VALUE_ERROR, "unregistered extension code {code}"))?;
        let found = self.find_class(entry.get_item(&0.into())?, entry.get_item(&1.into())?)?;
        cache.set_item(&code.into(), found.clone()).map(|()| found)
    }

    /// A string of Python 2.
    fn old_string(&mut self, op: u8) -> PyResult {
        let bytes = match op {
            SHORT_BINSTRING => Bytes::new(self.input.counted(1)?)?,
            BINSTRING => self.signed_count("BINSTRING").and_then(Bytes::new)?,
            _ => match self.input.line()? {
                [b'"', inside @ .., b'"'] | [b'\'', inside @ .., b'\''] => unescaped(inside, None)?,
                _ => return Err(cannot_load("the STRING opcode argument must be quoted")),
            },
        };
        let options = self.unpickler.options.borrow().clone();
        match options.encoding.as_ref().unwrap_or(name!("ASCII")) {
            encoding if encoding == "bytes" => Ok(bytes.into()),
            encoding => decode(bytes.items(), Some(encoding), options.errors.as_ref()),
        }
    }

    fn signed_count(&mut self, op: &str) -> PyResult<&[u8]> {
        let count = usize::try_from(self.input.number(4)? as i32);
        self.input.take(count.map_err(|_| cannot_load(format!("{op} pickle has negative byte count")))?)
    }

    fn memo_number(&mut self, size: usize) -> PyResult<usize> {
        let number =
            if size == 0 { parse_int(self.input.line()?)?.to_isize()? } else { self.input.number(size)? as isize };
        number.try_into().map_err(|_| error!(VALUE_ERROR, "negative PUT argument"))
    }

    pub fn run(mut self) -> PyResult {
        loop {
            match self.input.op()? {
                STOP => return self.pop(),
                op @ (MEMOIZE | PUT | BINPUT | LONG_BINPUT) => {
                    let size = usize::from(op == BINPUT) + 4 * usize::from(op == LONG_BINPUT);
                    let number = if op == MEMOIZE { self.unpickler.memo_len() } else { self.memo_number(size)? };
                    self.unpickler.remember(number, self.stack[self.top(1)?].clone())?;
                }
                op @ (APPEND | APPENDS | SETITEM | SETITEMS | ADDITEMS | BUILD) => self.fill(op)?,
                MARK => check_interrupt().and_then(|()| push(&mut self.marks, self.stack.len()))?,
                POP if self.marks.last() == Some(&self.stack.len()) => drop(self.marks.pop()),
                POP => drop(self.pop()?),
                POP_MARK => self.mark().map(|mark| self.stack.truncate(mark))?,
                FRAME => match isize::try_from(self.input.number(8)?) {
                    Ok(len) => self.input.expect(len as usize)?,
                    Err(_) => raise!(OVERFLOW_ERROR, "FRAME length exceeds system's maximum size"),
                },
                PROTO => match self.input.number(1)? as u8 {
                    protocol @ ..=HIGHEST_PROTOCOL => self.unpickler.protocol.set(protocol),
                    protocol => raise!(VALUE_ERROR, "unsupported pickle protocol: {protocol}"),
                },
                op => self.make(op).and_then(|made| push(&mut self.stack, made))?,
            }
        }
    }

    /// Do an instruction that puts values from the stack into what lies under them.
    fn fill(&mut self, op: u8) -> PyResult<()> {
        let start = match op {
            APPEND | BUILD => self.top(1)?,
            SETITEM => self.top(2)?,
            _ => self.mark()?,
        };
        let target = self.stack[self.top(self.stack.len() - start + 1)?].clone();
        let items = &self.stack[start..];
        match (op, target.exact::<SetData>().filter(|_| target.ty().is(&crate::types::set::SET))) {
            (APPEND | APPENDS, _) => append(&target, self.stack.drain(start..))?,
            (SETITEM | SETITEMS, _) => set_items(&target, items)?,
            (BUILD, _) => set_state(&target, &items[0])?,
            (_, Some(set)) => items.iter().try_for_each(|item| set.add(item.clone()))?,
            _ => items.chunks(1).try_for_each(|item| target.call_method(name!("add"), item).map(drop))?,
        }
        self.stack.truncate(start);
        Ok(())
    }

    /// Do an instruction that leaves a value to be pushed.
    #[inline]
    fn make(&mut self, op: u8) -> PyResult {
        let size = |short, long| {
            if op == short {
                1
            } else if op == long {
                4
            } else {
                8
            }
        };
        Ok(match op {
            NONE => Value::NONE,
            NEWTRUE | NEWFALSE => (op == NEWTRUE).into(),
            BININT1 => self.input.number(1)?.into(),
            BININT2 => self.input.number(2)?.into(),
            BININT => (self.input.number(4)? as i32).into(),
            LONG1 => Int::from_bytes(self.input.counted(1)?, true, true)?.into(),
            LONG4 => Int::from_bytes(self.signed_count("LONG")?, true, true)?.into(),
            INT | LONG => match self.input.line()? {
                [b'0', digit @ (b'0' | b'1')] if op == INT => (*digit == b'1').into(),
                [digits @ .., b'L'] if op == LONG => parse_int(digits)?,
                digits => parse_int(digits)?,
            },
            BINFLOAT => f64::from_bits(self.input.number(8)?.swap_bytes()).into(),
            FLOAT => float::FLOAT.as_value().call(&[Bytes::new(self.input.line()?)?.into()])?,
            SHORT_BINUNICODE | BINUNICODE | BINUNICODE8 => {
                match self.input.counted(size(SHORT_BINUNICODE, BINUNICODE))? {
                    text if text.is_ascii() => Str::from_ascii(text)?.into(),
                    text => decode(text, None, Some(name!("surrogatepass")))?,
                }
            }
            UNICODE => decode(self.input.line()?, Some(name!("raw-unicode-escape")), None)?,
            SHORT_BINBYTES | BINBYTES | BINBYTES8 => {
                Bytes::new(self.input.counted(size(SHORT_BINBYTES, BINBYTES))?)?.into()
            }
            BYTEARRAY8 => ByteArray::make(self.input.counted(8)?)?.into(),
            STRING | BINSTRING | SHORT_BINSTRING => self.old_string(op)?,
            EMPTY_TUPLE => Tuple::empty().into(),
            EMPTY_LIST => List::new().into(),
            EMPTY_DICT => Dict::new().into(),
            EMPTY_SET => Set::new().into(),
            TUPLE1..=TUPLE3 => self.gather(self.top(usize::from(op - TUPLE1) + 1), Tuple::from_slice)?,
            TUPLE | LIST | DICT | FROZENSET | OBJ => {
                let start = self.mark();
                self.gather(start, |items| match (op, items) {
                    (TUPLE, _) => Tuple::from_slice(items).map(Value::from),
                    (LIST, _) => List::collect(items.iter().cloned()).map(Value::from),
                    (DICT, _) => Ok(Dict::new().into()).and_then(|dict| set_items(&dict, items).map(|()| dict)),
                    (FROZENSET, _) => Set::frozen(Tuple::from_slice(items)?.as_value()).map(Value::from),
                    (_, [class, arguments @ ..]) => instantiate(class, arguments),
                    _ => Err(cannot_load("unpickling stack underflow")),
                })?
            }
            DUP => self.stack[self.top(1)?].clone(),
            BINGET => self.unpickler.recall(self.memo_number(1)?)?,
            LONG_BINGET => self.unpickler.recall(self.memo_number(4)?)?,
            GET => self.unpickler.recall(self.memo_number(0)?)?,
            _ => self.make_object(op)?,
        })
    }

    /// The same, for the instructions that reach outside the pickle.
    fn make_object(&mut self, op: u8) -> PyResult {
        check_interrupt()?;
        match op {
            GLOBAL => self.named_class(None),
            STACK_GLOBAL => match (self.pop()?, self.pop()?) {
                (name, module) if name.exact::<StrData>().and(module.exact::<StrData>()).is_some() => {
                    self.find_class(module, name)
                }
                _ => Err(cannot_load("STACK_GLOBAL requires str")),
            },
            EXT1..=EXT4 => self.extension(1 << (op - EXT1)),
            INST => {
                let (start, class) = (self.mark()?, self.named_class(Some(name!("ascii")))?);
                self.gather(Ok(start), |arguments| instantiate(&class, arguments))
            }
            REDUCE => self.gather(self.top(2), |parts| match parts[1].cast::<TupleData>() {
                Some(arguments) => parts[0].call(arguments.items()),
                None => raise!(TYPE_ERROR, "argument list must be a tuple"),
            }),
            NEWOBJ => self.gather(self.top(2), |parts| new_object("NEWOBJ", &parts[0], &parts[1], None)),
            NEWOBJ_EX => self.gather(self.top(3), |parts| new_object("NEWOBJ_EX", &parts[0], &parts[1], parts.get(2))),
            PERSID | BINPERSID => {
                let refusal = |_| cannot_load("persistent IDs in protocol 0 must be ASCII strings");
                let id = if op == BINPERSID {
                    self.pop()?
                } else {
                    decode(self.input.line()?, Some(name!("ascii")), None).map_err(refusal)?
                };
                self.unpickler.as_value().call_method(name!("persistent_load"), &[id])
            }
            NEXT_BUFFER => {
                let buffers = self.unpickler.options.borrow().buffers.clone();
                let none =
                    || cannot_load("pickle stream refers to out-of-band data but no *buffers* argument was given");
                buffers.ok_or_else(none)?.next_item()?.ok_or_else(|| cannot_load("not enough out-of-band buffers"))
            }
            READONLY_BUFFER => {
                let buffer = self.pop()?;
                let view = Value::from(MemoryView::of(&buffer, ANY_LAYOUT)?);
                if view.get_attr(name!("readonly"))?.is_true()? {
                    Ok(buffer)
                } else {
                    view.call_method(name!("toreadonly"), &[])
                }
            }
            _ => Err(cannot_load(format!("invalid load key, '{}'.", [op].escape_ascii()))),
        }
    }
}
