//! `hashlib`: MD5, SHA-1 and SHA-2, on the RustCrypto crates.

use std::cell::RefCell;

use sha2::Digest;
use sha2::digest::common::BlockSizeUser;

use crate::prelude::*;
use crate::types::bytes::common::to_hex;
use crate::types::bytes::{Bytes, try_bytes_like};
use crate::types::module::NativeModule;
use crate::types::set::Set;
use crate::types::text::Text;

pub static MODULE: NativeModule = NativeModule {
    name: "hashlib",
    doc: "Message digests.",
    functions: &[CONSTRUCTORS, FUNCTIONS],
    types: &[],
    attributes: Some(|module| {
        let names = Set::of(Tuple::from(NAMES.map(Value::from)).as_value())?;
        ["algorithms_available", "algorithms_guaranteed"].into_iter().try_for_each(|name| module.define(name, &names))
    }),
};

macro_rules! algorithms {
    ($($(#[doc = $doc:literal])* $name:ident: $variant:ident($state:ty),)*) => {
        #[derive(Clone)]
        enum State {
            $($variant($state),)*
        }

        const NAMES: [&str; [$(stringify!($name)),*].len()] = [$(stringify!($name)),*];

        impl State {
            fn named(name: &str) -> Option<State> {
                match name {
                    $(stringify!($name) => Some(State::$variant(<$state>::new())),)*
                    _ => None,
                }
            }

            /// The name, the size of a digest, and the size of a block.
            fn facts(&self) -> (&'static str, usize, usize) {
                match self {
                    $(State::$variant(_) => (stringify!($name), <$state>::output_size(), <$state>::block_size()),)*
                }
            }

            fn update(&mut self, bytes: &[u8]) {
                match self {
                    $(State::$variant(state) => state.update(bytes),)*
                }
            }

            fn with_digest<T>(&self, read: impl FnOnce(&[u8]) -> T) -> T {
                match self {
                    $(State::$variant(state) => read(&state.clone().finalize()),)*
                }
            }
        }

        functions! { static CONSTRUCTORS; $(
            $(#[doc = $doc])*
            fn $name(data?: &Value, *, usedforsecurity: bool = true, string?: &Value) -> Hash {
                _ = usedforsecurity;
                Hash::start(State::$variant(<$state>::new()), data.or(string))
            }
        )*}
    };
}

algorithms! {
    /// A new MD5 hash.
    md5: Md5(md5::Md5),
    /// A new SHA-1 hash.
    sha1: Sha1(sha1::Sha1),
    /// A new SHA-224 hash.
    sha224: Sha224(sha2::Sha224),
    /// A new SHA-256 hash.
    sha256: Sha256(sha2::Sha256),
    /// A new SHA-384 hash.
    sha384: Sha384(sha2::Sha384),
    /// A new SHA-512 hash.
    sha512: Sha512(sha2::Sha512),
}

/// A state wants more alignment than an object has.
struct HashData(Box<RefCell<State>>);

type Hash = Ref<HashData>;

payload!(HashData, HASH);

py_type! {
    /// A digest that is being computed.
    static HASH: HashData = "_hashlib.HASH" {
        methods: [METHODS],
    }
}

impl Hash {
    fn start(state: State, data: Option<&Value>) -> PyResult<Hash> {
        let hash = Ref::alloc(HashData(Box::new(RefCell::new(state))));
        data.map_or(Ok(()), |data| hash.feed(data)).map(|()| hash)
    }

    fn feed(&self, data: &Value) -> PyResult<()> {
        match try_bytes_like(data) {
            Some(bytes) => bytes.chunks(1 << 20).try_for_each(|chunk| {
                self.0.borrow_mut().update(chunk);
                check_interrupt()
            }),
            None if Str::of(data).is_some() => raise!(TYPE_ERROR, "Strings must be encoded before hashing"),
            None => raise!(TYPE_ERROR, "object supporting the buffer API required"),
        }
    }
}

methods! { static METHODS;
    /// Add bytes to the message.
    fn update(hash: &Hash, obj: &Value, /) { hash.feed(obj) }

    /// The digest of the message so far.
    fn digest(hash: &Hash) -> Bytes { hash.0.borrow().with_digest(Bytes::new) }

    /// The digest of the message so far, in hex digits.
    fn hexdigest(hash: &Hash) -> Str { hash.0.borrow().with_digest(|digest| to_hex(digest, None, 0)) }

    /// A hash that goes on from the same message.
    fn copy(hash: &Hash) -> Hash { Hash::start(hash.0.borrow().clone(), None) }

    /// The name of the algorithm.
    @getter fn name(hash: &Hash) -> Str { Ok(hash.0.borrow().facts().0.into()) }

    /// The size of the digest in bytes.
    @getter fn digest_size(hash: &Hash) -> usize { Ok(hash.0.borrow().facts().1) }

    /// The size in bytes of the blocks that the algorithm works on.
    @getter fn block_size(hash: &Hash) -> usize { Ok(hash.0.borrow().facts().2) }
}

functions! { static FUNCTIONS;
    /// A new hash, by the name of its algorithm.
    fn new(name: &Str, data?: &Value, **_options) -> Hash {
        let state = State::named(&name.to_str()?.to_lowercase().replace('-', ""));
        Hash::start(state.ok_or_else(|| error!(VALUE_ERROR, "unsupported hash type {name}"))?, data)
    }
}
