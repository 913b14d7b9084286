//! `zlib`: deflate in its three wrappings, on `flate2`, and checksums.
#![allow(non_snake_case, reason = "Python has named a parameter `memLevel`")]

use std::cell::RefCell;

use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};

use crate::prelude::*;
use crate::types::bytes::{Bytes, bytes_like, frozen_bytes};
use crate::types::exception::ExceptionData;
use crate::types::module::NativeModule;

pub static MODULE: NativeModule = NativeModule {
    name: "zlib",
    doc: "Compress and decompress with deflate.",
    functions: &[FUNCTIONS, CRC32],
    types: &[&ERROR],
    attributes: Some(|module| CONSTANTS.into_iter().try_for_each(|(name, value)| module.define(name, value))),
};

#[rustfmt::skip]
const CONSTANTS: [(&str, i32); 14] = [
    ("MAX_WBITS", 15), ("DEFLATED", 8), ("DEF_MEM_LEVEL", 8), ("DEF_BUF_SIZE", 16384), ("Z_DEFAULT_STRATEGY", 0),
    ("Z_DEFAULT_COMPRESSION", -1), ("Z_NO_COMPRESSION", 0), ("Z_BEST_SPEED", 1), ("Z_BEST_COMPRESSION", 9),
    ("Z_NO_FLUSH", 0), ("Z_PARTIAL_FLUSH", 1), ("Z_SYNC_FLUSH", 2), ("Z_FULL_FLUSH", 3), ("Z_FINISH", 4),
];

/// How much is done between looks for Ctrl-C.
const STEP: usize = 1 << 16;

/// `None` once the stream is finished.
struct Deflater(RefCell<Option<Box<Compress>>>);

struct Inflation {
    /// `None` until the first byte shows which wrapping this is.
    stream: Option<Decompress>,
    dictionary: Option<Vec<u8>>,
    /// The input that has not been used, before the end of the stream or after it.
    rest: Vec<u8>,
    is_at_end: bool,
    needs_input: bool,
}

struct Inflater {
    state: Box<RefCell<Inflation>>,
    /// Whether it keeps the input that a limit left unused. Otherwise the caller passes that again.
    keeps_input: bool,
}

payload!(Deflater, DEFLATER);
payload!(Inflater, INFLATER);

py_type! {
    /// The data is damaged, or an option is wrong.
    static ERROR: ExceptionData = "zlib.error" { base: exc::EXCEPTION, flags: SUBCLASSABLE, }
    /// A stream that is being compressed.
    static DEFLATER: Deflater = "zlib.Compress" { methods: [DEFLATER_METHODS], }
    /// A stream that is being decompressed.
    static INFLATER: Inflater = "zlib.Decompress" { methods: [INFLATER_METHODS], }
}

fn failure(message: &str) -> Error {
    Error::new(&ERROR, message)
}

fn compressor(level: isize, wbits: isize) -> Option<Compress> {
    let level =
        Compression::new(if level == -1 { 6 } else { u32::try_from(level).ok().filter(|&level| level <= 9)? });
    match wbits {
        8..=15 => Some(Compress::new_with_window_bits(level, true, wbits.max(9) as u8)),
        -15..=-9 => Some(Compress::new_with_window_bits(level, false, -wbits as u8)),
        25..=31 => Some(Compress::new_gzip(level, wbits as u8 - 16)),
        _ => None,
    }
}

fn deflate(stream: &mut Compress, mut input: &[u8], flush: FlushCompress) -> PyResult<Bytes> {
    let mut output = Vec::new();
    loop {
        check_interrupt()?;
        let start = output.len();
        output.try_reserve(STEP)?;
        output.resize(start + STEP, 0);
        let read = stream.total_in();
        let written = stream.total_out();
        let status =
            stream.compress(input, &mut output[start..], flush).map_err(|error| failure(&error.to_string()))?;
        input = &input[(stream.total_in() - read) as usize..];
        output.truncate(start + (stream.total_out() - written) as usize);
        if status == Status::StreamEnd || (input.is_empty() && output.len() < start + STEP) {
            return Bytes::new(&output);
        }
    }
}

fn damaged(error: flate2::DecompressError) -> Error {
    failure(&format!("Error -3 while decompressing data: {}", error.message().unwrap_or("invalid input data")))
}

impl Inflation {
    fn new(wbits: isize, dictionary: Option<&Value>) -> PyResult<Inflation> {
        let dictionary = dictionary.map(|bytes| bytes_like(bytes).map(|bytes| bytes.to_vec())).transpose()?;
        let mut stream = match wbits {
            0 | 8..=15 | -15..=-8 => Some(Decompress::new(wbits >= 0)),
            16 | 24..=31 => Some(Decompress::new_gzip(15)),
            32 | 40..=47 => None,
            _ => raise!(VALUE_ERROR, "Invalid initialization option"),
        };
        if let (..0, Some(stream), Some(dictionary)) = (wbits, &mut stream, &dictionary) {
            stream.set_dictionary(dictionary).map_err(damaged)?;
        }
        Ok(Inflation { stream, dictionary, rest: Vec::new(), is_at_end: false, needs_input: true })
    }

    /// Give up to `most` bytes, and keep in `rest` the input that they did not need.
    fn inflate(&mut self, mut input: &[u8], most: usize) -> PyResult<Bytes> {
        let mut output = Vec::new();
        if let (None, [first, ..]) = (&self.stream, input) {
            self.stream = Some(if *first == 0x1F { Decompress::new_gzip(15) } else { Decompress::new(true) });
        }
        if !self.is_at_end {
            self.rest.clear();
        }
        while let (Some(stream), false, start) = (&mut self.stream, self.is_at_end, output.len())
            && start < most
        {
            check_interrupt()?;
            let room = STEP.min(most - start);
            output.try_reserve(room)?;
            output.resize(start + room, 0);
            let read = stream.total_in();
            let written = stream.total_out();
            let status = stream.decompress(input, &mut output[start..], FlushDecompress::None);
            input = &input[(stream.total_in() - read) as usize..];
            output.truncate(start + (stream.total_out() - written) as usize);
            match (status, &self.dictionary) {
                (Err(error), Some(dictionary)) if error.needs_dictionary().is_some() => {
                    stream.set_dictionary(dictionary).map_err(damaged)?;
                }
                (Err(error), _) => return Err(damaged(error)),
                (Ok(Status::StreamEnd), _) => self.is_at_end = true,
                (Ok(_), _) if output.len() < start + room => break,
                (Ok(_), _) => {}
            }
        }
        self.rest.extend(input);
        self.needs_input = !self.is_at_end && input.is_empty() && output.len() < most;
        Bytes::new(&output)
    }

    fn resume(&mut self, more: &[u8], most: usize) -> PyResult<Bytes> {
        let held = if self.is_at_end { Vec::new() } else { std::mem::take(&mut self.rest) };
        self.inflate(&[&held, more].concat(), most)
    }

    fn rest_if(&self, is_at_end: bool) -> PyResult<Bytes> {
        Bytes::new(if self.is_at_end == is_at_end { &self.rest } else { &[] })
    }
}

fn inflater(wbits: isize, dictionary: Option<&Value>, keeps_input: bool) -> PyResult {
    Ok(Ref::alloc(Inflater { state: Box::new(RefCell::new(Inflation::new(wbits, dictionary)?)), keeps_input }).into())
}

impl Deflater {
    fn feed(&self, input: &[u8], flush: FlushCompress) -> PyResult<Bytes> {
        let mut stream = self.0.borrow_mut();
        let finished = || failure("Error -2 while compressing data: inconsistent stream state");
        let output = deflate(stream.as_mut().ok_or_else(finished)?, input, flush);
        stream.take_if(|_| flush == FlushCompress::Finish);
        output
    }
}

methods! { static DEFLATER_METHODS;
    /// Take more data, and give the output that is ready.
    fn compress(this: &Ref<Deflater>, data: &Value, /) -> Bytes { this.feed(&bytes_like(data)?, FlushCompress::None) }
    /// Give the output that is held back, and by default finish the stream.
    fn flush(this: &Ref<Deflater>, mode: isize = 4, /) -> Bytes {
        match mode {
            0 => Bytes::new(&[]),
            1 => this.feed(&[], FlushCompress::Partial),
            2 => this.feed(&[], FlushCompress::Sync),
            3 => this.feed(&[], FlushCompress::Full),
            4 => this.feed(&[], FlushCompress::Finish),
            _ => Err(failure("Error -2 while flushing: inconsistent stream state")),
        }
    }
}

methods! { static INFLATER_METHODS;
    /// Take more data, and give up to `max_length` bytes of output.
    fn decompress(this: &Ref<Inflater>, data: &Value, max_length?: isize) -> Bytes {
        let data = bytes_like(data)?;
        let mut state = this.state.borrow_mut();
        match max_length {
            _ if this.keeps_input && state.is_at_end => raise!(EOF_ERROR, "End of stream already reached"),
            most if this.keeps_input => state.resume(&data, most.and_then(|most| most.try_into().ok()).unwrap_or(usize::MAX)),
            Some(..0) => raise!(VALUE_ERROR, "max_length must be non-negative"),
            None | Some(0) => state.inflate(&data, usize::MAX),
            Some(most) => state.inflate(&data, most as usize),
        }
    }
    /// The rest of the output.
    fn flush(this: &Ref<Inflater>, _length?: isize, /) -> Bytes { this.state.borrow_mut().resume(&[], usize::MAX) }
    /// Whether the end of the stream has been reached.
    @getter fn eof(this: &Ref<Inflater>) -> bool { Ok(this.state.borrow().is_at_end) }
    /// Whether more output needs more input.
    @getter fn needs_input(this: &Ref<Inflater>) -> bool { Ok(this.state.borrow().needs_input) }
    /// The input after the end of the stream.
    @getter fn unused_data(this: &Ref<Inflater>) -> Bytes { this.state.borrow().rest_if(true) }
    /// The input that `max_length` left unused.
    @getter fn unconsumed_tail(this: &Ref<Inflater>) -> Bytes { this.state.borrow().rest_if(false) }
}

/// The low 32 bits, which are all that a checksum goes on from.
fn low_bits(number: Option<Int>, default: u32) -> PyResult<u32> {
    number
        .map_or(Ok(default), |number| Ok(number.as_value().binary(BinaryOp::And, &u32::MAX.into())?.to_isize()? as u32))
}

functions! { pub static CRC32;
    /// The CRC-32 checksum, going on from `value`.
    fn crc32(data: &Value, value?: Int, /) -> u32 {
        let mut checksum = crc32fast::Hasher::new_with_initial(low_bits(value, 0)?);
        checksum.update(&bytes_like(data)?);
        Ok(checksum.finalize())
    }
}

functions! { static FUNCTIONS;
    /// The Adler-32 checksum, going on from `value`.
    fn adler32(data: &Value, value?: Int, /) -> u32 {
        let mut checksum = adler2::Adler32::from_checksum(low_bits(value, 1)?);
        checksum.write_slice(&bytes_like(data)?);
        Ok(checksum.checksum())
    }

    /// Compress bytes.
    fn compress(data: &Value, /, level: isize = -1, wbits: isize = 15) -> Bytes {
        let mut stream = compressor(level, wbits).ok_or_else(|| failure("Bad compression level"))?;
        deflate(&mut stream, &bytes_like(data)?, FlushCompress::Finish)
    }

    /// Decompress a whole stream.
    fn decompress(data: &Value, /, wbits: isize = 15, bufsize: isize = 16384) -> Bytes {
        if bufsize < 0 {
            raise!(VALUE_ERROR, "bufsize must be non-negative");
        }
        let mut state = Inflation::new(wbits, None)?;
        let output = state.inflate(&bytes_like(data)?, usize::MAX)?;
        state.is_at_end.then_some(output).ok_or_else(|| failure("Error -5 while decompressing data: incomplete or truncated stream"))
    }

    /// An object that compresses a stream in pieces. `memLevel` and `strategy` change nothing.
    fn compressobj(
        level: isize = -1, method: isize = 8, wbits: isize = 15, memLevel: isize = 8, strategy: isize = 0, zdict?: &Value
    ) -> Value {
        let are_valid = method == 8 && (1..=9).contains(&memLevel) && (0..=4).contains(&strategy);
        let Some(mut stream) = compressor(level, wbits).filter(|_| are_valid) else {
            raise!(VALUE_ERROR, "Invalid initialization option")
        };
        if let Some(dictionary) = zdict {
            stream.set_dictionary(frozen_bytes(dictionary)?.items()).map_err(|_| error!(VALUE_ERROR, "Invalid dictionary"))?;
        }
        Ok(Ref::alloc(Deflater(RefCell::new(Some(Box::new(stream))))).into())
    }

    /// An object that decompresses a stream in pieces.
    fn decompressobj(wbits: isize = 15, zdict?: &Value) -> Value { inflater(wbits, zdict, false) }

    /// As `decompressobj`, but the object keeps the input that it has not used.
    fn _ZlibDecompressor(wbits: isize = 15, zdict?: &Value) -> Value { inflater(wbits, zdict, true) }
}
