//! The Mersenne Twister, MT19937, of Matsumoto and Nishimura.

pub const WORDS: usize = 624;
const LAG: usize = 397;

pub struct Twister {
    pub state: [u32; WORDS],
    /// The next word to use; at most [`WORDS`].
    pub position: usize,
}

impl Twister {
    /// `key` is not empty.
    pub fn seeded(key: &[u32]) -> Twister {
        let spread = |word: u32, factor: u32| (word ^ word >> 30).wrapping_mul(factor);
        let mut state = [19_650_218; WORDS];
        for at in 1..WORDS {
            state[at] = spread(state[at - 1], 1_812_433_253).wrapping_add(at as u32);
        }
        let mut places = (1..WORDS).cycle();
        let mut stir = |factor, addend: &dyn Fn(usize) -> u32| {
            let at = places.next().unwrap_or(1);
            state[at] = (state[at] ^ spread(state[at - 1], factor)).wrapping_add(addend(at));
            if at == WORDS - 1 {
                state[0] = state[at];
            }
        };
        for (index, word) in key.iter().enumerate().cycle().take(key.len().max(WORDS)) {
            stir(1_664_525, &|_| word.wrapping_add(index as u32));
        }
        for _ in 1..WORDS {
            stir(1_566_083_941, &|at| (at as u32).wrapping_neg());
        }
        state[0] = 1 << 31;
        Twister { state, position: WORDS }
    }

    #[inline(never)]
    fn twist(&mut self) {
        let state = &mut self.state;
        let mut renew = |at: usize, next: usize, far: usize| {
            let joined = state[at] & 1 << 31 | state[next] & !(1 << 31);
            state[at] = state[far] ^ joined >> 1 ^ (joined & 1).wrapping_neg() & 0x9908_B0DF;
        };
        // In three stretches, no index wraps and the loops are vectorised.
        (0..WORDS - LAG).for_each(|at| renew(at, at + 1, at + LAG));
        (WORDS - LAG..WORDS - 1).for_each(|at| renew(at, at + 1, at + LAG - WORDS));
        renew(WORDS - 1, 0, LAG - 1);
        self.position = 0;
    }

    #[inline(always)]
    fn word(&mut self) -> u32 {
        if self.position >= WORDS {
            self.twist();
        }
        let mut word = self.state[self.position];
        self.position += 1;
        word ^= word >> 11;
        word ^= word << 7 & 0x9D2C_5680;
        word ^= word << 15 & 0xEFC6_0000;
        word ^ word >> 18
    }

    /// From 1 to 64 bits. A word that is not used whole gives its top bits.
    #[inline(always)]
    pub fn bits(&mut self, count: u32) -> u64 {
        match count {
            ..=32 => u64::from(self.word() >> (32 - count)),
            _ => u64::from(self.word()) | u64::from(self.word() >> (64 - count)) << 32,
        }
    }

    /// A multiple of `2**-53` from 0 up to 1.
    #[inline(always)]
    pub fn fraction(&mut self) -> f64 {
        (self.bits(27) << 26 | self.bits(26)) as f64 / (1u64 << 53) as f64
    }

    /// A number below `limit`, which is not zero.
    #[inline(always)]
    pub fn below(&mut self, limit: u64) -> u64 {
        loop {
            let candidate = self.bits(limit.ilog2() + 1);
            if candidate < limit {
                return candidate;
            }
        }
    }
}
