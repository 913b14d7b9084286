//! The kinds of item that a view can show: an array's, and the other letters of `struct`.

use crate::prelude::*;
use crate::types::array::element::{Element, Encoded};
use crate::types::bytes::Bytes;
use crate::types::float::binary::{from_half, to_half};
use crate::types::text::Text;

#[derive(Clone, Copy)]
pub struct Item {
    pub code: char,
    /// The format was spelled with `@`.
    has_prefix: bool,
    /// What holds the item's bits.
    element: Element,
}

impl Item {
    pub fn named(code: char) -> Option<Item> {
        let stored_as = match code {
            'c' | '?' => 'B',
            'e' => 'H',
            'n' => 'q',
            'N' | 'P' => 'Q',
            _ => code,
        };
        let code = if code == 'u' { 'w' } else { code };
        Element::named(stored_as.into()).ok().map(|element| Item { code, has_prefix: false, element })
    }

    pub fn parse(format: &Str) -> Option<Item> {
        let (&[b'@', code] | &[code]) = format.as_bytes() else { return None };
        let item = Item::named(code.into()).filter(|item| !item.element.is_character())?;
        Some(Item { has_prefix: format.len() == 2, ..item })
    }

    pub fn format(self) -> String {
        format!("{}{}", if self.has_prefix { "@" } else { "" }, self.code)
    }

    #[inline]
    pub fn size(self) -> usize {
        self.element.size
    }

    pub fn is_byte(self) -> bool {
        matches!(self.code, 'B' | 'b' | 'c')
    }

    /// Whether two such items are equal just when their bytes are.
    pub fn is_plain(self) -> bool {
        !matches!(self.code, '?' | 'e' | 'f' | 'd')
    }

    #[inline]
    pub fn read(self, bytes: &[u8]) -> PyResult {
        match (self.code, bytes) {
            ('c', _) => Bytes::new(bytes).map(Value::from),
            ('?', &[byte]) => Ok((byte != 0).into()),
            ('e', &[low, high]) => Ok(from_half(u16::from_le_bytes([low, high]).into()).into()),
            ('w', _) => raise!(NOT_IMPLEMENTED_ERROR, "memoryview: format w not supported"),
            _ => self.element.read(bytes, 0),
        }
    }

    /// This may run Python code.
    #[inline]
    pub fn encode(self, item: &Value) -> PyResult<Encoded> {
        let bad_value = || error!(VALUE_ERROR, "memoryview: invalid value for format '{}'", self.format());
        let bad_type = || error!(TYPE_ERROR, "memoryview: invalid type for format '{}'", self.format());
        let reword = |error: Error| match error {
            _ if error.is(&exc::TYPE_ERROR) => bad_type(),
            _ if error.is(&exc::OVERFLOW_ERROR) || error.is(&exc::VALUE_ERROR) => bad_value(),
            _ => error,
        };
        match self.code {
            'c' => match Bytes::of(item).ok_or_else(bad_type)?.items() {
                &[byte] => Ok(u64::from(byte).to_le_bytes()),
                _ => Err(bad_value()),
            },
            '?' => Ok(u64::from(item.is_true()?).to_le_bytes()),
            'e' => Ok(to_half(item.to_f64().map_err(reword)?).ok_or_else(bad_value)?.to_le_bytes()),
            'w' => raise!(NOT_IMPLEMENTED_ERROR, "memoryview: format w not supported"),
            _ => self.element.encode(item).map_err(reword),
        }
    }
}
