//! How each kind of field lies in bytes.

use super::failure;
use super::format::{Format, Kind, Run};
use crate::prelude::*;
use crate::types::buffer::is_byte_string;
use crate::types::bytes::common::resize;
use crate::types::bytes::{Bytes, try_bytes_like};
use crate::types::complex::Complex;
use crate::types::float::binary::{from_half, to_half};
use crate::types::text::Text;

fn float_bits(field: Run, value: &Value) -> PyResult<u64> {
    let number = value.to_f64().map_err(|_| failure("required argument is not a float"))?;
    let bits = match field.size {
        2 => to_half(number),
        4 => {
            Some(number as f32).filter(|single| single.is_finite() == number.is_finite()).map(|it| it.to_bits().into())
        }
        _ => Some(number.to_bits()),
    };
    bits.ok_or_else(|| error!(OVERFLOW_ERROR, "float too large to pack with {} format", field.code))
}

fn integer_bits(field: Run, value: &Value) -> PyResult<u64> {
    if !value.has_index() {
        return Err(failure("required argument is not an integer"));
    }
    let lowest: i128 = if field.kind == Kind::Signed { -1 << (8 * field.size - 1) } else { 0 };
    let highest = lowest + (1 << (8 * field.size)) - 1;
    match value.to_index()?.view().to_i128() {
        Some(number) if (lowest..=highest).contains(&number) => Ok(number as u64),
        _ => Err(failure(format!("'{}' format requires {lowest} <= number <= {highest}", field.code))),
    }
}

fn write_text(field: Run, value: &Value, room: &mut [u8]) -> PyResult<()> {
    let text = try_bytes_like(value)
        .filter(|_| is_byte_string(value))
        .ok_or_else(|| failure(format!("argument for '{}' must be a bytes object", field.code)))?;
    let start = usize::from(field.kind == Kind::CountedText).min(room.len());
    let len = text.len().min(room.len() - start);
    room[start..][..len].copy_from_slice(&text[..len]);
    room[..start].fill(len.min(255) as u8);
    Ok(())
}

impl Format {
    pub fn pack(&self, values: &[Value], function: &str) -> PyResult<Buffer<u8>> {
        if values.len() != self.field_count {
            return Err(failure(format!(
                "{function} expected {} items for packing (got {})",
                self.field_count,
                values.len()
            )));
        }
        let mut packed = Buffer::new_in(Heap);
        resize(&mut packed, self.size)?;
        for (field, value) in self.fields().zip(values) {
            let room = &mut packed[field.offset..][..field.size];
            let bits = match field.kind {
                Kind::Text | Kind::CountedText | Kind::Padding => {
                    write_text(field, value, room)?;
                    continue;
                }
                Kind::Complex => {
                    let number = Complex::from_arg(value).ok().flatten();
                    let number = number.ok_or_else(|| failure("required argument is not a complex"))?;
                    let half = Run { size: field.size / 2, ..field };
                    for (room, part) in room.chunks_mut(half.size).zip([number.re, number.im]) {
                        self.write_bits(float_bits(half, &part.into())?, room);
                    }
                    continue;
                }
                Kind::Character => match Bytes::of(value).map(|bytes| bytes.items()) {
                    Some(&[byte]) => byte.into(),
                    _ => return Err(failure("char format requires a bytes object of length 1")),
                },
                Kind::Boolean => value.is_true()?.into(),
                Kind::Float => float_bits(field, value)?,
                Kind::Signed | Kind::Unsigned => integer_bits(field, value)?,
            };
            self.write_bits(bits, room);
        }
        Ok(packed)
    }

    fn write_bits(&self, bits: u64, room: &mut [u8]) {
        room.copy_from_slice(&bits.to_le_bytes()[..room.len()]);
        if !self.is_little {
            room.reverse();
        }
    }

    fn read(&self, field: Run, bytes: &[u8]) -> PyResult {
        let append = |word: u64, &byte: &u8| word << 8 | u64::from(byte);
        let word = || if self.is_little { bytes.iter().rfold(0, append) } else { bytes.iter().fold(0, append) };
        Ok(match (field.kind, bytes) {
            (Kind::CountedText, [len, text @ ..]) => Bytes::new(&text[..text.len().min(usize::from(*len))])?.into(),
            (Kind::Text | Kind::CountedText | Kind::Character | Kind::Padding, _) => Bytes::new(bytes)?.into(),
            (Kind::Complex, _) => {
                let (re, im) = bytes.split_at(bytes.len() / 2);
                let part = |bytes| self.read(Run { kind: Kind::Float, ..field }, bytes)?.to_f64();
                Complex::new(part(re)?, part(im)?).into()
            }
            (Kind::Boolean, _) => (word() != 0).into(),
            (Kind::Unsigned, _) => word().into(),
            (Kind::Signed, _) => ((word() << (64 - 8 * field.size)) as i64 >> (64 - 8 * field.size)).into(),
            (Kind::Float, [_, _]) => from_half(word()).into(),
            (Kind::Float, [_, _, _, _]) => f64::from(f32::from_bits(word() as u32)).into(),
            (Kind::Float, _) => f64::from_bits(word()).into(),
        })
    }

    pub fn unpack(&self, bytes: &[u8]) -> PyResult<Tuple> {
        if bytes.len() != self.size {
            return Err(failure(format!("unpack requires a buffer of {} bytes", self.size)));
        }
        let mut values = Vec::new();
        values.try_reserve_exact(self.field_count)?;
        for field in self.fields() {
            values.push(self.read(field, &bytes[field.offset..][..field.size])?);
        }
        Tuple::collect(values)
    }
}
