//! `ast.AST`, which gives every node its constructor, its copies and its `repr`.

use super::classes;
use crate::prelude::*;
use crate::protocol::{Arguments, repr_once};
use crate::syntax::nodes::Kind;
use crate::types::class::shape::dict_of;
use crate::types::generic::{ALIAS, UNION};
use crate::types::list::ListData;
use crate::types::tuple::TupleData;
use crate::vm::warn;

/// How many levels of a tree its `repr` shows.
const SHOWN_LEVELS: usize = 3;

/// A node is nothing but its attributes.
pub struct NodeData;

payload!(NodeData, AST);

py_type! {
    /// The base of the classes of nodes.
    pub static AST: NodeData = "ast.AST" {
        flags: SUBCLASSABLE | HAS_DICT,
        methods: [METHODS],
        attributes: |class| ["_fields", "__match_args__", "_attributes"].into_iter().try_for_each(|name| class.define(name, Tuple::empty())),
        slots: { repr: |node: &Value| Ok(show(node, SHOWN_LEVELS)?.into()) },
    }
}

pub(super) fn blank(class: &Type) -> Value {
    Ref::alloc_as(class, NodeData).into()
}

/// The names in `_fields` or in `_attributes`.
fn names(node: &Value, which: &Str) -> PyResult<Vec<Str>> {
    let name = |name: Value| {
        name.downcast()
            .map_err(|other| error!(TYPE_ERROR, "attribute name must be string, not '{}'", other.type_name()))
    };
    node.ty().as_value().get_attr(which)?.to_buffer()?.into_iter().map(name).collect()
}

fn has(names: &[Str], wanted: &Str) -> bool {
    names.iter().any(|name| name.as_bytes() == wanted.as_bytes())
}

fn deprecate(problem: String) -> PyResult<()> {
    warn(&exc::DEPRECATION_WARNING, &(problem + " Python 3.15."))
}

/// Give a field that the constructor was not given what its type suggests.
fn fill(node: &Value, field: &Str, types: &Value) -> PyResult<()> {
    let (class, coming) = (node.type_name(), "This will become an error in");
    match types.try_get_item(field.as_value())? {
        Some(ty) if ty.is_a(&UNION) => Ok(()),
        Some(ty) if ty.is_a(&ALIAS) => node.set_attr(field, List::new()),
        Some(ty) if ty.is(classes()?[Kind::expr_context as usize].class.as_value()) => {
            node.set_attr(field, blank(&classes()?[Kind::Load as usize].class))
        }
        Some(_) => deprecate(format!("{class}.__init__ missing 1 required positional argument: '{field}'. {coming}")),
        None => deprecate(format!("Field '{field}' is missing from {class}._field_types. {coming}")),
    }
}

fn show(value: &Value, levels: usize) -> PyResult<String> {
    let is_list = value.cast::<ListData>().is_some();
    if is_list || value.cast::<TupleData>().is_some() {
        let one = |item: &Value| if item.is_a(&AST) { show(item, levels) } else { Ok(item.repr()?.to_string()) };
        let inner = match &value.to_buffer()?[..] {
            [] => String::new(),
            [only] => one(only)?,
            [first, between @ .., last] => {
                format!("{}, {}{}", one(first)?, if between.is_empty() { "" } else { "..., " }, one(last)?)
            }
        };
        return Ok(if is_list { format!("[{inner}]") } else { format!("({inner})") });
    }
    if !value.is_a(&AST) {
        return Ok(value.repr()?.to_string());
    }
    let fields = || {
        let field = |name: &Str| Ok(format!("{name}={}", show(&value.get_attr(name)?, levels - 1)?));
        Ok(names(value, name!("_fields"))?.iter().map(field).collect::<PyResult<Vec<_>>>()?.join(", ").into())
    };
    let fields = if levels == 0 { None } else { repr_once(value, fields)? };
    Ok(format!("{}({})", value.type_name(), fields.unwrap_or_else(|| "...".into())))
}

methods! { static METHODS;
    /// Make a node with no attributes.
    fn __new__(class: &Type, .._args) -> Value { Ok(blank(class)) }
    /// Take the fields by position or by name, and the place by name.
    fn __init__(node: &Value, *given, **named) {
        let (class, fields) = (|| node.type_name(), names(node, name!("_fields"))?);
        let Some((taken, rest)) = fields.split_at_checked(given.len()) else {
            let (limit, plural) = (if fields.is_empty() { "" } else { "at most " }, if fields.len() == 1 { "" } else { "s" });
            raise!(TYPE_ERROR, "{} constructor takes {limit}{} positional argument{plural}", class(), fields.len())
        };
        taken.iter().zip(given).try_for_each(|(field, value)| node.set_attr(field, value))?;
        for (name, value) in named.iter() {
            if has(taken, name) {
                raise!(TYPE_ERROR, "{} got multiple values for argument '{name}'", class());
            }
            if !has(rest, name) && !has(&names(node, name!("_attributes"))?, name) {
                deprecate(format!(
                    "{}.__init__ got an unexpected keyword argument '{name}'. Support for arbitrary keyword arguments \
                     is deprecated and will be removed in",
                    class()
                ))?;
            }
            node.set_attr(name, value)?;
        }
        let Some(types) = node.ty().lookup(name!("_field_types")) else { return Ok(()) };
        let is_missing = |field: &&Str| named.iter().all(|(name, _)| name.as_bytes() != field.as_bytes());
        rest.iter().filter(is_missing).try_for_each(|field| fill(node, field, &types))
    }
    /// How to make a copy of the node. The leading fields start as `None`, in case the tree has cycles.
    fn __reduce__(node: &Value) -> Value {
        let attributes = dict_of(node);
        let count = names(node, name!("_fields"))?.iter().take_while(|field| attributes.find_name(field).is_some()).count();
        Ok((node.ty(), Tuple::from_fn(count, |_| Value::NONE)?, attributes).into())
    }
    /// A copy of the node with some fields changed.
    fn __replace__(node: &Value, **changes) -> Value {
        let (class, attributes, all) = (node.type_name(), dict_of(node), changes.to_dict()?);
        let (fields, places) = (names(node, name!("_fields"))?, names(node, name!("_attributes"))?);
        if let Some((unknown, _)) = all.iter().find(|(name, _)| !name.cast().is_some_and(|it| has(&fields, it) || has(&places, it))) {
            raise!(TYPE_ERROR, "{class}.__replace__ got an unexpected keyword argument {}.", unknown.repr()?);
        }
        for name in fields.iter().chain(&places) {
            attributes.get_name(name).map(|value| all.get_or_insert(name.as_value(), &value)).transpose()?;
        }
        let missing = fields.iter().filter(|field| all.find_name(field).is_none() && node.ty().lookup(field).is_none());
        let mut missing = Vec::from_iter(missing.map(|field| format!("'{field}'")));
        if !missing.is_empty() {
            missing.sort();
            let (count, plural) = (missing.len(), if missing.len() == 1 { "" } else { "s" });
            raise!(TYPE_ERROR, "{class}.__replace__ missing {count} keyword argument{plural}: {}.", missing.join(", "));
        }
        node.ty().as_value().call_with(Arguments::new(&[], Some(&all))?.args())
    }
}
