//! `BufferedRWPair`: a reader and a writer behind one face, as the two ends of a conversation need.

use super::{BUFFERED_READER, BUFFERED_WRITER, Buffered};
use crate::prelude::*;
use crate::stdlib::io::base::BUFFERED_IO_BASE;
use crate::stdlib::io::layer::{self, Ability};
use crate::stdlib::io::{DEFAULT_BUFFER_SIZE, both};

#[derive(Default)]
pub struct PairData {
    reader: Field<Option<Buffered>>,
    writer: Field<Option<Buffered>>,
}

type Pair = Ref<PairData>;

payload!(PairData, BUFFERED_RW_PAIR, trace: reader, writer);

py_type! {
    /// A buffered reader and a buffered writer over two raw streams.
    pub static BUFFERED_RW_PAIR: PairData = "_io.BufferedRWPair" {
        base: BUFFERED_IO_BASE,
        flags: SUBCLASSABLE,
        methods: [METHODS],
    }
}

fn side(side: &Field<Option<Buffered>>) -> PyResult {
    side.get().map(Value::from).ok_or_else(|| error!(VALUE_ERROR, "I/O operation on uninitialized object"))
}

fn forward(to: &Field<Option<Buffered>>, method: &Str, args: &[Value]) -> PyResult {
    side(to)?.call_method(method, args)
}

methods! { static METHODS;
    /// Make a pair that has no streams yet.
    fn __new__(class: &Type, .._args) -> Pair { Ok(Ref::alloc_as(class, PairData::default())) }
    /// Put a buffer of `buffer_size` bytes over each of the streams.
    fn __init__(pair: &Pair, reader: &Value, writer: &Value, buffer_size: isize = DEFAULT_BUFFER_SIZE as isize, /) {
        layer::require(reader, Ability::Read)?;
        layer::require(writer, Ability::Write)?;
        crate::object::FINALIZERS_MAY_EXIST.set(true);
        for (side, class, raw) in [(&pair.reader, &BUFFERED_READER, reader), (&pair.writer, &BUFFERED_WRITER, writer)] {
            let buffered = Buffered::over(class, raw, buffer_size)?;
            layer::set_wrapped(buffered.as_value(), true);
            side.set(Some(buffered));
        }
        Ok(())
    }
    /// Read `size` bytes, or as many as are left.
    fn read(pair: &Pair, *args) -> Value { forward(&pair.reader, name!("read"), args) }
    /// Read up to `size` bytes, waiting only if there are none.
    fn read1(pair: &Pair, *args) -> Value { forward(&pair.reader, name!("read1"), args) }
    /// Fill a `bytearray`, and return how many bytes there were.
    fn readinto(pair: &Pair, *args) -> Value { forward(&pair.reader, name!("readinto"), args) }
    /// As `readinto`, but waiting only if there are no bytes.
    fn readinto1(pair: &Pair, *args) -> Value { forward(&pair.reader, name!("readinto1"), args) }
    /// Some of the bytes that a read would give, without taking them.
    fn peek(pair: &Pair, *args) -> Value { forward(&pair.reader, name!("peek"), args) }
    /// Write the bytes, and return how many they are.
    fn write(pair: &Pair, *args) -> Value { forward(&pair.writer, name!("write"), args) }
    /// Write out what is buffered.
    fn flush(pair: &Pair) { layer::flush(&side(&pair.writer)?) }
    /// Whether the reader can be read.
    fn readable(pair: &Pair) -> bool { layer::can(&side(&pair.reader)?, Ability::Read) }
    /// Whether the writer can be written.
    fn writable(pair: &Pair) -> bool { layer::can(&side(&pair.writer)?, Ability::Write) }
    /// Close the writer, and then the reader.
    fn close(pair: &Pair) { both(layer::close(&side(&pair.writer)?), layer::close(&side(&pair.reader)?)) }
    /// Whether either stream is a terminal.
    fn isatty(pair: &Pair) -> bool {
        let is_terminal = |side| forward(side, name!("isatty"), &[])?.is_true();
        Ok(is_terminal(&pair.writer)? || is_terminal(&pair.reader)?)
    }
    @getter fn closed(pair: &Pair) -> bool { layer::is_closed(&side(&pair.writer)?) }
}
