//! `_hashlib`: the digests under `hashlib` and `hmac`, and the keys derived with them.

mod algorithms;
pub mod blake2;

use std::cell::RefCell;

use self::algorithms::{ALGORITHMS, Algorithm, Keyed, State};
use crate::object::buffer::filled_with;
use crate::prelude::*;
use crate::types::buffer::is_bytes_like;
use crate::types::bytes::common::to_hex;
use crate::types::bytes::{Bytes, bytes_like, frozen_bytes};
use crate::types::exception::ExceptionData;
use crate::types::module::NativeModule;
use crate::types::native_function::NativeFunctionData;
use crate::types::set::Set;
use crate::types::text::Text;

pub static MODULE: NativeModule = NativeModule {
    name: "_hashlib",
    doc: "The digests under hashlib and hmac.",
    functions: &[algorithms::CONSTRUCTORS, FUNCTIONS, super::operator::digests::FUNCTIONS],
    types: &[&HASH, &UNSUPPORTED],
    attributes: Some(|module| {
        module.define("compare_digest", module.get_name(name!("_compare_digest")))?;
        let names = Tuple::collect(ALGORITHMS.iter().map(|algorithm| algorithm.name.into()))?;
        module.define("openssl_md_meth_names", Set::frozen(names.as_value())?)
    }),
};

struct HashData {
    name: &'static str,
    is_hmac: bool,
    /// Zero if a digest is as long as it is asked to be.
    digest_size: usize,
    block_size: usize,
    state: RefCell<Box<dyn State>>,
}

type Hash = Ref<HashData>;

payload!(HashData, HASH);

py_type! {
    /// A digest that is being computed.
    static HASH: HashData = "_hashlib.HASH" {
        methods: [METHODS],
        slots: {
            repr: |hash: &Hash| {
                Ok(format!("<{} {} object @ {:#x}>", hash.name, hash.ty().full_name(), hash.as_value().bits()).into())
            },
        },
    }

    /// There is no such algorithm, or it cannot be used so.
    static UNSUPPORTED: ExceptionData = "_hashlib.UnsupportedDigestmodError" { base: exc::VALUE_ERROR, flags: SUBCLASSABLE, }
}

impl HashData {
    fn new(name: &'static str, digest_size: usize, block_size: usize, state: Box<dyn State>) -> HashData {
        HashData { name, is_hmac: false, digest_size, block_size, state: state.into() }
    }

    fn feed(&self, data: &Value) -> PyResult<()> {
        let bytes = match bytes_like(data) {
            Err(_) if Str::of(data).is_some() => raise!(TYPE_ERROR, "Strings must be encoded before hashing"),
            Err(_) if !is_bytes_like(data) => raise!(TYPE_ERROR, "object supporting the buffer API required"),
            bytes => bytes?,
        };
        bytes.chunks(1 << 20).try_for_each(|chunk| {
            self.state.borrow_mut().update(chunk);
            check_interrupt()
        })
    }

    fn with_digest<T>(&self, length: Option<isize>, read: impl FnOnce(&[u8]) -> PyResult<T>) -> PyResult<T> {
        let mut digest = match (self.digest_size, length) {
            (0, None) => raise!(TYPE_ERROR, "digest() missing required argument 'length' (pos 1)"),
            (0, Some(..0)) => raise!(VALUE_ERROR, "negative digest length"),
            (0, Some(0x2000_0000..)) => raise!(OVERFLOW_ERROR, "digest length is too large"),
            (0, Some(length)) => filled_with(length as usize, |_| 0)?,
            (size, None) => filled_with(size, |_| 0)?,
            (_, Some(_)) => raise!(TYPE_ERROR, "digest() takes no arguments (1 given)"),
        };
        self.state.borrow().finish(&mut digest);
        read(&digest)
    }
}

impl Hash {
    fn fed(self, data: Option<&Value>) -> PyResult<Hash> {
        data.map_or(Ok(()), |data| self.feed(data)).map(|()| self)
    }
}

/// The first of a message, which has two names.
fn message<'a>(data: Option<&'a Value>, string: Option<&'a Value>) -> PyResult<Option<&'a Value>> {
    if data.and(string).is_some() {
        raise!(
            TYPE_ERROR,
            "'data' and 'string' are mutually exclusive and support for 'string' keyword parameter is slated for \
             removal in a future version."
        );
    }
    Ok(data.or(string))
}

fn unsupported(name: &dyn std::fmt::Display) -> Error {
    Error::new(&UNSUPPORTED, format!("unsupported hash type {name}"))
}

fn start(name: &str, data: Option<&Value>, string: Option<&Value>) -> PyResult<Hash> {
    let Algorithm { name, digest_size, block_size, new, .. } =
        *algorithms::named(name).ok_or_else(|| unsupported(&name))?;
    Ref::alloc(HashData::new(name, digest_size, block_size, new())).fed(message(data, string)?)
}

/// An algorithm that takes a key, by its name or by its constructor.
fn keyed(choice: &Value) -> PyResult<(&'static Algorithm, &'static Keyed)> {
    let constructor =
        choice.cast::<NativeFunctionData>().and_then(|function| function.method.name.strip_prefix("openssl_"));
    let algorithm = Str::of(choice).map(Str::to_str).transpose()?.or(constructor).and_then(algorithms::named);
    algorithm.and_then(|it| Some((it, it.keyed.as_ref()?))).map_or_else(|| Err(unsupported(&choice.str()?)), Ok)
}

fn start_hmac(key: &Value, message: Option<&Value>, choice: &Value) -> PyResult<Hash> {
    let (Algorithm { name, digest_size, block_size, .. }, keyed) = keyed(choice)?;
    let hash = HashData::new(name, *digest_size, *block_size, (keyed.hmac)(&bytes_like(key)?));
    Ref::alloc(HashData { is_hmac: true, ..hash }).fed(message)
}

fn derived_key(length: isize, derive: impl FnOnce(&mut [u8]) -> PyResult<()>) -> PyResult<Bytes> {
    let mut key = match length {
        ..1 => raise!(VALUE_ERROR, "key length must be greater than 0."),
        0x8000_0000.. => raise!(OVERFLOW_ERROR, "key length is too great."),
        _ => filled_with(length as usize, |_| 0)?,
    };
    derive(&mut key).and_then(|()| Bytes::new(&key))
}

methods! { static METHODS;
    /// Add bytes to the message.
    fn update(hash: &Hash, msg: &Value) { hash.feed(msg) }
    /// The digest of the message so far. Only SHAKE takes a length.
    fn digest(hash: &Hash, length?: isize) -> Bytes { hash.with_digest(length, Bytes::new) }
    /// The same in hex digits.
    fn hexdigest(hash: &Hash, length?: isize) -> Str { hash.with_digest(length, |digest| to_hex(digest, None, 0)) }
    /// A hash that goes on from the same message.
    fn copy(hash: &Hash) -> Hash { Ok(Ref::alloc_as(hash.ty(), HashData { state: hash.state.borrow().copy().into(), ..**hash })) }
    /// The name of the algorithm.
    @getter fn name(hash: &Hash) -> String { Ok(format!("{}{}", if hash.is_hmac { "hmac-" } else { "" }, hash.name)) }
    /// The size of the digest in bytes.
    @getter fn digest_size(hash: &Hash) -> usize { Ok(hash.digest_size) }
    /// The size in bytes of the blocks that the algorithm works on.
    @getter fn block_size(hash: &Hash) -> usize { Ok(hash.block_size) }
}

functions! { static FUNCTIONS;
    /// A new hash, by the name of its algorithm.
    fn new(name: &Str, data?: &Value, *, usedforsecurity: bool = true, string?: &Value) -> Hash {
        _ = usedforsecurity;
        start(name.to_str()?, data, string)
    }
    /// A new hash that authenticates its message with a key.
    fn hmac_new(key: &Value, msg: Option<&Value> = None, digestmod: &Value = Value::NONE_REF) -> Hash {
        if digestmod.is_none() {
            raise!(TYPE_ERROR, "Missing required parameter 'digestmod'.");
        }
        start_hmac(key, msg, digestmod)
    }
    /// The same for a whole message.
    fn hmac_digest(key: &Value, msg: &Value, digest: &Value) -> Bytes { start_hmac(key, Some(msg), digest)?.with_digest(None, Bytes::new) }
    /// Always 0: no algorithm is held back.
    fn get_fips_mode() -> isize { Ok(0) }

    /// A key derived from a password by PBKDF2.
    fn pbkdf2_hmac(hash_name: &Str, password: &Value, salt: &Value, iterations: isize, dklen: Option<isize> = None) -> Bytes {
        let (algorithm, keyed) = keyed(hash_name.as_value())?;
        let (password, salt) = (frozen_bytes(password)?, frozen_bytes(salt)?);
        let rounds = match iterations {
            ..1 => raise!(VALUE_ERROR, "iteration value must be greater than 0."),
            0x8000_0000.. => raise!(OVERFLOW_ERROR, "iteration value is too great."),
            _ => iterations as u32,
        };
        derived_key(dklen.unwrap_or(algorithm.digest_size as isize), |key| {
            (keyed.pbkdf2)(password.items(), salt.items(), rounds, key);
            Ok(())
        })
    }

    /// A key derived from a password by scrypt, in at most `maxmem` bytes, or 32 MB.
    fn scrypt(password: &Value, *, salt: &Value, n: isize, r: isize, p: isize, maxmem: isize = 0, dklen: isize = 64) -> Bytes {
        let (password, salt) = (frozen_bytes(password)?, frozen_bytes(salt)?);
        let invalid = || error!(VALUE_ERROR, "Invalid parameter combination for n, r, p, maxmem.");
        if n < 2 || n.count_ones() != 1 {
            raise!(VALUE_ERROR, "n must be a power of 2.");
        }
        let memory = n.saturating_add(p).saturating_add(2).saturating_mul(r).saturating_mul(128);
        if r < 1 || p < 1 || maxmem > i32::MAX as isize || memory > if maxmem == 0 { 32 << 20 } else { maxmem } {
            return Err(invalid());
        }
        crate::object::reserve::probe(memory as usize)?;
        let options = scrypt::Params::new(n.ilog2() as u8, r as u32, p as u32).map_err(|_| invalid())?;
        derived_key(dklen, |key| scrypt::scrypt(password.items(), salt.items(), &options, key).map_err(|_| invalid()))
    }
}
