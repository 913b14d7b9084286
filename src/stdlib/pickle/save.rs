//! Writes the built-in types that a pickle has instructions for.

use super::buffer::PickleBuffer;
use super::cannot_save;
use super::opcode::*;
use super::output::Output;
use super::pickler::Pickler;
use crate::object::stack;
use crate::prelude::*;
use crate::types::bytearray::{BYTEARRAY, ByteArrayData};
use crate::types::bytes::{BYTES, Bytes, BytesData, bytes_like};
use crate::types::dict::DictData;
use crate::types::int::IntView;
use crate::types::list::ListData;
use crate::types::str::StrData;
use crate::types::text::{Text, View};
use crate::types::tuple::TupleData;
use crate::types::{codec, float, memoryview, set};

/// How many items are gathered on the reader's stack before they are added to their container.
const BATCH: usize = 1000;

/// One `dump`.
pub struct Saver<'a> {
    pub pickler: &'a Pickler,
    pub out: Output,
    pub protocol: u8,
    /// It keeps no memo.
    pub is_forgetful: bool,
    pub persistent_id: Option<Value>,
    pub reducer_override: Option<Value>,
    pub dispatch_table: Value,
}

/// Say in an error which part of what it arose in.
#[cold]
pub fn within(error: Error, whole: &Value, part: impl std::fmt::Display) -> Error {
    error.with_note(format!("when serializing {} {part}", whole.ty().dotted_name()))
}

impl Saver<'_> {
    /// An op, or 0 if the protocol is older than the one that brought it.
    #[inline]
    fn since(&self, protocol: u8, op: u8) -> u8 {
        if self.protocol >= protocol { op } else { 0 }
    }

    pub fn push_line(&mut self, op: u8, text: impl AsRef<[u8]>) -> PyResult<()> {
        [&[op], text.as_ref(), b"\n"].into_iter().try_for_each(|part| self.out.push(part))
    }

    fn push_number(&mut self, [in_text, short, long]: [u8; 3], number: usize) -> PyResult<()> {
        if self.protocol == 0 {
            self.push_line(in_text, number.to_string())
        } else {
            self.out.push_sized([short, long, 0], [1, 4, 8], number)
        }
    }

    #[inline]
    pub fn remember(&mut self, object: &Value) -> PyResult<()> {
        if self.is_forgetful {
            return Ok(());
        }
        let number = self.pickler.numbers.borrow().len();
        self.pickler.remember(object, number)?;
        if self.protocol >= 4 { self.out.push([MEMOIZE]) } else { self.push_number([PUT, BINPUT, LONG_BINPUT], number) }
    }

    /// Refer to an object if it has been written, after `undo` has taken what was begun of it off the stack.
    #[inline]
    pub fn recall(&mut self, object: &Value, undo: &[u8]) -> PyResult<bool> {
        let Some(number) = self.pickler.numbers.borrow().get(&object.bits()).copied() else { return Ok(false) };
        self.out.push(undo)?;
        self.push_number([GET, BINGET, LONG_BINGET], number).map(|()| true)
    }

    pub fn save(&mut self, object: &Value) -> PyResult<()> {
        self.out.pause()?;
        match self.persistent_id.as_ref().map(|ask| ask.call_on(object)).transpose()?.filter(|id| !id.is_none()) {
            None => self.save_itself(object),
            Some(id) if self.protocol > 0 => self.save_itself(&id).and_then(|()| self.out.push([BINPERSID])),
            Some(id) => match id.str()? {
                text if text.is_ascii() => self.push_line(PERSID, text),
                _ => Err(cannot_save("persistent IDs in protocol 0 must be ASCII strings")),
            },
        }
    }

    fn save_itself(&mut self, object: &Value) -> PyResult<()> {
        if let Some(int) = IntView::of_exact(object) {
            self.int(int)
        } else if let Some(number) = object.as_f64().filter(|_| object.ty().is(&float::FLOAT)) {
            match self.protocol {
                0 => self.push_line(FLOAT, object.repr()?),
                _ => self.out.push([BINFLOAT]).and_then(|()| self.out.push(number.to_be_bytes())),
            }
        } else if let Some(truth) = object.as_bool() {
            match self.protocol {
                0 | 1 => self.push_line(INT, if truth { "01" } else { "00" }),
                _ => self.out.push([if truth { NEWTRUE } else { NEWFALSE }]),
            }
        } else if object.is_none() {
            self.out.push([NONE])
        } else if self.recall(object, &[])? {
            Ok(())
        } else if let Some(text) = object.exact::<StrData>() {
            self.text(text).and_then(|()| self.remember(object))
        } else {
            stack::nested(" while pickling an object", || self.compound(object))
        }
    }

    fn int(&mut self, int: IntView) -> PyResult<()> {
        match (int.to_i64().and_then(|number| i32::try_from(number).ok()), self.protocol) {
            (Some(small), 0) => self.push_line(INT, small.to_string()),
            (Some(small @ 0..0x10000), _) => self.out.push_sized([BININT1, BININT2, 0], [1, 2, 4], small as usize),
            (Some(small), _) => self.out.push([BININT]).and_then(|()| self.out.push(small.to_le_bytes())),
            (None, 0 | 1) => self.push_line(LONG, format!("{}L", crate::types::int::repr(int)?)),
            (None, _) => match int.to_bytes(int.bit_length() as usize / 8 + 1, true, true)?.items() {
                all @ [.., 0x80..=0xFF, 0xFF] => self.out.push_counted([LONG1, LONG4, 0], &all[..all.len() - 1]),
                all => self.out.push_counted([LONG1, LONG4, 0], all),
            },
        }
    }

    /// Our strings are just what a pickle holds: UTF-8 in which a lone surrogate is its own three bytes.
    fn text(&mut self, text: &Str) -> PyResult<()> {
        if self.protocol > 0 {
            return self.out.push_counted(
                [self.since(4, SHORT_BINUNICODE), BINUNICODE, self.since(4, BINUNICODE8)],
                text.as_bytes(),
            );
        }
        self.out.push([UNICODE])?;
        for code in text.codes() {
            match code {
                0x10000.. => self.out.push(format!("\\U{code:08x}"))?,
                0x100.. | 0 | 0x0A | 0x0D | 0x1A | 0x5C => self.out.push(format!("\\u{code:04x}"))?,
                _ => self.out.push([code as u8])?,
            }
        }
        self.out.push("\n")
    }

    /// Write an object as `bytes`, or as a `bytearray`, with these contents.
    fn bytes(&mut self, object: &Value, contents: &Value, is_mutable: bool) -> PyResult<()> {
        let bytes = bytes_like(contents)?;
        let (maker, arguments): (Value, Tuple) = match (is_mutable, self.protocol) {
            (true, 5..) | (false, 3..) => {
                let ops =
                    if is_mutable { [0, 0, BYTEARRAY8] } else { [SHORT_BINBYTES, BINBYTES, self.since(4, BINBYTES8)] };
                return self.out.push_counted(ops, &bytes).and_then(|()| self.remember(object));
            }
            _ if bytes.is_empty() => (if is_mutable { &BYTEARRAY } else { &BYTES }.to_value(), Tuple::empty()),
            (true, _) => (BYTEARRAY.to_value(), [Bytes::new(&bytes)?.into()].into()),
            (false, _) => {
                let text = codec::decode(View::Fixed(&bytes), Some(name!("latin1")), None)?;
                (
                    crate::vm::import::module("_codecs")?.get_attr(name!("encode"))?,
                    [text.into(), name!("latin1").into()].into(),
                )
            }
        };
        drop(bytes);
        self.by_recipe(object, &[maker, arguments.into()])
    }

    fn buffer(&mut self, buffer: &Ref<PickleBuffer>) -> PyResult<()> {
        if self.protocol < 5 {
            return Err(cannot_save("PickleBuffer can only be pickled with protocol >= 5"));
        }
        let view = buffer.view(memoryview::ANY_LAYOUT)?;
        if crate::types::bytes::try_bytes_like(view.as_value()).is_none() {
            return Err(cannot_save("PickleBuffer can not be pickled when pointing to a non-contiguous buffer"));
        }
        let is_readonly = view.as_value().get_attr(name!("readonly"))?.is_true()?;
        match self
            .pickler
            .buffer_callback
            .get()
            .map(|callback| callback.call_on(buffer.as_value())?.is_true())
            .transpose()?
        {
            Some(false) => self.out.push(&[NEXT_BUFFER, READONLY_BUFFER][..1 + usize::from(is_readonly)]),
            _ => self.bytes(buffer.as_value(), view.as_value(), !is_readonly),
        }
    }

    fn compound(&mut self, object: &Value) -> PyResult<()> {
        if let Some(tuple) = object.exact::<TupleData>() {
            self.tuple(tuple)
        } else if let Some(list) = object.exact::<ListData>() {
            self.out.push(if self.protocol == 0 { &[MARK, LIST][..] } else { &[EMPTY_LIST] })?;
            self.remember(object)?;
            self.items(object, list.iter().map(Ok))
        } else if let Some(dict) = object.exact::<DictData>() {
            self.out.push(if self.protocol == 0 { &[MARK, DICT][..] } else { &[EMPTY_DICT] })?;
            self.remember(object)?;
            let len = dict.len();
            let changed = || error!(RUNTIME_ERROR, "dictionary changed size during iteration");
            self.entries(object, dict.iter().map(|entry| if dict.len() == len { Ok(entry) } else { Err(changed()) }))?;
            if dict.len() == len { Ok(()) } else { Err(changed()) }
        } else if object.ty().is(&set::SET) || object.ty().is(&set::FROZENSET) {
            self.set(object)
        } else if object.exact::<BytesData>().is_some() || object.exact::<ByteArrayData>().is_some() {
            self.bytes(object, object, Bytes::of(object).is_none())
        } else if let Some(buffer) = object.exact() {
            self.buffer(buffer)
        } else {
            self.object(object)
        }
    }

    fn tuple(&mut self, tuple: &Tuple) -> PyResult<()> {
        let (object, len) = (tuple.as_value(), tuple.len());
        if len == 0 {
            return self.out.push(if self.protocol == 0 { &[MARK, TUPLE][..] } else { &[EMPTY_TUPLE] });
        }
        let is_short = len <= 3 && self.protocol >= 2;
        self.out.push(&[MARK][..usize::from(!is_short)])?;
        for (index, item) in tuple.items().iter().enumerate() {
            self.save(item).map_err(|error| within(error, object, format_args!("item {index}")))?;
        }
        // One of its items may have led back to it.
        let pops = if self.protocol == 0 { vec![POP; len + 1] } else { Vec::new() };
        let undo = if is_short {
            &[POP; 3][..len]
        } else if self.protocol == 0 {
            &pops
        } else {
            &[POP_MARK][..]
        };
        if self.recall(object, undo)? {
            return Ok(());
        }
        self.out.push([if is_short { TUPLE1 + len as u8 - 1 } else { TUPLE }])?;
        self.remember(object)
    }

    fn set(&mut self, object: &Value) -> PyResult<()> {
        let save = |saver: &mut Self, item: Value| saver.save(&item).map_err(|error| within(error, object, "element"));
        if self.protocol < 4 {
            return self.by_recipe(
                object,
                &[object.ty().into(), Tuple::from([List::from(object.to_buffer()?).into()]).into()],
            );
        } else if object.ty().is(&set::SET) {
            self.out.push([EMPTY_SET]).and_then(|()| self.remember(object))?;
            return self.batches(object.iter()?, None, ADDITEMS, save);
        }
        self.out.push([MARK])?;
        object.iter()?.try_for_each(|item| save(self, item?))?;
        if self.recall(object, &[POP_MARK])? {
            Ok(())
        } else {
            self.out.push([FROZENSET]).and_then(|()| self.remember(object))
        }
    }

    /// Add items to the container on the stack, with the op for `one` or the op for `many`.
    #[inline]
    fn batches<T>(
        &mut self,
        items: impl Iterator<Item = PyResult<T>>,
        one: Option<u8>,
        many: u8,
        mut save: impl FnMut(&mut Self, T) -> PyResult<()>,
    ) -> PyResult<()> {
        let mut items = items.peekable();
        while let Some(first) = items.next().transpose()? {
            if let Some(one) = one.filter(|_| self.protocol == 0 || items.peek().is_none()) {
                save(self, first).and_then(|()| self.out.push([one]))?;
            } else {
                self.out.push([MARK]).and_then(|()| save(self, first))?;
                items.by_ref().take(BATCH - 1).try_for_each(|item| save(self, item?))?;
                self.out.push([many])?;
            }
        }
        Ok(())
    }

    pub fn items(&mut self, whole: &Value, items: impl Iterator<Item = PyResult>) -> PyResult<()> {
        let numbered = items.enumerate().map(|(index, item)| item.map(|item| (index, item)));
        self.batches(numbered, Some(APPEND), APPENDS, |saver, (index, item)| {
            saver.save(&item).map_err(|error| within(error, whole, format_args!("item {index}")))
        })
    }

    pub fn entries(&mut self, whole: &Value, entries: impl Iterator<Item = PyResult<(Value, Value)>>) -> PyResult<()> {
        self.batches(entries, Some(SETITEM), SETITEMS, |saver, (key, value)| {
            saver.save(&key)?;
            saver.save(&value).or_else(|error| Err(within(error, whole, format_args!("item {}", key.repr()?))))
        })
    }
}
