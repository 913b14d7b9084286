//! `_string`: the parser of `str.format`, for `string.Formatter`.

use crate::prelude::*;
use crate::types::format::fields::{Template, split_field_name};
use crate::types::module::NativeModule;

pub static MODULE: NativeModule = NativeModule {
    name: "_string",
    doc: "The parser of `str.format`.",
    functions: &[FUNCTIONS],
    types: &[],
    attributes: None,
};

functions! { static FUNCTIONS;
    /// An iterator over tuples of literal text, field name, format spec and conversion.
    fn formatter_parser(template: &Str, /) -> Value {
        let (mut template, pieces) = (Template(template.as_bytes()), List::new());
        while let Some((literal, field)) = template.next_piece()? {
            let text = |bytes: Option<&[u8]>| bytes.map(Str::from_encoded).transpose().map(Value::from);
            let (name, spec) = field.as_ref().map(|field| (field.name, field.spec)).unzip();
            let conversion = field.and_then(|field| field.conversion).map(Str::from_code);
            pieces.push(Tuple::from([text(Some(literal))?, text(name)?, text(spec)?, conversion.into()]).into())?;
        }
        pieces.as_value().get_iter()
    }

    /// The argument that a field starts from, and for each later part whether it is an attribute, and its key.
    fn formatter_field_name_split(name: &Str, /) -> (Value, List) {
        let ((first, mut accessors), parts) = (split_field_name(name.as_bytes())?, List::new());
        while let Some(part) = accessors.next_part()? {
            parts.push(part.into())?;
        }
        Ok((first, parts))
    }
}
