//! `_blake2`: the two forms of BLAKE2, with their keys and their parameters for trees.

use super::{HASH, Hash, HashData, message};
use crate::prelude::*;
use crate::types::bytes::{Bytes, frozen_bytes};
use crate::types::module::NativeModule;

pub static MODULE: NativeModule = NativeModule {
    name: "_blake2",
    doc: "BLAKE2, under hashlib.",
    functions: &[],
    types: &[&BLAKE2B, &BLAKE2S],
    attributes: None,
};

fn at_most(bytes: Option<&Value>, most: usize, what: &str) -> PyResult<Bytes> {
    let bytes = bytes.map_or_else(|| Bytes::new(b""), frozen_bytes)?;
    if bytes.items().len() > most { raise!(VALUE_ERROR, "maximum {what} length is {most} bytes") } else { Ok(bytes) }
}

fn within(number: isize, least: usize, most: usize, what: &str) -> PyResult<usize> {
    let fitting = usize::try_from(number).ok().filter(|number| (least..=most).contains(number));
    fitting.ok_or_else(|| error!(VALUE_ERROR, "{what} must be between {least} and {most}"))
}

fn unsigned(number: Option<Int>, bits: u64, what: &str) -> PyResult<u64> {
    match number.as_ref().map(Int::view) {
        Some(number) if number.negative => raise!(VALUE_ERROR, "{what} must not be negative"),
        Some(number) if number.bit_length() > bits => raise!(OVERFLOW_ERROR, "{what} is too large"),
        number => Ok(number.and_then(|number| number.digit()).unwrap_or(0)),
    }
}

macro_rules! blake2 {
    ($ty:ident $methods:ident $full_name:literal $name:literal $simd:ident $offset_bits:literal) => {
        py_type! {
            /// A BLAKE2 hash.
            static $ty: HashData = $full_name {
                base: HASH,
                methods: [$methods],
                attributes: |class| {
                    let names = ["SALT_SIZE", "PERSON_SIZE", "MAX_KEY_SIZE", "MAX_DIGEST_SIZE"];
                    let sizes = [$simd::SALTBYTES, $simd::PERSONALBYTES, $simd::KEYBYTES, $simd::OUTBYTES];
                    names.into_iter().zip(sizes).try_for_each(|(name, size)| class.define(name, size))
                },
            }
        }

        methods! { static $methods;
            /// A new hash. Of the keywords, `key`, `salt` and `person` are bytes, and the rest describe a tree.
            fn __new__(class: &Type, data?: &Value, **options) -> Hash {
                let options = options.to_dict()?;
                let take = |name: &str| options.remove(&name.into());
                let number = |name, default| take(name)?.map_or(Ok(default), |number| number.to_isize());
                let wide = |name, bits| unsigned(take(name)?.map(|number| number.to_index()).transpose()?, bits, name);
                let digest_size = within(number("digest_size", $simd::OUTBYTES as isize)?, 1, $simd::OUTBYTES, "digest_size")?;
                let state = $simd::Params::new()
                    .hash_length(digest_size)
                    .key(at_most(take("key")?.as_ref(), $simd::KEYBYTES, "key")?.items())
                    .salt(at_most(take("salt")?.as_ref(), $simd::SALTBYTES, "salt")?.items())
                    .personal(at_most(take("person")?.as_ref(), $simd::PERSONALBYTES, "person")?.items())
                    .fanout(within(number("fanout", 1)?, 0, 255, "fanout")? as u8)
                    .max_depth(within(number("depth", 1)?, 1, 255, "depth")? as u8)
                    .max_leaf_length(wide("leaf_size", 32)? as u32)
                    .node_offset(wide("node_offset", $offset_bits)?)
                    .node_depth(within(number("node_depth", 0)?, 0, 255, "node_depth")? as u8)
                    .inner_hash_length(within(number("inner_size", 0)?, 0, $simd::OUTBYTES, "inner_size")?)
                    .last_node(take("last_node")?.map_or(Ok(false), |flag| flag.is_true())?)
                    .to_state();
                let string = take("usedforsecurity").and(take("string"))?;
                if let Some((unknown, _)) = options.iter().next() {
                    raise!(TYPE_ERROR, "{}() got an unexpected keyword argument {}", $name, unknown.repr()?);
                }
                let hash = HashData::new($name, digest_size, $simd::BLOCKBYTES, Box::new(state));
                Ref::alloc_as(class, hash).fed(message(data, string.as_ref())?)
            }
        }
    };
}

blake2!(BLAKE2B WIDE_METHODS "_blake2.blake2b" "blake2b" blake2b_simd 64);
blake2!(BLAKE2S NARROW_METHODS "_blake2.blake2s" "blake2s" blake2s_simd 48);
