//! Rows of a product with `mulx`, `adcx` and `adox`, which keep two carry chains going at once.
//!
//! Compilers do not emit these chains. The loops count with `lea` and `jrcxz` because those leave both flags alone.

use crate::bigint::Digit;

/// The instructions for the digit at byte offset `$at`. The high half of the previous product comes in through the
/// carry flag's chain, and the digit already in the output through the overflow flag's.
#[rustfmt::skip]
macro_rules! digit {
    ($kernel:ident, $at:literal, $previous:literal, $high:literal) => {
        concat!(
            "mulx ", $high, ", {low}, [{a} + ", $at, "]\n",
            "adcx {low}, ", $previous, "\n",
            digit!($kernel, $at),
            "mov [{out} + ", $at, "], {low}",
        )
    };
    (scale, $at:literal) => { "" };
    (add_mul, $at:literal) => { concat!("adox {low}, [{out} + ", $at, "]\n") };
    // `x - y == x + !y + 1`
    (sub_mul, $at:literal) => { concat!("not {low}\n", digit!(add_mul, $at)) };
}

/// The two ends of the overflow flag's chain. In a subtraction the flag is set when nothing is borrowed.
#[rustfmt::skip]
macro_rules! overflow_chain {
    (start sub_mul) => { "mov {even:e}, 0x7fffffff\n add {even:e}, 1\n mov {even:e}, 0" };
    (start $kernel:ident) => { "xor {even:e}, {even:e}" };
    (end sub_mul) => { "setno cl\n add {even}, rcx" };
    (end $kernel:ident) => { "adox {even}, rcx" };
}

macro_rules! row_kernels {
    ($($name:ident),*) => {$(
        /// # Safety
        /// The processor has BMI2 and ADX. Both pointers are valid for `len` digits, and are equal or do not overlap.
        #[inline(always)]
        pub unsafe fn $name(out: *mut Digit, a: *const Digit, len: usize, factor: Digit) -> Digit {
            let carry;
            // SAFETY: the loops take `len % 4` single digits, then `len / 4` groups of four.
            unsafe {
                std::arch::asm!(
                    overflow_chain!(start $name),
                    "jrcxz 3f",
                    "2:",
                    digit!($name, "0", "{even}", "{odd}"),
                    "mov {even}, {odd}",
                    "lea {a}, [{a} + 8]", "lea {out}, [{out} + 8]", "lea rcx, [rcx - 1]",
                    "jrcxz 3f",
                    "jmp 2b",
                    "3:",
                    "mov rcx, {groups}",
                    "jmp 5f",
                    "4:",
                    digit!($name, "0", "{even}", "{odd}"),
                    digit!($name, "8", "{odd}", "{even}"),
                    digit!($name, "16", "{even}", "{odd}"),
                    digit!($name, "24", "{odd}", "{even}"),
                    "lea {a}, [{a} + 32]", "lea {out}, [{out} + 32]", "lea rcx, [rcx - 1]",
                    "5:",
                    "jrcxz 6f",
                    "jmp 4b",
                    "6:",
                    "adcx {even}, rcx",
                    overflow_chain!(end $name),
                    out = inout(reg) out => _, a = inout(reg) a => _, groups = inout(reg) len / 4 => _,
                    even = out(reg) carry, odd = out(reg) _, low = out(reg) _,
                    inout("rcx") len % 4 => _, in("rdx") factor,
                    options(nostack),
                );
            }
            carry
        }
    )*};
}

row_kernels!(scale, add_mul, sub_mul);

/// Keeps the carry in its flag from one group of digits to the next, which compiled code does not.
///
/// # Safety
/// `len` is at least 4. Each pointer is valid for that many digits, and `out` equals an input or does not overlap it.
pub unsafe fn carry_pass<const SUBTRACT: bool>(out: *mut Digit, a: *const Digit, b: *const Digit, len: usize) -> bool {
    let odd = len % 4;
    let mut carry: u64;
    macro_rules! groups {
        ($combine:literal) => {
            std::arch::asm!(
                "neg {digit}",
                "2:",
                ".irp at, 0, 8, 16, 24",
                "mov {digit}, [{a} + \\at]",
                concat!($combine, " {digit}, [{b} + \\at]"),
                "mov [{out} + \\at], {digit}",
                ".endr",
                "lea {a}, [{a} + 32]", "lea {b}, [{b} + 32]", "lea {out}, [{out} + 32]",
                "dec {groups}",
                "jnz 2b",
                "sbb {digit}, {digit}",
                out = inout(reg) out.add(odd) => _, a = inout(reg) a.add(odd) => _, b = inout(reg) b.add(odd) => _,
                groups = inout(reg) len / 4 => _, digit = inout(reg) carry,
                options(nostack),
            )
        };
    }
    // SAFETY: the odd digits and the groups of four together are the `len` that the caller promises.
    unsafe {
        carry = super::portable::carry_pass::<SUBTRACT>(out, a, b, odd, false).into();
        if SUBTRACT { groups!("sbb") } else { groups!("adc") }
    }
    carry != 0
}
