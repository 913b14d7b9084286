//! What the module `dis` is made of.

use std::rc::Rc;

use crate::compile::{Disassembly, Mode, Op, Source, Src, Way};
use crate::object::TypeData;
use crate::prelude::*;
use crate::types::code::{CodeObject, OPCODE_NAMES};
use crate::types::module::{ModuleData, NativeModule};
use crate::types::str::StrData;
use crate::vm::source;

pub static MODULE: NativeModule = NativeModule {
    name: "_dis",
    doc: "Shows puffadder's bytecode, which is not CPython's.",
    functions: &[FUNCTIONS],
    types: &[],
    attributes: Some(|module| module.define("opcode_names", OPCODE_NAMES)),
};

/// The code of a function, a method, a generator or a frame, or of source text.
pub fn code_of(object: &Value) -> PyResult<Option<CodeObject>> {
    if let Some(text) = object.cast::<StrData>() {
        let text = Rc::new(Source { file_name: "<dis>".to_owned(), text: text.to_str()?.into() });
        return source::compile(&text, Mode::Eval).or_else(|_| source::compile(&text, Mode::Module)).map(Some);
    }
    let mut holder = object.clone();
    for name in
        [name!("__func__"), name!("__code__"), name!("gi_code"), name!("cr_code"), name!("ag_code"), name!("f_code")]
    {
        holder = holder.try_get_attr(name)?.unwrap_or(holder);
    }
    Ok(holder.downcast().ok())
}

fn listing(object: &Value) -> PyResult<String> {
    if object.cast::<TypeData>().is_none() && object.cast::<ModuleData>().is_none() {
        let unknown = || error!(TYPE_ERROR, "don't know how to disassemble {} objects", object.type_name());
        return Ok(Disassembly(&code_of(object)?.ok_or_else(unknown)?.code).to_string());
    }
    let (attributes, mut listings) = (Dict::new(), Vec::new());
    attributes.merge(&object.get_attr(name!("__dict__"))?)?;
    for (name, attribute) in attributes.iter().filter(|(_, attribute)| attribute.cast::<StrData>().is_none()) {
        if let Some(code) = code_of(&attribute)? {
            listings.push(format!("Disassembly of {}:\n{}", name.str()?, Disassembly(&code.code)));
        }
    }
    Ok(listings.join("\n"))
}

functions! { static FUNCTIONS;
    /// Print the bytecode of a function, a code object or source text, or of the functions in a class or a module.
    fn dis(x: &Value, *, file: Option<Value> = None) {
        let file = file.map_or_else(|| crate::vm::sys_attribute(name!("stdout")), Ok)?;
        file.call_method(name!("write"), &[listing(x)?.into()]).map(drop)
    }
    /// The name, the argument, the offset and the line of each instruction. Its reads of globals and attributes come
    /// before it, under CPython's names. `pdb` finds a function's first line after a `RESUME`.
    fn instructions(x: &Value, /) -> Vec<Value> {
        let Some(object) = code_of(x)? else { raise!(TYPE_ERROR, "don't know how to disassemble {} objects", x.type_name()) };
        let code = &object.code;
        let mut rows = vec![Value::from((("RESUME", (), 0), code.first_line))];
        rows.extend(code.lines_passed(0, Way::Entering).map(|line| Value::from((("NOP", (), 0), line))));
        for ((offset, &(mut op)), position) in (0..).step_by(2).zip(&code.ops).zip(code.positions.iter()) {
            let mut add = |name: &str, argument: Option<&str>| rows.push(Value::from(((name, argument, offset), position.line)));
            op.for_each_operand(|_, operand| match operand.source() {
                Some(Src::Global(name)) => add("LOAD_GLOBAL", Some(&code.names[name.0 as usize])),
                Some(Src::Name(name)) => add("LOAD_NAME", Some(&code.names[name.0 as usize])),
                _ => {}
            });
            if let Op::GetAttr { name, .. } | Op::LoadMethod { name, .. } = op {
                add("LOAD_ATTR", Some(&code.names[name.0 as usize]));
            }
            add(op.name(), None);
        }
        Ok(rows)
    }
}
