//! What Python says of a code point, following Unicode 16 as CPython 3.14 does.
//!
//! Code points are `u32` because a string may hold lone surrogates, which `char` cannot. Tables that follow a later
//! Unicode are asked only about the characters that 16 assigns.

use unicode_general_category::GeneralCategory::{self, *};

pub fn category(code: u32) -> GeneralCategory {
    char::from_u32(code).map_or(Surrogate, unicode_general_category::get_general_category)
}

/// Asks `test` about a character that is assigned.
fn assigned_and(code: u32, test: impl Fn(char) -> bool) -> bool {
    char::from_u32(code).is_some_and(|c| test(c) && (c.is_ascii() || category(code) != Unassigned))
}

#[inline]
pub fn is_space(code: u32) -> bool {
    matches!(code, 0x09..=0x0D | 0x1C..=0x20) || code > 0x7F && char::from_u32(code).is_some_and(char::is_whitespace)
}

#[inline]
pub fn is_line_break(code: u32) -> bool {
    matches!(code, 0x0A..=0x0D | 0x1C..=0x1E | 0x85 | 0x2028 | 0x2029)
}

pub fn is_alpha(code: u32) -> bool {
    matches!(category(code), UppercaseLetter | LowercaseLetter | TitlecaseLetter | ModifierLetter | OtherLetter)
}

pub fn is_decimal(code: u32) -> bool {
    category(code) == DecimalNumber
}

/// The value of a decimal digit of any script. Unicode keeps each set of ten together and in order.
#[inline]
pub fn decimal_value(code: u32) -> Option<u8> {
    if code < 0x80 {
        return (code as u8).checked_sub(b'0').filter(|&digit| digit < 10);
    }
    let run = (0..=code).rev().take_while(|&earlier| is_decimal(earlier)).count();
    run.checked_sub(1).map(|before| (before % 10) as u8)
}

/// Decimal digits, and those such as `²` that do not combine into numbers.
pub fn is_digit(code: u32) -> bool {
    is_decimal(code)
        || matches!(code,
            0xB2..=0xB3 | 0xB9 | 0x1369..=0x1371 | 0x19DA | 0x2070 | 0x2074..=0x2079 | 0x2080..=0x2089
            | 0x2460..=0x2468 | 0x2474..=0x247C | 0x2488..=0x2490 | 0x24EA | 0x24F5..=0x24FD | 0x24FF
            | 0x2776..=0x277E | 0x2780..=0x2788 | 0x278A..=0x2792 | 0x10A40..=0x10A43 | 0x10E60..=0x10E68
            | 0x11052..=0x1105A | 0x1F100..=0x1F10A)
}

pub fn is_numeric(code: u32) -> bool {
    const IDEOGRAPHS: &str = "㐅㒃㠪㭍一七万三两九二五亖京亿什仟仨伍佰俩倆億兆兩八六十千卄卅卌叁参參叄四壱壹幺廾廿弌弍弎弐\
        拐拾捌柒洞漆玖百皕秭肆萬貮貳贰鈎钩阡陆陌陸零\u{F96B}\u{F973}\u{F978}\u{F9B2}\u{F9D1}\u{F9D3}\u{F9FD}\
        \u{20001}\u{20064}\u{200E2}\u{20121}\u{2092A}\u{20983}\u{2098C}\u{2099C}\u{20AEA}\u{20AFD}\u{20B19}\
        \u{22390}\u{22998}\u{23B1B}\u{2626D}\u{2F890}";
    match category(code) {
        DecimalNumber | LetterNumber | OtherNumber => true,
        OtherLetter => char::from_u32(code).is_some_and(|c| IDEOGRAPHS.contains(c)),
        _ => false,
    }
}

pub fn is_alphanumeric(code: u32) -> bool {
    is_alpha(code) || is_numeric(code)
}

#[inline]
pub fn is_printable(code: u32) -> bool {
    matches!(code, 0x20..0x7F)
        || !matches!(
            category(code),
            Control
                | Format
                | Surrogate
                | PrivateUse
                | Unassigned
                | LineSeparator
                | ParagraphSeparator
                | SpaceSeparator
        )
}

pub fn is_identifier(mut codes: impl Iterator<Item = u32>) -> bool {
    codes.next().is_some_and(|first| assigned_and(first, |c| c == '_' || unicode_ident::is_xid_start(c)))
        && codes.all(|code| assigned_and(code, unicode_ident::is_xid_continue))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Case {
    Lower,
    Upper,
    Title,
}

#[inline]
pub fn case_of(code: u32) -> Option<Case> {
    if assigned_and(code, char::is_lowercase) {
        return Some(Case::Lower);
    }
    if assigned_and(code, char::is_uppercase) {
        return Some(Case::Upper);
    }
    match code {
        ..0x80 => None,
        _ if category(code) == LowercaseLetter => Some(Case::Lower),
        _ => (category(code) == TitlecaseLetter).then_some(Case::Title),
    }
}

/// The one to three code points that `code` becomes in `case`.
pub fn in_case(code: u32, case: Case) -> impl Iterator<Item = u32> {
    let mapped = char::from_u32(code).map_or([0; 3], |c| match case {
        Case::Lower => {
            let [first, second] = unicode_case_mapping::to_lowercase(c);
            [first, second, 0]
        }
        Case::Upper => unicode_case_mapping::to_uppercase(c),
        Case::Title => unicode_case_mapping::to_titlecase(c),
    });
    let first = if mapped[0] == 0 { code } else { mapped[0] };
    std::iter::once(first).chain(mapped.into_iter().skip(1).filter(|&code| code != 0))
}

/// Whether the first of `codes` that is not a mark or an apostrophe has a case. That decides how Σ is lowered.
pub fn starts_cased(mut codes: impl Iterator<Item = u32>) -> bool {
    let is_ignorable = |code| {
        matches!(category(code), NonspacingMark | EnclosingMark | Format | ModifierLetter | ModifierSymbol)
            || char::from_u32(code).is_some_and(|c| "'.:\u{B7}\u{387}՟״‘’․‧︓﹒﹕＇．：".contains(c))
    };
    codes.find(|&code| !is_ignorable(code)).and_then(case_of).is_some()
}
