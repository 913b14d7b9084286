//! The module `array`.

use crate::prelude::*;
use crate::types::array::{ARRAY, CODES};
use crate::types::bytes::Bytes;
use crate::types::codec;
use crate::types::module::NativeModule;
use crate::types::text::Text;

pub static MODULE: NativeModule = NativeModule {
    name: "array",
    doc: "Compact sequences of numbers.",
    functions: &[FUNCTIONS],
    types: &[&ARRAY],
    attributes: Some(|module| {
        let kind = crate::vm::import::module("_collections_abc")?.get_attr(name!("MutableSequence"))?;
        kind.call_method(name!("register"), &[ARRAY.to_value()])?;
        module.define("typecodes", CODES).and_then(|()| module.define("ArrayType", ARRAY.to_value()))
    }),
};

/// The items in the bytes of a machine format, as CPython numbers those: an odd one from 3 on is big-endian.
fn unpacked(format: isize, bytes: &Bytes) -> PyResult {
    let code = match format {
        0 | 1 => b"Bb"[format as usize],
        2..18 => b"HhIiQqfd"[format as usize / 2 - 1],
        18..22 => {
            let encoding = ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"][format as usize - 18];
            return codec::decode(bytes.view(), Some(&encoding.into()), Some(name!("surrogatepass"))).map(Value::from);
        }
        _ => raise!(VALUE_ERROR, "third argument must be a valid machine format code."),
    };
    let items = ARRAY.as_value().call(&[Str::from_code(code.into()).into(), bytes.into()])?;
    if format % 2 == 1 {
        items.call_method(name!("byteswap"), &[])?;
    }
    Ok(items)
}

functions! { static FUNCTIONS;
    /// The array that one of CPython's pickles describes.
    fn _array_reconstructor(arraytype: &Type, typecode: &Value, mformat_code: isize, items: &Bytes, /) -> Value {
        let new = ARRAY.as_value().get_attr(name!("__new__"))?;
        new.call(&[arraytype.into(), typecode.clone(), unpacked(mformat_code, items)?])
    }
}
