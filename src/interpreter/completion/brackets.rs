//! What an open bracket invites: the keys of a dict, or the parameters of a function.

use super::{Completions, resolve, split_name, stored_attribute};
use crate::object::TypeData;
use crate::prelude::*;
use crate::syntax::{Token, scan_leniently};
use crate::types::dict::DictData;
use crate::types::function::{BoundMethodData, FunctionData};
use crate::types::module::Module;
use crate::types::str::StrData;

/// How many decorators' wrappers are looked through.
const MAX_WRAPPERS: usize = 8;

/// A key as it is typed, if it is a string or a small int. Other keys might run code to say so.
fn spelling(key: &Value, prefers_double_quotes: bool) -> Option<String> {
    let is_plain = key.exact::<StrData>().is_some() || key.as_pooled().is_some();
    let repr = is_plain.then(|| key.repr().ok())??.to_string();
    Some(if prefers_double_quotes && !repr.contains('"') { repr.replace('\'', "\"") } else { repr })
}

/// Each value of a dict, after its key spelt in the manner of `typed`.
fn spelt_items(dict: &Dict, typed: &str) -> impl Iterator<Item = (String, Value)> {
    dict.iter().filter_map(|(key, value)| Some((spelling(&key, typed.starts_with('"'))?, value)))
}

/// The dict that ends some source, such as `a.b["c"][0]`.
fn dict_ending(main: &Module, mut source: &str) -> Option<Dict> {
    let mut path = Vec::new();
    while let Some((before, key)) = source.strip_suffix(']').and_then(|open| open.rsplit_once('[')) {
        path.push(key);
        source = before;
    }
    let item = |owner: Value, key: &str| match (owner.cast::<DictData>(), owner.cast()) {
        (Some(dict), _) => spelt_items(dict, key).find(|(spelt, _)| spelt == key).map(|(_, value)| value),
        (_, list) => list.and_then(|list: &List| list.items.borrow().get(key.parse::<usize>().ok()?).cloned()),
    };
    path.into_iter().rev().try_fold(resolve(main, split_name(source).1)?, item)?.downcast().ok()
}

/// The keys that can finish a subscript, if any can.
pub fn keys(main: &Module, source: &str) -> Option<Completions> {
    let (before, typed) = source.rsplit_once('[')?;
    let dict = dict_ending(main, before)?;
    let keys = spelt_items(&dict, typed).map(|(key, _)| key + "]");
    let mut names = Vec::from_iter(keys.filter(|key| key.starts_with(typed) && key != typed));
    names.sort_unstable();
    (!names.is_empty()).then_some(Completions { typed: typed.len(), names })
}

/// The names in a built-in's signature that can be given by keyword.
fn native_parameters(callee: &Value) -> Option<Vec<String>> {
    let class = callee.cast::<TypeData>().unwrap_or(callee.ty());
    let is_native = !class.is_heap() && (callee.cast::<TypeData>().is_some() || callee.is_callable());
    let getter = callee.ty().lookup(name!("__text_signature__")).filter(|_| is_native)?;
    let signature = getter.bind(Some(callee), callee.ty()).ok()?.cast::<StrData>()?.to_string();
    let named = signature.rsplit_once(", /").map_or(&signature[..], |(_, named)| named);
    let names = named.trim_matches(['(', ')']).split(", ").filter_map(|parameter| parameter.split('=').next());
    Some(names.map(str::to_owned).collect())
}

fn parameters(callee: Value) -> Option<Vec<String>> {
    let (mut callee, mut is_bound) = (callee, false);
    if let Some(class) = callee.cast::<TypeData>().filter(|class| class.is_heap()) {
        let written = |name| class.lookup(name).filter(|method| method.cast::<FunctionData>().is_some());
        (callee, is_bound) = (written(name!("__init__"))?, true);
    } else if let Some(method) = callee.cast::<BoundMethodData>() {
        (callee, is_bound) = (method.function.clone(), true);
    }
    let unwrapped = std::iter::successors(Some(callee), |wrapper| stored_attribute(wrapper, name!("__wrapped__")));
    let callee = unwrapped.take(MAX_WRAPPERS).last()?;
    let Some(function) = callee.cast::<FunctionData>() else { return native_parameters(&callee) };
    let routine = function.routine.get();
    let (code, counts) = (routine.compiled(), &routine.compiled().parameters);
    let names = code.locals.iter().take((counts.positional + counts.keyword_only) as usize).map(|local| &*local.name);
    let names = names.skip(counts.positional_only.max(is_bound.into()) as usize);
    Some(names.filter(|name| *name != "self").map(str::to_owned).collect())
}

/// The parameters that may be named next, each with its `=`, if `context` ends where an argument starts.
pub fn keywords(main: &Module, context: &str) -> Vec<String> {
    let lexemes = scan_leniently(context);
    let mut open = Vec::new();
    for lexeme in &lexemes {
        if lexeme.token.opens() {
            open.push(lexeme);
        } else if lexeme.token.closes() {
            open.pop();
        }
    }
    let starts_argument = context.ends_with('(') || context.ends_with(' ') && context.trim_end().ends_with([',', '(']);
    let call = open.last().filter(|bracket| starts_argument && bracket.token == Token::LeftParen);
    let callee = call.and_then(|bracket| resolve(main, split_name(&context[..bracket.span.range().start]).1));
    let names = callee.and_then(parameters).unwrap_or_default();
    names.into_iter().filter(|name| !name.is_empty()).map(|name| name + "=").collect()
}
