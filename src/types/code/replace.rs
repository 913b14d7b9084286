//! `code.replace`. The VM trusts its instructions, so only what they do not depend on can change.

use std::rc::Rc;

use super::CodeObject;
use crate::compile::{Body, Code, CodeKind, Name, Source, code_flag};
use crate::prelude::*;

fn text(value: &Value) -> PyResult<Name> {
    let Some(text): Option<&Str> = value.cast() else { raise!(TYPE_ERROR, "expected str, not {}", value.type_name()) };
    Ok(text.to_str()?.into())
}

fn number(value: &Value, attribute: &Str) -> PyResult<u32> {
    let number = i32::try_from(value.to_isize()?).ok().and_then(|number| number.try_into().ok());
    number.ok_or_else(|| error!(VALUE_ERROR, "{attribute} must be a positive integer"))
}

/// Say whether there were as many new names as old.
fn rename<'a>(old: impl Iterator<Item = &'a mut Name>, new: &Value) -> PyResult<bool> {
    let (old, new) = (Vec::from_iter(old), new.to_buffer()?);
    let are_as_many = old.len() == new.len();
    old.into_iter().zip(&new).try_for_each(|(old, new)| text(new).map(|new| *old = new)).map(|()| are_as_many)
}

/// Say whether that change is possible.
fn change(code: &mut Code, body: &mut Body, attribute: &Str, value: &Value) -> PyResult<bool> {
    match attribute.as_bytes() {
        b"co_name" => code.name = text(value)?,
        b"co_qualname" => code.qualname = text(value)?,
        b"co_filename" => {
            code.source =
                Rc::new(Source { file_name: text(value)?.to_string(), text: code.source.text.as_str().into() })
        }
        b"co_firstlineno" => {
            let shift = number(value, attribute)?.wrapping_sub(code.first_line) as i32;
            let operands = body.operand_positions.iter_mut().map(|operand| &mut operand.position);
            let lines = body.positions.iter_mut().chain(operands).map(|position| &mut position.line);
            let lines = lines.chain(body.silent_lines.iter_mut().map(|silent| &mut silent.line));
            lines.chain([&mut code.first_line]).for_each(|line| *line = line.saturating_add_signed(shift));
        }
        b"co_flags" => {
            let kinds = code_flag::GENERATOR | code_flag::COROUTINE | code_flag::ASYNC_GENERATOR;
            let mut fixed = code_flag::FUNCTION | code_flag::STAR | code_flag::DOUBLE_STAR | kinds;
            fixed |= if code.kind == CodeKind::Generator { 0 } else { code_flag::ITERABLE_COROUTINE };
            let flags = number(value, attribute)?;
            return Ok((std::mem::replace(&mut code.flags, flags) ^ flags) & fixed == 0);
        }
        b"co_names" => return rename(body.names.iter_mut(), value),
        b"co_freevars" => return rename(code.free.iter_mut().map(|(name, _)| name), value),
        b"co_varnames" => {
            let parameters = code.parameters.count();
            let variables =
                body.locals.iter_mut().enumerate().filter(|(index, local)| *index < parameters || !local.is_cell);
            return rename(variables.map(|(_, local)| &mut local.name), value);
        }
        _ => return Ok(false),
    }
    Ok(true)
}

fn replace(this: &CodeObject, args: Args) -> PyResult<CodeObject> {
    if !args.positional().is_empty() {
        raise!(TYPE_ERROR, "replace() takes no positional arguments");
    }
    let (mut code, mut body) = (Code::clone(&this.code), Body::clone(&this.code));
    for (attribute, value) in args.keywords() {
        let Some(old) = this.as_value().try_get_attr(attribute)? else {
            raise!(TYPE_ERROR, "replace() got an unexpected keyword argument '{attribute}'")
        };
        if !old.equals(value)? && !change(&mut code, &mut body, attribute, value)? {
            raise!(VALUE_ERROR, "puffadder cannot give code that {attribute}");
        }
    }
    Ok(CodeObject::new(Rc::new(Code { body: body.into(), ..code })))
}

methods! { pub static METHODS;
    /// A copy with other names, another file, another first line or other flags.
    fn replace(this: &CodeObject, ..args) -> CodeObject { replace(this, args) }
    /// The same as `replace`.
    fn __replace__(this: &CodeObject, ..args) -> CodeObject { replace(this, args) }
}
