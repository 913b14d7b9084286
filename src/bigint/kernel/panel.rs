//! Products whose running sum stays in registers. A *panel* is up to [`WIDTH`] digits of one factor, and the digits of
//! the other stream past it.

use crate::bigint::Digit;

pub const WIDTH: usize = 8;

/// Call `$function::<N>` with the `N` that is `$width`, from 1 to [`WIDTH`].
macro_rules! with_width {
    ($width:expr, $function:ident $arguments:tt) => {
        with_width!($width, $function $arguments, 1 2 3 4 5 6 7)
    };
    ($width:expr, $function:ident $arguments:tt, $($narrow:literal)*) => {
        match $width {
            $($narrow => $function::<$narrow> $arguments,)*
            _ => $function::<WIDTH> $arguments,
        }
    };
}

/// Add `panel * factor + extra` to the first `N` digits of `sum`, and take the lowest digit off it. The rest of `sum`
/// is zero.
///
/// # Safety
/// The processor has BMI2 and ADX.
#[inline(always)]
unsafe fn row<const N: usize>(sum: &mut [Digit; WIDTH], panel: &[Digit; N], factor: Digit, extra: Digit) -> Digit {
    // The low halves come in through the carry flag's chain, and the old sum through the overflow flag's. Each high
    // half starts a digit of the new sum, in the register that the old sum has just left.
    #[rustfmt::skip]
    macro_rules! place {
        ($at:literal, $below:literal, $own:literal) => {
            concat!(
                ".if {width} > ", $at, "\n",
                "adox ", $below, ", ", $own, "\n",
                "mulx ", $own, ", {low}, [{panel} + 8 * ", $at, "]\n",
                "adcx ", $below, ", {low}\n",
                ".if {width} == ", $at, " + 1\n",
                "mov {low:e}, 0\n adox ", $own, ", {low}\n adcx ", $own, ", {low}\n",
                ".endif\n.endif",
            )
        };
    }
    let mut lowest = extra;
    // SAFETY: only the `N` digits of `panel` are read.
    unsafe {
        std::arch::asm!(
            "xor {low:e}, {low:e}",
            place!(0, "{lowest}", "{0}"), place!(1, "{0}", "{1}"), place!(2, "{1}", "{2}"), place!(3, "{2}", "{3}"),
            place!(4, "{3}", "{4}"), place!(5, "{4}", "{5}"), place!(6, "{5}", "{6}"), place!(7, "{6}", "{7}"),
            inout(reg) sum[0], inout(reg) sum[1], inout(reg) sum[2], inout(reg) sum[3],
            inout(reg) sum[4], inout(reg) sum[5], inout(reg) sum[6], inout(reg) sum[7],
            lowest = inout(reg) lowest, low = out(reg) _, panel = in(reg) panel, in("rdx") factor, width = const N,
            options(pure, readonly, nostack),
        );
    }
    lowest
}

/// `out = a * b`, where `b` is not empty.
///
/// # Safety
/// As for [`row`].
#[inline]
pub unsafe fn mul(out: &mut [Digit], a: &[Digit], b: &[Digit]) {
    /// # Safety
    /// As for [`row`].
    #[inline(never)]
    unsafe fn first<const N: usize>(out: &mut [Digit], a: &[Digit], b: &[Digit]) {
        // SAFETY: the caller's promise.
        unsafe { pass::<N, false>(out, a, b) }
    }
    let done = (b.len() - 1) % WIDTH + 1;
    // SAFETY: the caller's promise.
    unsafe {
        with_width!(done, first(out, a, b));
        for start in (done..b.len()).step_by(WIDTH) {
            pass::<WIDTH, true>(&mut out[start..], a, &b[start..]);
        }
    }
}

/// Write the product of `a` and the first `N` digits of `b`; if `ADDS`, plus as many digits of `out` as `a` has.
///
/// # Safety
/// As for [`row`].
#[inline(always)]
unsafe fn pass<const N: usize, const ADDS: bool>(out: &mut [Digit], a: &[Digit], b: &[Digit]) {
    let (panel, mut sum) = (b.first_chunk::<N>().expect("the panel is whole"), [0; WIDTH]);
    let (low, high) = out[..a.len() + N].split_at_mut(a.len());
    for (out, &factor) in low.iter_mut().zip(a) {
        // SAFETY: the caller's promise.
        *out = unsafe { row(&mut sum, panel, factor, if ADDS { *out } else { 0 }) };
    }
    high.copy_from_slice(&sum[..N]);
}

/// `out = a * b / B**n` modulo an odd `modulus` of `n` digits, at most [`WIDTH`]. All are below `B**n`, but may be above
/// the modulus. The clearing factor is `-1 / modulus` modulo `B`.
///
/// # Safety
/// As for [`row`].
#[inline]
pub unsafe fn montgomery_product(
    out: &mut [Digit],
    a: &[Digit],
    b: &[Digit],
    modulus: &[Digit],
    clearing_factor: Digit,
) {
    /// # Safety
    /// As for [`row`].
    #[inline(never)]
    unsafe fn product<const N: usize>(out: &mut [Digit], a: &[Digit], b: &[Digit], modulus: &[Digit], factor: Digit) {
        let [a, b, modulus] = [a, b, modulus].map(|digits| digits.first_chunk::<N>().expect("the lengths agree"));
        let (out, mut high, mut low) = (&mut out[..N], [0; WIDTH], [0; WIDTH]);
        // SAFETY: the caller's promise.
        unsafe {
            for at in 0..N {
                low[at] = row(&mut high, a, b[at], 0);
            }
            for _ in 0..N {
                let multiple = low[0].wrapping_mul(factor);
                row(&mut low, modulus, multiple, 0);
            }
        }
        let (mut carry, mut borrow) = (false, false);
        for at in 0..N {
            (low[at], carry) = low[at].carrying_add(high[at], carry);
        }
        let excess = modulus.map(|digit| std::hint::select_unpredictable(carry, digit, 0));
        for at in 0..N {
            (out[at], borrow) = low[at].borrowing_sub(excess[at], borrow);
        }
    }
    // SAFETY: the caller's promise.
    unsafe { with_width!(modulus.len(), product(out, a, b, modulus, clearing_factor)) }
}
