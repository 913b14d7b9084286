//! The general handlers that need nothing of a frame but its stack and its routine, so that compiled code can use them.

use super::common::*;
use super::{attributes, building, calls, operators, patterns};
use crate::compile::Op;

pub(in crate::vm) fn body_for(op: Op) -> Option<fn(&mut Context) -> PyResult<()>> {
    Some(match op {
        BuildTuple { .. } => building::tuple::body,
        BuildList { .. } => building::list::body,
        BuildSet { .. } => building::set::body,
        BuildDict { .. } => building::dict::body,
        BuildString { .. } => building::string::body,
        Format { .. } => building::format::body,
        BuildInterpolation { .. } => building::interpolation::body,
        BuildTemplate => building::template::body,
        ListExtend => building::list_extend::body,
        SetUpdate => building::set_update::body,
        DictUpdate => building::dict_update::body,
        ListToTuple => building::list_to_tuple::body,
        Unpack { .. } => building::unpack::body,
        UnpackStar { .. } => building::unpack_star::body,
        MergeKeywords => calls::merge_keywords::body,
        DeleteItem { .. } => operators::delete_item::body,
        DeleteAttr { .. } => attributes::delete_attr::body,
        MatchSequence => patterns::sequence::body,
        MatchMapping => patterns::mapping::body,
        GetLen => patterns::len::body,
        MatchKeys => patterns::keys::body,
        MatchRest => patterns::rest::body,
        MatchClass { .. } => patterns::class::body,
        _ => return None,
    })
}

pub fn is_detachable(op: Op) -> bool {
    body_for(op).is_some()
}
