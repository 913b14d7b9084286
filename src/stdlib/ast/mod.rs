//! The module `_ast`: a class for each row of the table of nodes, and trees of their objects in both directions.

mod base;
mod read;
mod write;

use std::cell::OnceCell;

pub use base::AST;
pub use read::read;
pub use write::write;

use super::builtins::compile_flag;
use crate::prelude::*;
use crate::syntax::nodes::{Count, FieldType, Kind, NodeField};
use crate::types::module::NativeModule;
use crate::types::{class, generic, int, list, object, str};

pub static MODULE: NativeModule = NativeModule {
    name: "_ast",
    doc: "The classes of the nodes of a syntax tree.",
    functions: &[],
    types: &[&AST],
    attributes: Some(add_attributes),
};

/// The attributes that say where a node is.
fn place_names() -> [&'static Str; 4] {
    [name!("lineno"), name!("col_offset"), name!("end_lineno"), name!("end_col_offset")]
}

struct NodeClass {
    class: Type,
    field_names: Vec<Str>,
}

per_interpreter! {
    /// By [`Kind`].
    static CLASSES: OnceCell<Vec<NodeClass>> = OnceCell::new();
}

fn classes() -> PyResult<&'static [NodeClass]> {
    if let Some(classes) = CLASSES.get() {
        return Ok(classes);
    }
    let mut classes = Vec::with_capacity(Kind::ALL.len());
    for &kind in Kind::ALL {
        classes.push(make_class(kind, &classes)?);
    }
    for (kind, NodeClass { class, .. }) in
        Kind::ALL.iter().zip(&classes).filter(|(kind, _)| kind.subclasses().is_empty())
    {
        let types = Dict::new();
        kind.fields().iter().try_for_each(|field| types.define(field.name, type_of(field, &classes)?))?;
        for name in [name!("_field_types"), name!("__annotations__")] {
            class.as_value().set_attr(name, &types)?;
        }
    }
    Ok(CLASSES.get_or_init(|| classes))
}

fn signature(kind: Kind) -> String {
    match kind.declaration() {
        "" => kind.name().to_owned(),
        fields => format!("{}({fields})", kind.name()),
    }
}

fn docstring(kind: Kind) -> String {
    let choices = kind.subclasses();
    let are_simple = choices.iter().all(|choice| choice.is_simple());
    let separator = if are_simple { " | ".to_owned() } else { format!("\n{} | ", " ".repeat(kind.name().len())) };
    match Vec::from_iter(choices.iter().copied().map(signature)).join(&separator) {
        none if none.is_empty() => signature(kind),
        choices => format!("{} = {choices}", kind.name()),
    }
}

fn make_class(kind: Kind, earlier: &[NodeClass]) -> PyResult<NodeClass> {
    let field_names = Vec::from_iter(kind.fields().iter().map(|field| str::intern(field.name.as_bytes())));
    let (namespace, names) = (Dict::new(), Tuple::collect(field_names.iter().map(Value::from))?);
    namespace.define("_fields", &names)?;
    namespace.define("__match_args__", names)?;
    namespace.define("__module__", "ast")?;
    namespace.define("__doc__", docstring(kind))?;
    let places = &place_names()[..if kind.has_place() { 4 } else { 0 }];
    if kind.base().is_none() {
        namespace.define("_attributes", Tuple::collect(places.iter().copied().map(Value::from))?)?;
        let ends = places.iter().skip(2).filter(|_| !matches!(kind, Kind::pattern | Kind::type_param));
        ends.into_iter().try_for_each(|&end| namespace.insert(end.into(), Value::NONE))?;
    }
    let mut optional = kind.fields().iter().filter(|field| field.count == Count::Optional);
    optional.try_for_each(|field| namespace.define(field.name, ()))?;
    let base = kind.base().map_or(&*AST, |base| &earlier[base as usize].class);
    let made =
        class::TYPE.as_value().call(&[kind.name().into(), Tuple::from([base.into()]).into(), namespace.into()])?;
    let class: Type = made.downcast().map_err(|_| error!(SYSTEM_ERROR, "type() gave no class"))?;
    class.expect_attributes(field_names.len() + places.len());
    Ok(NodeClass { class, field_names })
}

fn type_of(field: &NodeField, classes: &[NodeClass]) -> PyResult {
    let class = match field.ty {
        FieldType::Node(kind) => classes[kind as usize].class.to_value(),
        FieldType::Identifier | FieldType::String => str::STR.to_value(),
        FieldType::Int => int::INT.to_value(),
        FieldType::Constant => object::OBJECT.to_value(),
    };
    match field.count {
        Count::One => Ok(class),
        Count::Optional => generic::union_operator(&class, Value::NONE_REF),
        Count::Many => generic::alias(list::LIST.as_value(), &class),
    }
}

fn add_attributes(module: &Dict) -> PyResult<()> {
    Kind::ALL.iter().zip(classes()?).try_for_each(|(kind, node)| module.define(kind.name(), &node.class))?;
    module.define("PyCF_ONLY_AST", compile_flag::ONLY_AST)?;
    module.define("PyCF_OPTIMIZED_AST", compile_flag::OPTIMIZED_AST | compile_flag::ONLY_AST)?;
    module.define("PyCF_TYPE_COMMENTS", compile_flag::TYPE_COMMENTS)?;
    module.define("PyCF_ALLOW_TOP_LEVEL_AWAIT", compile_flag::TOP_LEVEL_AWAIT)
}
