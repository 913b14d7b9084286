//! Cutting digits off a coefficient, with no int made but the result.

use std::cmp::Ordering;

use super::digits::{SHORT_POWERS, with_power};
use crate::bigint::{self, Digit, Scratch, Wide};
use crate::prelude::*;

/// What is cut off a number, against half a unit of the last digit that is kept.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Lost {
    Nothing,
    BelowHalf,
    Half,
    AboveHalf,
}

impl Lost {
    #[inline(always)]
    fn of(lost: Wide, unit: Wide, has_more: bool) -> Lost {
        match (2 * lost + Wide::from(has_more)).cmp(&unit) {
            Ordering::Less if lost == 0 && !has_more => Lost::Nothing,
            Ordering::Less => Lost::BelowHalf,
            Ordering::Equal => Lost::Half,
            Ordering::Greater => Lost::AboveHalf,
        }
    }
}

/// The number less its last `dropped` digits, at least one, and plus one if `goes_up` says so, given what is kept and
/// lost. With `has_more`, a fraction follows the number. Also returns whether anything was lost.
#[inline]
pub fn rounded(
    number: &Int,
    dropped: i64,
    has_more: bool,
    goes_up: impl Fn(&[Digit], Lost) -> bool,
) -> PyResult<(Int, bool)> {
    let number = number.view();
    if let (Some(number), Some(&unit)) = (number.wide(), SHORT_POWERS.get(dropped as usize)) {
        let (kept, lost) = bigint::div_rem_wide(number, unit);
        let lost = Lost::of(lost, unit, has_more);
        return Ok((
            Int::from_wide(false, kept + Wide::from(goes_up(&bigint::split(kept), lost))),
            lost != Lost::Nothing,
        ));
    }
    // Of all but the first few digits that are dropped, it only matters whether they are zero. So the work depends on
    // how many are kept.
    let (near, mut kept_and_near, mut has_more) = (dropped.min(18), number.digits(), has_more);
    let mut scratch = Scratch::default();
    if (dropped - near) as u64 > number.bit_length() / 3 {
        (kept_and_near, has_more) = (&[], has_more || !number.is_zero());
    } else if dropped > near {
        let room = scratch.take(number.digits().len())?;
        let (len, is_exact) = with_power(dropped - near, |power| {
            let len = (room.len() + 1).saturating_sub(power.len());
            Ok((len, len > 0 && bigint::div(&mut room[..len], number.digits(), power)?))
        })?;
        (kept_and_near, has_more) = (bigint::trimmed(&room[..len]), has_more || !is_exact);
    }
    let (len, unit, mut lost) = (kept_and_near.len(), SHORT_POWERS[near as usize], Lost::Nothing);
    let kept = Int::build(false, len + 1, |kept| {
        lost = Lost::of(bigint::div_rem_digit(&mut kept[..len], kept_and_near, unit as Digit).into(), unit, has_more);
        kept[len] = 0;
        bigint::add_digit_assign(kept, goes_up(kept, lost).into());
        Ok(())
    })?;
    Ok((kept, lost != Lost::Nothing))
}
