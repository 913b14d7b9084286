//! The algorithms of the RustCrypto crates, behind one interface.

use hmac::{Hmac, KeyInit, SimpleHmac};
use sha2::digest::{ExtendableOutput, FixedOutput, Update};

use super::{Hash, start};
use crate::prelude::*;

/// A digest that is being computed.
pub trait State {
    fn update(&mut self, bytes: &[u8]);
    /// Fill `out` with the digest of the message so far.
    fn finish(&self, out: &mut [u8]);
    fn copy(&self) -> Box<dyn State>;
}

#[derive(Clone)]
struct Fixed<T>(T);

#[derive(Clone)]
struct Extendable<T>(T);

macro_rules! states {
    ($($(<$parameter:ident: $bound:path>)? for $ty:ty, |$this:ident, $out:ident| $finish:expr, [$($inner:tt)?];)*) => {$(
        impl $(<$parameter: $bound + Update + Clone + 'static>)? State for $ty {
            fn update(&mut self, bytes: &[u8]) {
                self $(.$inner)?.update(bytes);
            }

            fn finish(&self, $out: &mut [u8]) {
                let $this = self.clone();
                $finish
            }

            fn copy(&self) -> Box<dyn State> {
                Box::new(self.clone())
            }
        }
    )*};
}

states! {
    <T: FixedOutput> for Fixed<T>, |state, out| out.copy_from_slice(&state.0.finalize_fixed()), [0];
    <T: ExtendableOutput> for Extendable<T>, |state, out| state.0.finalize_xof_into(out), [0];
    for blake2b_simd::State, |state, out| out.copy_from_slice(state.finalize().as_bytes()), [];
    for blake2s_simd::State, |state, out| out.copy_from_slice(state.finalize().as_bytes()), [];
}

/// What can be done with an algorithm and a key.
pub struct Keyed {
    pub hmac: fn(key: &[u8]) -> Box<dyn State>,
    pub pbkdf2: fn(password: &[u8], salt: &[u8], rounds: u32, out: &mut [u8]),
}

impl Keyed {
    const fn with<Mac: KeyInit + Update + FixedOutput + Clone + Sync + 'static>() -> Option<Keyed> {
        const ANY_KEY: &str = "HMAC takes a key of any length";
        Some(Keyed {
            hmac: |key| Box::new(Fixed(Mac::new_from_slice(key).expect(ANY_KEY))),
            pbkdf2: |password, salt, rounds, out| pbkdf2::pbkdf2::<Mac>(password, salt, rounds, out).expect(ANY_KEY),
        })
    }
}

pub struct Algorithm {
    pub name: &'static str,
    /// Zero if a digest is as long as it is asked to be.
    pub digest_size: usize,
    pub block_size: usize,
    pub new: fn() -> Box<dyn State>,
    pub keyed: Option<Keyed>,
}

macro_rules! algorithms {
    ($($function:ident $name:literal $digest_size:literal $block_size:literal $kind:ident($ty:ty) $($mac:ident)?;)*) => {
        pub static ALGORITHMS: &[Algorithm] = &[$(Algorithm {
            name: $name,
            digest_size: $digest_size,
            block_size: $block_size,
            new: || Box::new($kind(<$ty>::default())),
            keyed: algorithms!(@keyed $ty $(, $mac)?),
        }),*];

        functions! { pub static CONSTRUCTORS; $(
            /// A new hash.
            fn $function(data?: &Value, *, usedforsecurity: bool = true, string?: &Value) -> Hash {
                _ = usedforsecurity;
                start($name, data, string)
            }
        )*}
    };
    (@keyed $ty:ty) => { None };
    (@keyed $ty:ty, $mac:ident) => { Keyed::with::<$mac<$ty>>() };
}

algorithms! {
    openssl_md5 "md5" 16 64 Fixed(md5::Md5) Hmac;
    openssl_sha1 "sha1" 20 64 Fixed(sha1::Sha1) Hmac;
    openssl_sha224 "sha224" 28 64 Fixed(sha2::Sha224) Hmac;
    openssl_sha256 "sha256" 32 64 Fixed(sha2::Sha256) Hmac;
    openssl_sha384 "sha384" 48 128 Fixed(sha2::Sha384) Hmac;
    openssl_sha512 "sha512" 64 128 Fixed(sha2::Sha512) Hmac;
    openssl_sha512_224 "sha512_224" 28 128 Fixed(sha2::Sha512_224) Hmac;
    openssl_sha512_256 "sha512_256" 32 128 Fixed(sha2::Sha512_256) Hmac;
    openssl_sha3_224 "sha3_224" 28 144 Fixed(sha3::Sha3_224) SimpleHmac;
    openssl_sha3_256 "sha3_256" 32 136 Fixed(sha3::Sha3_256) SimpleHmac;
    openssl_sha3_384 "sha3_384" 48 104 Fixed(sha3::Sha3_384) SimpleHmac;
    openssl_sha3_512 "sha3_512" 64 72 Fixed(sha3::Sha3_512) SimpleHmac;
    openssl_shake_128 "shake_128" 0 168 Extendable(shake::Shake128);
    openssl_shake_256 "shake_256" 0 136 Extendable(shake::Shake256);
}

/// An algorithm by its name, in either case and with or without its dashes and underscores.
pub fn named(name: &str) -> Option<&'static Algorithm> {
    let letters = |name: &str| name.to_lowercase().replace(['-', '_', '/'], "");
    let exact = ALGORITHMS.iter().find(|algorithm| algorithm.name == name);
    exact.or_else(|| ALGORITHMS.iter().find(|algorithm| letters(algorithm.name) == letters(name)))
}
