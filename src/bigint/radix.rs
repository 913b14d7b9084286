//! Numbers to text and back.
//!
//! Text is cut into *chunks*, the most characters whose value fits a digit: nineteen in decimal. Short numbers go a
//! chunk at a time. Long ones are halved again and again around powers of the radix, so they cost a logarithmic
//! number of products. Radixes that are powers of two only regroup bits.

use std::sync::OnceLock;

use super::barrett::Divisor;
use super::fft::Transforms;
use super::reciprocal::DigitDivisor;
use super::threads::{both, with_threads};
use super::thresholds::{ALWAYS_SCHOOLBOOK, thresholds};
use super::{
    Digit, Natural, Outcome, Scratch, Wide, add_assign, add_digit_assign, bit_length, bits_at, mul_by,
    mul_digit_assign, mul_part, pow, trimmed, wide_mul,
};

const DECIMAL_CHUNK: usize = 19;
const POWERS_OF_TEN: [Digit; DECIMAL_CHUNK + 1] = {
    let (mut powers, mut exponent) = ([1; DECIMAL_CHUNK + 1], 1);
    while exponent <= DECIMAL_CHUNK {
        powers[exponent] = 10 * powers[exponent - 1];
        exponent += 1;
    }
    powers
};
const DECIMAL_BASE: Digit = POWERS_OF_TEN[DECIMAL_CHUNK];
const EIGHT_ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);

/// `base ** chunks`, held as `digits * B**zeros` since an even base makes the low digits zero.
struct Power<T> {
    chunks: usize,
    zeros: usize,
    digits: T,
}

/// The powers of `base` that halve `chunks` chunks until fewer than `limit` are left, from the least up.
fn halving_powers(base: Digit, chunks: usize, limit: usize) -> Outcome<Vec<Power<Natural>>> {
    let levels = (1..).find(|&level| chunks.div_ceil(1 << level) < limit).unwrap_or(1);
    let mut powers: Vec<Power<Natural>> = Vec::with_capacity(levels);
    for level in (1..=levels).rev() {
        let chunks = chunks.div_ceil(1 << level);
        let (mut zeros, mut digits) = match powers.last() {
            None => (0, pow(&[base], chunks as u64)?),
            Some(root) => (2 * root.zeros, Natural::product(&root.digits, &root.digits)?),
        };
        if powers.last().is_some_and(|root| 2 * root.chunks > chunks) {
            // One factor too many. Putting a zero digit back keeps the division exact.
            let borrowed = zeros.min(1);
            zeros -= borrowed;
            digits = Natural::div_rem(&Natural::shifted(&digits, 64 * borrowed as u64)?, &[base])?.0;
        }
        let more_zeros = digits.iter().take_while(|&&digit| digit == 0).count();
        powers.push(Power { chunks, zeros: zeros + more_zeros, digits: Natural::copy_of(&digits[more_zeros..])? });
    }
    Ok(powers)
}

/// Room that is enough for the trimmed `a` in decimal, as [`write_decimal`] needs it.
#[inline]
pub fn decimal_len_bound(a: &[Digit]) -> usize {
    // A chunk holds a little more than 63.116 bits.
    (bit_length(a) as usize * 1000 / 63_116 + 1) * DECIMAL_CHUNK
}

/// Fill `text`, of [`decimal_len_bound`] bytes, with the trimmed `a` in decimal, padded with zeros on the left.
#[inline]
pub fn write_decimal(text: &mut [u8], a: &[Digit]) -> Outcome {
    let chunks = text.as_chunks_mut().0;
    let mut scratch = Scratch::default();
    let copy = scratch.take(a.len())?;
    copy.copy_from_slice(a);
    if a.len() < ALWAYS_SCHOOLBOOK || a.len() < thresholds().recursive_format {
        return write_short(chunks, copy);
    }
    with_threads(4 * a.len(), || {
        let powers = halving_powers(DECIMAL_BASE, chunks.len(), thresholds().recursive_format)?;
        let mut divisors = Vec::with_capacity(powers.len());
        for (Power { chunks: count, zeros, digits }, depth) in powers.into_iter().rev().zip(0..) {
            let divisor = Divisor::new(&digits, digits.len() + zeros + 2, 1 << depth)?;
            divisors.push(Power { chunks: count, zeros, digits: divisor });
        }
        write_by_halves(chunks, copy, &divisors)
    })
}

fn write_by_halves(text: &mut [[u8; DECIMAL_CHUNK]], a: &mut [Digit], powers: &[Power<Divisor>]) -> Outcome {
    let len = trimmed(a).len();
    let Some((power, smaller)) = powers.split_first() else { return write_short(text, &mut a[..len]) };
    let (high_text, low_text) = text.split_at_mut(text.len().saturating_sub(power.chunks));
    let power_len = power.zeros + power.digits.len();
    let mut scratch = Scratch::default();
    let quotient = scratch.take((len + 1).saturating_sub(power_len))?;
    if len >= power_len {
        power.digits.div_rem(quotient, &mut a[power.zeros..len])?;
    }
    let remainder = &mut a[..len.min(power_len)];
    both(4 * len, || write_by_halves(high_text, quotient, smaller), || write_by_halves(low_text, remainder, smaller))
        .map(drop)
}

#[inline(always)]
fn write_short(text: &mut [[u8; DECIMAL_CHUNK]], a: &mut [Digit]) -> Outcome {
    if a.len() >= ALWAYS_SCHOOLBOOK && (thresholds().format_by_products..RECIPROCALS.len()).contains(&text.len()) {
        return write_by_products(text, a);
    }
    write_by_divisions(text, a);
    Ok(())
}

/// Entry `n` is `B**(2 n + 1) / DECIMAL_BASE**n`, once it has been needed.
static RECIPROCALS: [OnceLock<Natural>; 256] = [const { OnceLock::new() }; 256];

/// Make a fraction of `a + 1/2`, with the point in front of the text. Each product with the base then carries out a
/// chunk, and leaves a digit that is no longer needed. All that is cut off comes to far less than that half.
fn write_by_products(text: &mut [[u8; DECIMAL_CHUNK]], a: &[Digit]) -> Outcome {
    let len = text.len();
    let reciprocal = match RECIPROCALS[len].get() {
        Some(known) => known,
        None => {
            let one = Natural::shifted(&[1], 64 * (2 * len as u64 + 1))?;
            let (reciprocal, _) = Natural::div_rem(&one, &pow(&[DECIMAL_BASE], len as u64)?)?;
            RECIPROCALS[len].get_or_init(|| reciprocal)
        }
    };
    let mut scratch = Scratch::default();
    let (with_half, fraction) = scratch.take(2 * len + 2)?.split_at_mut(len + 1);
    with_half[0] = 1 << 63;
    with_half[1..=a.len()].copy_from_slice(a);
    with_half[a.len() + 1..].fill(0);
    mul_part(fraction, with_half, &reciprocal[..], len + 1)?;
    for (done, chunk) in text.iter_mut().enumerate() {
        write_chunk(chunk, mul_digit_assign(&mut fraction[done..], DECIMAL_BASE));
    }
    Ok(())
}

fn write_by_divisions<'a>(mut text: &'a mut [[u8; DECIMAL_CHUNK]], mut a: &'a mut [Digit]) {
    // Each division waits for the one before it, so a long number has several passes under way at once.
    while text.len() > 4 {
        (text, a) = write_lowest_chunks::<4>(text, a);
    }
    while text.len() > 1 {
        (text, a) = write_lowest_chunks::<1>(text, a);
    }
    if let [last] = text {
        write_chunk(last, a.first().copied().unwrap_or(0));
    }
}

/// Divide `N` chunks off `a`. Returns what is left of the text and of the number.
#[inline(always)]
fn write_lowest_chunks<'a, const N: usize>(
    text: &'a mut [[u8; DECIMAL_CHUNK]],
    a: &'a mut [Digit],
) -> (&'a mut [[u8; DECIMAL_CHUNK]], &'a mut [Digit]) {
    const BASE: DigitDivisor = DigitDivisor::constant(DECIMAL_BASE);
    let mut remainders = [0; N];
    for digit in a.iter_mut().rev() {
        for remainder in &mut remainders {
            (*digit, *remainder) = BASE.div_rem(*digit, *remainder);
        }
    }
    let (rest, lowest) = text.split_at_mut(text.len() - N);
    for (chunk, remainder) in lowest.iter_mut().rev().zip(remainders) {
        write_chunk(chunk, remainder);
    }
    let len = trimmed(a).len();
    (rest, &mut a[..len])
}

#[inline(always)]
fn write_chunk(text: &mut [u8; DECIMAL_CHUNK], value: Digit) {
    let (top, middle, low) = (value / 10u64.pow(16), value / 10u64.pow(8) % 10u64.pow(8), value % 10u64.pow(8));
    text[..3].copy_from_slice(&eight_characters(top)[5..]);
    text[3..11].copy_from_slice(&eight_characters(middle));
    text[11..].copy_from_slice(&eight_characters(low));
}

/// Splits a value below `10**8` in two, four and eight, dividing all the parts of a word with one multiplication.
#[inline(always)]
fn eight_characters(value: u64) -> [u8; 8] {
    let fours = (value / 10_000) | (value % 10_000) << 32;
    let hundreds = ((fours * 10_486) >> 20) & 0x7F_0000_007F;
    let twos = hundreds | (fours - 100 * hundreds) << 16;
    let tens = ((twos * 103) >> 10) & 0x000F_000F_000F_000F;
    ((tens | (twos - 10 * tens) << 8) + EIGHT_ZEROS).to_le_bytes()
}

/// The inverse of [`eight_characters`].
#[inline(always)]
fn eight_characters_value(text: [u8; 8]) -> u64 {
    let ones = u64::from_le_bytes(text) - EIGHT_ZEROS;
    let twos = (ones * 10 + (ones >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (twos * 100 + (twos >> 16)) & 0xFFFF_0000_FFFF;
    (fours & 0xFFFF) * 10_000 + (fours >> 32)
}

/// Fill `text` with the low end of `a` in radix `2**bits`, up to 16, in lower case.
pub fn write_power_of_two(text: &mut [u8], a: &[Digit], bits: u32) {
    // Sixteen characters fit a word in any of these radixes.
    for (group, index) in text.rchunks_mut(16).zip(0..) {
        let mut word = bits_at(a, 16 * index * u64::from(bits));
        for character in group.iter_mut().rev() {
            *character = b"0123456789abcdef"[(word & ((1 << bits) - 1)) as usize];
            word >>= bits;
        }
    }
}

/// A radix with the length of its chunks, and `radix ** chunk`.
#[derive(Clone, Copy)]
struct Radix {
    radix: Digit,
    chunk: usize,
    base: Digit,
}

const DECIMAL: Radix = Radix::new(10);

impl Radix {
    #[inline(always)]
    const fn new(radix: u32) -> Self {
        let radix = radix as Digit;
        let chunk = if radix == 10 { DECIMAL_CHUNK as u32 } else { Digit::MAX.ilog(radix) };
        Self { radix, chunk: chunk as usize, base: if radix == 10 { DECIMAL_BASE } else { radix.pow(chunk) } }
    }

    #[inline(always)]
    fn chunks_in(self, characters: usize) -> usize {
        // Dividing by a constant is much the faster.
        if self.radix == 10 { characters.div_ceil(DECIMAL_CHUNK) } else { characters.div_ceil(self.chunk) }
    }

    /// The value of the first `count` characters. Reading a whole chunk and dividing spares a loop whose length the
    /// processor could not predict.
    #[inline(always)]
    fn leading_value(self, text: &[u8], count: usize) -> Digit {
        match text.first_chunk::<DECIMAL_CHUNK>().filter(|_| self.radix == 10) {
            Some(chunk) => self.chunk_value(chunk) / POWERS_OF_TEN[DECIMAL_CHUNK - count],
            None => self.chunk_value(&text[..count]),
        }
    }

    #[inline(always)]
    fn chunk_value(self, text: &[u8]) -> Digit {
        let (eights, rest) = if self.radix == 10 { text.as_chunks() } else { (&[][..], text) };
        let value = eights.iter().fold(0, |value, &eight| value * 10u64.pow(8) + eight_characters_value(eight));
        rest.iter().fold(value, |value, &character| {
            let is_letter = self.radix > 10 && character > b'9';
            value * self.radix + Digit::from(if is_letter { (character | 32) - b'a' + 10 } else { character - b'0' })
        })
    }
}

/// The value of decimal characters, if they are no more than two chunks.
#[inline]
pub fn parse_short_decimal(text: &[u8]) -> Option<Wide> {
    match text.split_last_chunk::<DECIMAL_CHUNK>() {
        None => Some(DECIMAL.chunk_value(text).into()),
        Some((high, low)) => (high.len() <= DECIMAL_CHUNK).then(|| {
            wide_mul(DECIMAL.leading_value(text, high.len()), DECIMAL.base) + Wide::from(DECIMAL.chunk_value(low))
        }),
    }
}

/// The number of digits that [`parse`] fills for this many characters.
#[inline]
pub fn parsed_len_bound(characters: usize, radix: u32) -> usize {
    Radix::new(radix).chunks_in(characters)
}

/// Fill `out`, of [`parsed_len_bound`] digits, with the value of `text`, which is one or more characters of the radix.
#[inline]
pub fn parse(out: &mut [Digit], text: &[u8], radix: u32) -> Outcome {
    let radix = Radix::new(radix);
    if radix.radix.is_power_of_two() {
        parse_bits(out, text, radix);
    } else if out.len() < ALWAYS_SCHOOLBOOK || out.len() < thresholds().recursive_parse {
        parse_by_chunks(out, text, radix);
    } else {
        return with_threads(2 * out.len(), || {
            let powers = halving_powers(radix.base, out.len(), thresholds().recursive_parse)?;
            let powers: Vec<_> = powers.into_iter().map(|power| (power, Transforms::default())).collect();
            parse_by_halves(out, text, radix, &powers)
        });
    }
    Ok(())
}

fn parse_bits(out: &mut [Digit], text: &[u8], radix: Radix) {
    out.fill(0);
    for (chunk, start) in text.rchunks(radix.chunk).zip((0..).step_by(radix.base.ilog2() as usize)) {
        let value = radix.chunk_value(chunk);
        out[start / 64] |= value << (start % 64);
        if let Some(above) = out.get_mut(start / 64 + 1) {
            *above |= value >> 1 >> (63 - start % 64);
        }
    }
}

fn parse_by_chunks(out: &mut [Digit], text: &[u8], radix: Radix) {
    #[inline(always)]
    fn run(out: &mut [Digit], text: &[u8], radix: Radix) {
        let leading = text.len() - (out.len() - 1) * radix.chunk;
        out[0] = radix.leading_value(text, leading);
        for (len, chunk) in (1..).zip(text[leading..].chunks_exact(radix.chunk)) {
            out[len] = mul_digit_assign(&mut out[..len], radix.base);
            add_digit_assign(&mut out[..=len], radix.chunk_value(chunk));
        }
    }
    // Decimal gets a copy of its own, with every length known.
    if radix.radix == 10 { run(out, text, DECIMAL) } else { run(out, text, radix) }
}

fn parse_by_halves(out: &mut [Digit], text: &[u8], radix: Radix, powers: &[(Power<Natural>, Transforms)]) -> Outcome {
    let Some(((power, transforms), smaller)) = powers.split_last().filter(|((power, _), _)| power.chunks < out.len())
    else {
        parse_by_chunks(out, text, radix);
        return Ok(());
    };
    let (high_text, low_text) = text.split_at(text.len() - power.chunks * radix.chunk);
    let mut scratch = Scratch::default();
    let (low, high) = scratch.take(out.len())?.split_at_mut(power.chunks);
    both(
        2 * out.len(),
        || parse_by_halves(low, low_text, radix, smaller),
        || parse_by_halves(high, high_text, radix, smaller),
    )?;
    out.fill(0);
    mul_by(&mut out[power.zeros..][..high.len() + power.digits.len()], high, transforms.of(&power.digits))?;
    add_assign(out, low);
    Ok(())
}
