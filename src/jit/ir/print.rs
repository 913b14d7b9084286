//! The graph as text. It shows no address, so that it is the same on every run.

use std::fmt::{self, Display, Formatter};

use super::{Bounds, Callee, Graph, Id, Kind, Kinds, Node, Realm, Recipe, Rep};
use crate::jit::layout::Kept;
use crate::object::TypeData;
use crate::prelude::*;
use crate::types::function::FunctionData;
use crate::types::native_function::{MethodDescriptorData, NativeFunctionData};
use crate::types::str::StrData;
use crate::vm::routine::RoutineData;

/// Larger numbers are likely to be addresses.
const MAX_SHOWN: i128 = 1 << 21;

fn describe(value: &Value) -> String {
    if let Some(class) = value.cast::<TypeData>() {
        class.name().to_string()
    } else if let Some(function) = value.exact::<FunctionData>() {
        function.qualname().to_string()
    } else if let Some(routine) = value.exact::<RoutineData>() {
        format!("<code {}>", routine.compiled().qualname)
    } else if let Some(native) = value.exact::<NativeFunctionData>() {
        native.method.name.to_owned()
    } else if let Some(descriptor) = value.cast::<MethodDescriptorData>() {
        descriptor.method.name.to_owned()
    } else if value.is_missing() {
        "missing".to_owned()
    } else if value.header().is_none() || value.exact::<StrData>().is_some() {
        value.repr().map(|text| text.to_string()).unwrap_or_default()
    } else {
        format!("<{}>", value.type_name())
    }
}

impl Graph {
    fn operand(&self, id: Id) -> String {
        let Node { kind: Kind::Constant(bits), rep, .. } = self[id] else { return format!("v{}", id.0) };
        let word = || Kept::from_bits(bits as u64).value();
        let bits = (rep == Rep::Word).then(|| word().as_pooled()).flatten().map_or(bits, i128::from);
        match rep {
            Rep::Word if word().as_pooled().is_none() => describe(&word()),
            Rep::Float => format!("{:?}", f64::from_bits(bits as u64)),
            _ if bits.abs() < MAX_SHOWN || (bits + 1).count_ones() == 1 || bits.count_ones() == 1 => bits.to_string(),
            _ => "#".to_owned(),
        }
    }

    fn operands(&self, ids: &[Id]) -> String {
        Vec::from_iter(ids.iter().map(|&id| self.operand(id))).join(", ")
    }

    fn typed(&self, id: Id) -> String {
        let Node { rep, ty, .. } = self[id];
        let ty = match (rep, ty.exact_class()) {
            (Rep::Word, Some(class)) => describe(&class.value()),
            (Rep::Word, None) => ty.kinds.to_string(),
            (Rep::Int, _) if ty.bounds.within(Bounds::new(-MAX_SHOWN, MAX_SHOWN)) => {
                format!("Int {}..{}", ty.bounds.low, ty.bounds.high)
            }
            _ => format!("{rep:?}"),
        };
        format!("v{}: {ty}", id.0)
    }

    fn operation(&self, node: &Node) -> String {
        let inputs = self.operands(&node.inputs);
        match node.kind {
            Kind::Arithmetic(op) => format!("{op:?} {inputs}"),
            Kind::Checked(op) => format!("Checked{op:?} {inputs}"),
            Kind::Compare(op) => format!("{op:?} {inputs}"),
            Kind::Test(kinds) => format!("Test {inputs} is {kinds}"),
            Kind::Load(place) | Kind::Store(place) | Kind::Take(place) => {
                let name = format!("{:?}", node.kind);
                let name = name.split('(').next().unwrap_or_default();
                let at = match place.realm {
                    Realm::Global => "global".to_owned(),
                    realm => format!("{realm:?}[{} + {}]", self.operand(node.inputs[0]), place.offset),
                };
                format!("{name} {at} {}", self.operands(&node.inputs[2..]))
            }
            Kind::Make(recipe) => format!("Make {} {inputs}", recipe.name()),
            Kind::Leaf(leaf) => format!("Leaf {} {inputs}", leaf.name),
            Kind::Call(call) => match call.callee {
                Callee::Runtime(name, _) if call.is_pure => format!("PureCall {name} {inputs}"),
                Callee::Runtime(name, _) => format!("Call {name} {inputs}"),
                Callee::Routine(_) => format!("Call {inputs}"),
            },
            Kind::Guard(wanted) => format!("Guard {}{inputs}", if wanted { "" } else { "not " }),
            Kind::Jump(target) => format!("Jump b{} {inputs}", target.0),
            Kind::Branch(true, yes, no) | Kind::Branch(false, no, yes) => {
                format!("Branch {inputs} ? b{} : b{}", yes.0, no.0)
            }
            kind => format!("{kind:?} {inputs}"),
        }
    }
}

impl Recipe {
    fn name(self) -> String {
        format!("{self:?}").split('(').next().unwrap_or_default().to_owned()
    }
}

impl Display for Graph {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        for (number, block) in self.blocks.iter().enumerate() {
            let parameters = Vec::from_iter(block.parameters.iter().map(|&id| self.typed(id))).join(", ");
            writeln!(out, "b{number}({parameters}):{}", if block.is_loop_head { " loop" } else { "" })?;
            for &id in &block.nodes {
                let node = &self[id];
                let result = if node.ty.kinds == Kinds::NOTHING { String::new() } else { self.typed(id) + " = " };
                let mut line = format!("    {result}{}", self.operation(node).trim_end());
                if let Some(index) = node.snapshot {
                    let frame = self.snapshots[index as usize].innermost();
                    let routine = frame.routine.routine();
                    let code = routine.compiled();
                    line = format!("{line:56} @ {}:{}", code.name, code.positions[frame.op as usize].line);
                }
                writeln!(out, "{line}")?;
            }
        }
        Ok(())
    }
}
