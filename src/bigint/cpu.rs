//! Which family of kernels this processor can run, found out on first use.

use std::sync::LazyLock;

/// A family of kernels. Each includes the ones before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// Plain Rust, and the vectors that the target always has (NEON on AArch64).
    Portable,
    /// `mulx`, `adcx`, `adox`, AVX2 and FMA.
    Avx2,
    /// AVX-512 as of Ice Lake and Zen 4, which includes 52-bit multiply-add (IFMA).
    Avx512,
}

static BEST: LazyLock<Tier> = LazyLock::new(|| {
    let cap = match std::env::var("PUFFADDER_CPU").as_deref() {
        Ok("portable") => Tier::Portable,
        Ok("avx2") => Tier::Avx2,
        _ => Tier::Avx512,
    };
    detect().min(cap)
});

fn detect() -> Tier {
    #[cfg(target_arch = "x86_64")]
    {
        let level = fearless_simd::Level::new();
        if level.as_avx512().is_some() {
            return Tier::Avx512;
        }
        if level.as_avx2().is_some() && is_x86_feature_detected!("adx") {
            return Tier::Avx2;
        }
    }
    Tier::Portable
}

/// Whether the processor works a 256-bit vector in two halves, as the first Zen does. AMD's say so themselves.
pub fn has_narrow_vectors() -> bool {
    cfg_select! {
        target_arch = "x86_64" => {
            use std::arch::x86_64::__cpuid;
            const LAST_LEAF: u32 = 0x8000_0000;
            const DATA_PATH: u32 = 0x8000_001a;
            __cpuid(LAST_LEAF).eax >= DATA_PATH && __cpuid(DATA_PATH).eax & 1 != 0
        }
        _ => false,
    }
}

/// The tier in use. It is never one that the processor lacks, which the kernels rely on for safety.
#[inline(always)]
pub fn tier() -> Tier {
    #[cfg(test)]
    return CAP.get().min(*BEST);
    #[cfg(not(test))]
    *BEST
}

/// The proof that AVX2 may be used, if the tier has it.
#[cfg(target_arch = "x86_64")]
#[inline]
pub fn avx2() -> Option<fearless_simd::Avx2> {
    fearless_simd::Level::new().as_avx2().filter(|_| tier() >= Tier::Avx2)
}

/// `work`, for another thread. Only a test's tier belongs to one thread.
#[inline(always)]
pub fn under_this_tier<T>(work: impl FnOnce() -> T + Send) -> impl FnOnce() -> T + Send {
    #[cfg(test)]
    let work = {
        let cap = CAP.get();
        move || {
            let own = CAP.replace(cap);
            (work(), CAP.set(own)).0
        }
    };
    work
}

#[cfg(test)]
thread_local! {
    static CAP: std::cell::Cell<Tier> = const { std::cell::Cell::new(Tier::Avx512) };
}

/// Run `check` once under each tier that this processor has.
#[cfg(test)]
pub fn on_every_tier(mut check: impl FnMut()) {
    for tier in [Tier::Portable, Tier::Avx2, Tier::Avx512].into_iter().filter(|&tier| tier <= *BEST) {
        CAP.set(tier);
        check();
    }
}
