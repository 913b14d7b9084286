//! Which characters are alike when case is ignored: those whose lower cases have the same upper case.

use crate::types::unicode::{Case, in_case};

/// The characters that no change of case leads to from their usual lower case, each with that.
#[rustfmt::skip]
pub const ODD: [(u32, u32); 32] = [
    (0x130, 0x69), (0x131, 0x69), (0x17F, 0x73), (0x212A, 0x6B), (0x212B, 0xE5), (0x1E9E, 0xDF),
    (0xB5, 0x3BC), (0x345, 0x3B9), (0x1FBE, 0x3B9), (0x1FD3, 0x390), (0x1FE3, 0x3B0), (0x3C2, 0x3C3),
    (0x3D0, 0x3B2), (0x3D1, 0x3B8), (0x3F4, 0x3B8), (0x3D5, 0x3C6), (0x3D6, 0x3C0), (0x3F0, 0x3BA),
    (0x3F1, 0x3C1), (0x3F5, 0x3B5), (0x2126, 0x3C9), (0x1C80, 0x432), (0x1C81, 0x434), (0x1C82, 0x43E),
    (0x1C83, 0x441), (0x1C84, 0x442), (0x1C85, 0x442), (0x1C86, 0x44A), (0x1C87, 0x463), (0x1C88, 0xA64B),
    (0x1E9B, 0x1E61), (0xFB05, 0xFB06),
];

fn changed(code: u32, case: Case) -> u32 {
    in_case(code, case).next().unwrap_or(code)
}

pub fn lower(code: u32) -> u32 {
    changed(code, Case::Lower)
}

/// All the characters that are like `code`, some of them twice.
pub fn alike(code: u32) -> impl Iterator<Item = u32> {
    let usual = ODD.iter().find(|(odd, _)| *odd == code).map_or_else(|| lower(code), |(_, usual)| *usual);
    let cases = [usual, changed(usual, Case::Upper), changed(usual, Case::Title)];
    let odd_ones = ODD.iter().filter(move |pair| pair.1 == usual).map(|pair| pair.0);
    cases.into_iter().filter(move |&other| lower(other) == usual).chain(odd_ones)
}
