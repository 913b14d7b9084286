//! How one stream talks to another: directly if that is one of ours as we made it, and else by its methods' names.
//!
//! The direct way means the same. It spares a start the building of the types' dicts, and a line a bound method.

use super::base::IO_BASE;
use super::buffered::{Buffered, BufferedData};
use super::bytes_io::BytesIoData;
use super::file::{File, FileData};
use super::text::{TextData, TextFile};
use crate::object::Mark;
use crate::prelude::*;
use crate::types::bytes::{Bytes, BytesData};

/// The stream, if neither a subclass nor an attribute of its own can stand in for a method.
#[inline(always)]
pub fn pristine<T: Payload>(stream: &Value) -> Option<&Ref<T>> {
    let found = stream.cast::<T>()?;
    // The first word of its record is a number until it has a `__dict__`.
    (!found.ty().is_heap() && stream.record().first()?.as_pooled().is_some()).then_some(found)
}

#[derive(Clone, Copy)]
pub enum Ability {
    Read,
    Write,
    Seek,
}

pub fn can(stream: &Value, ability: Ability) -> PyResult<bool> {
    if let Some(file) = pristine::<FileData>(stream) {
        return file.can(ability);
    }
    let method = match ability {
        Ability::Read => name!("readable"),
        Ability::Write => name!("writable"),
        Ability::Seek => name!("seekable"),
    };
    match pristine::<BufferedData>(stream) {
        Some(buffered) => buffered.can(ability),
        None => stream.call_method(method, &[])?.is_true(),
    }
}

pub fn require(stream: &Value, ability: Ability) -> PyResult<()> {
    let word = ["readable", "writable", "seekable"][ability as usize];
    if can(stream, ability)? { Ok(()) } else { Err(super::unsupported(&format!("File or stream is not {word}."))) }
}

#[inline(always)]
pub fn is_closed(stream: &Value) -> PyResult<bool> {
    if let Some(file) = stream.exact::<FileData>() {
        Ok(file.is_closed())
    } else if let Some(buffered) = pristine::<BufferedData>(stream) {
        buffered.is_closed()
    } else if let Some(memory) = stream.exact::<BytesIoData>() {
        Ok(memory.is_closed())
    } else {
        stream.get_attr(name!("closed"))?.is_true()
    }
}

pub fn flush(stream: &Value) -> PyResult<()> {
    if let Some(text) = pristine::<TextData>(stream) {
        text.flush()
    } else if let Some(buffered) = pristine::<BufferedData>(stream) {
        buffered.flush()
    } else if let Some(file) = pristine::<FileData>(stream) {
        file.descriptor().map(drop)
    } else {
        stream.call_method(name!("flush"), &[]).map(drop)
    }
}

pub fn close(stream: &Value) -> PyResult<()> {
    if let Some(text) = pristine::<TextData>(stream) {
        text.close()
    } else if let Some(buffered) = pristine::<BufferedData>(stream) {
        buffered.close()
    } else if let Some(file) = pristine::<FileData>(stream) {
        file.close()
    } else {
        stream.call_method(name!("close"), &[]).map(drop)
    }
}

fn position(answer: &Value) -> PyResult<i64> {
    match answer.to_isize_or(&exc::VALUE_ERROR)? {
        position @ 0.. => Ok(position as i64),
        position => raise!(OS_ERROR, "Raw stream returned invalid position {position}"),
    }
}

pub fn tell(stream: &Value) -> PyResult<i64> {
    match pristine::<FileData>(stream) {
        Some(file) => file.seek(0, 1),
        None => position(&stream.call_method(name!("tell"), &[])?),
    }
}

pub fn seek(stream: &Value, offset: i64, whence: i32) -> PyResult<i64> {
    match pristine::<FileData>(stream) {
        Some(file) => file.seek(offset, whence),
        None => position(&stream.call_method(name!("seek"), &[offset.into(), whence.into()])?),
    }
}

/// Call a method, again if it says that a signal cut it short.
pub fn call_patiently(stream: &Value, method: &Str, args: &[Value]) -> PyResult {
    loop {
        match stream.call_method(method, args) {
            Err(error) if error.is(&exc::INTERRUPTED_ERROR) => check_interrupt()?,
            outcome => return outcome,
        }
    }
}

/// What a `read` returned, where `None` is a non-blocking stream that has nothing yet.
pub fn bytes_read(answer: Value, method: &str) -> PyResult<Option<Bytes>> {
    let bytes = (!answer.is_none()).then(|| answer.downcast::<BytesData>()).transpose();
    bytes.map_err(|_| error!(TYPE_ERROR, "{method}() should return bytes"))
}

/// Say whether a wrapper will close this stream. If so its own finalizer must not, which in a cycle or at exit could
/// run first, and cut off what the wrapper has yet to write.
pub fn set_wrapped(stream: &Value, is_wrapped: bool) {
    let finalizer = |ty: &Type| ty.lookup(name!("__del__")).map(|method| method.bits());
    if stream.is_a(&IO_BASE) && (!stream.ty().is_heap() || finalizer(stream.ty()) == finalizer(&IO_BASE)) {
        stream.header().inspect(|header| header.mark(Mark::Finalized, is_wrapped));
    }
}

/// Spare a stream the finalizer, if that can only be ours: there is nothing to close.
pub fn needs_no_closing<T>(stream: &Ref<T>, is_so: bool) {
    if !stream.ty().is_heap() {
        stream.header().mark(Mark::Finalized, is_so);
    }
}

/// The file at the bottom of a stack of our own layers.
pub fn file_under(stream: &Value) -> Option<File> {
    if let Some::<&TextFile>(text) = stream.exact() {
        text.file()
    } else if let Some::<&Buffered>(buffered) = pristine(stream) {
        buffered.raw().ok()?.exact().cloned()
    } else {
        stream.exact().cloned()
    }
}

/// Whether closing the stream would close a descriptor.
pub fn owns_descriptor(stream: &Value) -> bool {
    let buffer = stream.cast().and_then(|text: &TextFile| text.buffer().ok()).unwrap_or_else(|| stream.clone());
    let raw = buffer.cast().and_then(|buffered: &Buffered| buffered.raw().ok()).unwrap_or(buffer);
    raw.cast().is_some_and(|file: &File| file.owns_descriptor.get())
}

/// When to finalize an object as the program ends, the lowest first. Each kind may write to those after it.
pub fn closing_order(object: &Value) -> u8 {
    match () {
        () if !object.is_a(&IO_BASE) => 0,
        () if file_under(object).is_some() => 3,
        () if object.ty().is_heap() => 2,
        () => 1,
    }
}

/// The `repr` of a stream, with those of the attributes that it has.
pub fn describe(stream: &Value, attributes: &[&Str]) -> PyResult<Str> {
    let show = || {
        let mut text = format!("<{}", stream.type_name());
        for name in attributes {
            let found = stream.try_get_attr(name).or_else(|error| error.unless(&exc::VALUE_ERROR).map(|()| None))?;
            if let Some(value) = found {
                text += &format!(" {name}={}", value.repr()?);
            }
        }
        Ok((text + ">").into())
    };
    let text = crate::protocol::repr_once(stream, show)?;
    text.ok_or_else(|| error!(RUNTIME_ERROR, "reentrant call inside {}.__repr__", stream.type_name()))
}

/// An attribute that a wrapper takes from the stream beneath it, which may do the same.
pub fn attribute(stream: &Value, name: &Str) -> PyResult {
    crate::object::stack::nested("", || stream.get_attr(name))
}
