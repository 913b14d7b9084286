//! `_struct`: values to and from packed binary records.

mod fields;
mod format;

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use crate::prelude::*;
use crate::stdlib::io::target_bytes;
use crate::types::bytes::{Bytes, bytes_like};
use crate::types::exception::ExceptionData;
use crate::types::memoryview::MemoryView;
use crate::types::module::NativeModule;
use crate::types::text::Text;
use format::Format;

pub static MODULE: NativeModule = NativeModule {
    name: "_struct",
    doc: "Convert between values and packed binary records.",
    functions: &[FUNCTIONS],
    types: &[&ERROR, &STRUCT],
    attributes: None,
};

/// A format, as text and parsed.
struct StructData(RefCell<(Str, Rc<Format>)>);

type Struct = Ref<StructData>;

struct Records {
    format: Rc<Format>,
    buffer: Value,
    offset: Cell<usize>,
}

payload!(StructData, STRUCT);
payload!(Records, RECORDS, trace: buffer);

py_type! {
    /// A format is wrong, or the data does not fit it.
    static ERROR: ExceptionData = "struct.error" { base: exc::EXCEPTION, flags: SUBCLASSABLE, }
    /// A parsed format.
    static STRUCT: StructData = "_struct.Struct" {
        flags: SUBCLASSABLE,
        methods: [METHODS],
        slots: { repr: |this: &Struct| Ok(format!("{}({})", this.ty().as_value().get_attr(name!("__name__"))?.str()?, this.text().quoted()?).into()) },
    }
    /// An iterator over the records in a buffer.
    static RECORDS: Records = "_struct.unpack_iterator" {
        methods: [RECORDS_METHODS],
        slots: { iter: Value::itself, next: next_record },
    }
}

per_interpreter! {
    /// Parsed formats by their text.
    static CACHE: Dict = Dict::new();
}

const MOST_CACHED: usize = 100;

fn failure(message: impl Into<Str>) -> Error {
    Error::new(&ERROR, message.into())
}

fn parse(format: &Value) -> PyResult<(Str, Rc<Format>)> {
    let Some(text) = Str::of(format).map(Str::as_bytes).or_else(|| Some(Bytes::of(format)?.items())) else {
        raise!(TYPE_ERROR, "Struct() argument 1 must be a str or bytes object, not {}", format.type_name())
    };
    if Str::of(format).is_some() && !text.is_ascii() {
        format.call_method(name!("encode"), &["ascii".into()])?;
    }
    let parsed = Format::parse(text)?;
    Ok((Str::from_ascii(text)?, Rc::new(parsed)))
}

fn clear_cache() -> PyResult<()> {
    CACHE.as_value().call_method(name!("clear"), &[]).map(drop)
}

fn cached(format: &Value) -> PyResult<Rc<Format>> {
    if let Some(known) = CACHE.get(format)?.as_ref().and_then(Value::cast::<StructData>) {
        return Ok(known.parsed());
    }
    if CACHE.len() >= MOST_CACHED {
        clear_cache()?;
    }
    let made = Ref::alloc(StructData(RefCell::new(parse(format)?)));
    CACHE.insert(format.clone(), made.to_value()).map(|()| made.parsed())
}

impl StructData {
    fn text(&self) -> Str {
        self.0.borrow().0.clone()
    }

    fn parsed(&self) -> Rc<Format> {
        self.0.borrow().1.clone()
    }
}

impl Format {
    /// Where a record at `offset` lies in a buffer of `len` bytes.
    fn place(&self, offset: isize, len: usize, function: &str, action: &str) -> PyResult<Range<usize>> {
        let size = self.size;
        let start = if offset < 0 { len.checked_add_signed(offset) } else { Some(offset as usize) };
        match start {
            Some(start) if start + size <= len => Ok(start..start + size),
            None => Err(failure(format!("offset {offset} out of range for {len}-byte buffer"))),
            Some(_) if offset < 0 && action == "packing" => {
                Err(failure(format!("no space to pack {size} bytes at offset {offset}")))
            }
            Some(_) if offset < 0 => Err(failure(format!("not enough data to unpack {size} bytes at offset {offset}"))),
            Some(start) => Err(failure(format!(
                "{function} requires a buffer of at least {} bytes for {action} {size} bytes at offset {offset} \
                (actual buffer size is {len})",
                start + size
            ))),
        }
    }

    fn pack_into(&self, buffer: &Value, offset: isize, values: &[Value]) -> PyResult<()> {
        let packed = self.pack(values, "pack_into")?;
        let mut target = target_bytes(buffer)?;
        let place = self.place(offset, target.len(), "pack_into", "packing")?;
        target[place].copy_from_slice(&packed);
        Ok(())
    }

    fn unpack_from(&self, buffer: &Value, offset: isize) -> PyResult<Tuple> {
        let bytes = bytes_like(buffer)?;
        self.unpack(&bytes[self.place(offset, bytes.len(), "unpack_from", "unpacking")?])
    }

    fn records(self: Rc<Self>, buffer: &Value) -> PyResult {
        let len = bytes_like(buffer)?.len();
        match len.checked_rem(self.size) {
            Some(0) => Ok(Ref::alloc(Records {
                format: self,
                buffer: MemoryView::of(buffer, 0)?.into(),
                offset: Cell::new(0),
            })
            .into()),
            Some(_) => {
                Err(failure(format!("iterative unpacking requires a buffer of a multiple of {} bytes", self.size)))
            }
            None => Err(failure("cannot iteratively unpack with a struct of length 0")),
        }
    }
}

fn next_record(records: &Ref<Records>) -> PyResult<Option<Value>> {
    let bytes = bytes_like(&records.buffer)?;
    let start = records.offset.get();
    let Some(record) = bytes.get(start..start + records.format.size) else { return Ok(None) };
    records.offset.set(start + record.len());
    Ok(Some(records.format.unpack(record)?.into()))
}

methods! { static METHODS;
    /// A struct with the empty format.
    fn __new__(class: &Type, *_args, **_keywords) -> Struct {
        Ok(Ref::alloc_as(class, StructData(RefCell::new(parse(Str::empty().as_value())?))))
    }
    /// Parse a format.
    fn __init__(this: &Struct, format: &Value) { parse(format).map(|parsed| drop(this.0.replace(parsed))) }
    /// The format's text.
    @getter fn format(this: &Struct) -> Str { Ok(this.text()) }
    /// The bytes in a record.
    @getter fn size(this: &Struct) -> usize { Ok(this.parsed().size) }
    /// The record that holds these values.
    fn pack(this: &Struct, *values) -> Bytes { Bytes::new(&this.parsed().pack(values, "pack")?) }
    /// Write a record into a buffer.
    fn pack_into(this: &Struct, buffer: &Value, offset: isize, /, *values) { this.parsed().pack_into(buffer, offset, values) }
    /// The values in a record.
    fn unpack(this: &Struct, buffer: &Value, /) -> Tuple { this.parsed().unpack(&bytes_like(buffer)?) }
    /// The values in the record at an offset.
    fn unpack_from(this: &Struct, buffer: &Value, offset: isize = 0) -> Tuple { this.parsed().unpack_from(buffer, offset) }
    /// An iterator of the values in each record.
    fn iter_unpack(this: &Struct, buffer: &Value, /) -> Value { this.parsed().records(buffer) }
}

methods! { static RECORDS_METHODS;
    /// How many records are left.
    fn __length_hint__(records: &Ref<Records>) -> usize {
        Ok(bytes_like(&records.buffer)?.len().saturating_sub(records.offset.get()) / records.format.size)
    }
}

functions! { static FUNCTIONS;
    /// The bytes in a record.
    fn calcsize(format: &Value, /) -> usize { Ok(cached(format)?.size) }
    /// The record that holds these values.
    fn pack(format: &Value, /, *values) -> Bytes { Bytes::new(&cached(format)?.pack(values, "pack")?) }
    /// Write a record into a buffer.
    fn pack_into(format: &Value, buffer: &Value, offset: isize, /, *values) { cached(format)?.pack_into(buffer, offset, values) }
    /// The values in a record.
    fn unpack(format: &Value, buffer: &Value, /) -> Tuple { cached(format)?.unpack(&bytes_like(buffer)?) }
    /// The values in the record at an offset.
    fn unpack_from(format: &Value, /, buffer: &Value, offset: isize = 0) -> Tuple { cached(format)?.unpack_from(buffer, offset) }
    /// An iterator of the values in each record.
    fn iter_unpack(format: &Value, buffer: &Value, /) -> Value { cached(format)?.records(buffer) }
    /// Forget the formats that have been parsed.
    fn _clearcache() { clear_cache() }
}
