//! Writes all other objects: by their names, or by the recipes that `__reduce_ex__` gives.

use super::opcode::*;
use super::save::{Saver, within};
use super::{cannot_save, follow, from_copyreg, renamed};
use crate::object::TypeData;
use crate::prelude::*;
use crate::protocol::Arguments;
use crate::types::class::TYPE;
use crate::types::dict::DictData;
use crate::types::function::FunctionData;
use crate::types::text::Text;
use crate::types::tuple::TupleData;
use crate::vm::import;

fn misfit(which: &str, wanted: &str, given: &Value) -> Error {
    cannot_save(format!(
        "{which} item of the tuple returned by __reduce__ must be {wanted}, not {}",
        given.ty().dotted_name()
    ))
}

/// The name of the module in which an object is found under its own name.
fn home_of(object: &Value, name: &Str) -> PyResult {
    if let Some(home) = object.try_get_attr(name!("__module__"))?.filter(|home| Str::of(home).is_some())
        && let Some(module) = import::modules().get(&home)?
        && follow(module, name).is_ok_and(|found| found.is(object))
    {
        return Ok(home);
    }
    // The library knows where else to look, and what to say if it is nowhere.
    import::module("pickle")?.call_method(name!("whichmodule"), &[object.clone(), name.into()])
}

impl Saver<'_> {
    pub fn object(&mut self, object: &Value) -> PyResult<()> {
        let overridden = self.reducer_override.as_ref().map(|reduce| reduce.call_on(object)).transpose()?;
        let recipe = if let Some(recipe) = overridden.filter(|recipe| !recipe.is_not_implemented()) {
            recipe
        } else if let Some(only) =
            [Value::NONE, Value::ELLIPSIS, Value::NOT_IMPLEMENTED].into_iter().find(|it| object.is(it.ty().as_value()))
        {
            (TYPE.to_value(), Tuple::from([only])).into()
        } else if object.exact::<TypeData>().is_some() || object.exact::<FunctionData>().is_some() {
            return self.global(object, None);
        } else if let Some(reduce) = self.dispatch_table.try_get_item(object.ty().as_value())? {
            reduce.call_on(object)?
        } else if object.cast::<TypeData>().is_some() {
            return self.global(object, None);
        } else if let Some(reduce) = object.try_get_attr(name!("__reduce_ex__"))? {
            reduce.call(&[u32::from(self.protocol).into()])?
        } else {
            let refusal = || cannot_save(format!("Can't pickle {} object", object.ty().dotted_name()));
            object.try_get_attr(name!("__reduce__"))?.ok_or_else(refusal)?.call(&[])?
        };
        let saved = match (Str::of(&recipe), recipe.cast::<TupleData>()) {
            (Some(name), _) => return self.global(object, Some(name.to_value())),
            (_, Some(parts)) => self.by_recipe(object, parts.items()),
            _ => {
                Err(cannot_save(format!("__reduce__ must return a string or tuple, not {}", recipe.ty().dotted_name())))
            }
        };
        saved.map_err(|error| within(error, object, "object"))
    }

    fn part(&mut self, whole: &Value, name: &str, part: &Value) -> PyResult<()> {
        self.save(part).map_err(|error| within(error, whole, name))
    }

    pub fn by_recipe(&mut self, object: &Value, recipe: &[Value]) -> PyResult<()> {
        let Some([function, arguments, more @ ..]) = Some(recipe).filter(|recipe| recipe.len() <= 6) else {
            return Err(cannot_save("tuple returned by __reduce__ must contain 2 through 6 elements"));
        };
        let [state, items, entries, setter] =
            std::array::from_fn(|index| more.get(index).filter(|part| !part.is_none()));
        let check = |which, wanted, part: Option<&Value>, fits: fn(&Value) -> bool| {
            part.filter(|part| !fits(part)).map_or(Ok(()), |part| Err(misfit(which, wanted, part)))
        };
        check("first", "callable", Some(function), Value::is_callable)?;
        let arguments = arguments.cast().ok_or_else(|| misfit("second", "a tuple", arguments))?;
        check("fourth", "an iterator", items, Value::is_iterator)?;
        check("fifth", "an iterator", entries, Value::is_iterator)?;
        check("sixth", "callable", setter, Value::is_callable)?;
        self.construction(object, function, arguments)?;
        if !self.recall(object, &[POP])? {
            self.remember(object)?;
        }
        items.map(|items| self.items(object, items.iter()?)).transpose()?;
        let as_pair = |entry: PyResult| match entry?.cast::<TupleData>().map(|pair| pair.items()) {
            Some([key, value]) => Ok((key.clone(), value.clone())),
            _ => raise!(TYPE_ERROR, "dict items iterator must return 2-tuples"),
        };
        entries.map(|entries| self.entries(object, entries.iter()?.map(as_pair))).transpose()?;
        let Some(state) = state else { return Ok(()) };
        setter.map(|setter| self.part(object, "state setter", setter).and_then(|()| self.save(object))).transpose()?;
        self.part(object, "state", state)?;
        self.out.push(if setter.is_some() { &[TUPLE2, REDUCE, POP][..] } else { &[BUILD] })
    }

    fn reconstruction(&mut self, object: &Value, function: &Value, arguments: &Tuple) -> PyResult<()> {
        self.part(object, "reconstructor", function)?;
        self.part(object, "reconstructor arguments", arguments.as_value())?;
        self.out.push([REDUCE])
    }

    /// Write the call that makes the object. From protocol 2, two functions stand for its class's `__new__`.
    fn construction(&mut self, object: &Value, function: &Value, arguments: &Tuple) -> PyResult<()> {
        let name = function.try_get_attr(name!("__name__"))?.and_then(|name| name.downcast().ok());
        let Some(name) =
            name.filter(|name: &Str| self.protocol >= 2 && (name == "__newobj__" || name == "__newobj_ex__"))
        else {
            return self.reconstruction(object, function, arguments);
        };
        let refusal = |which, wanted, given: &Value| {
            cannot_save(format!("{which} argument to {name}() must be a {wanted}, not {}", given.ty().dotted_name()))
        };
        let (class, positional, keywords) = match arguments.items() {
            [class, rest @ ..] if &name == "__newobj__" => (class, Tuple::from_slice(rest)?.into(), None),
            [] if &name == "__newobj__" => return Err(cannot_save("__newobj__ expected at least 1 argument, got 0")),
            [class, positional, keywords] => (class, positional.clone(), Some(keywords)),
            other => return Err(cannot_save(format!("__newobj_ex__ expected 3 arguments, got {}", other.len()))),
        };
        class.cast::<TypeData>().ok_or_else(|| refusal("first", "class", class))?;
        let given: &Tuple = positional.cast().ok_or_else(|| refusal("second", "tuple", &positional))?;
        let keywords =
            keywords.map(|it| it.cast::<DictData>().ok_or_else(|| refusal("third", "dict", it))).transpose()?;
        let claimed = object.try_get_attr(name!("__class__"))?.unwrap_or_else(|| object.ty().into());
        if keywords.is_none() && !claimed.is(class) {
            return Err(cannot_save(format!(
                "first argument to {name}() must be {}, not {}",
                claimed.repr()?,
                class.repr()?
            )));
        } else if keywords.is_some() && self.protocol < 4 {
            let all = [&[class.get_attr(name!("__new__"))?, class.clone()], given.items()].concat();
            let partial = import::module("functools")?.get_attr(name!("partial"))?;
            return self.reconstruction(
                object,
                &partial.call_with(Arguments::new(&all, keywords)?.args())?,
                &Tuple::empty(),
            );
        }
        self.part(object, "class", class)?;
        [&positional]
            .into_iter()
            .chain(keywords.map(Dict::as_value))
            .try_for_each(|it| self.part(object, "__new__ arguments", it))?;
        self.out.push([if keywords.is_some() { NEWOBJ_EX } else { NEWOBJ }])
    }

    fn global(&mut self, object: &Value, name: Option<Value>) -> PyResult<()> {
        let name = name.map_or_else(|| object.try_get_attr(name!("__qualname__")), |name| Ok(Some(name)))?;
        let name = name.map_or_else(|| object.get_attr(name!("__name__")), Ok)?;
        let name = crate::types::class::dunder::attribute_name(&name)?;
        let home = home_of(object, name)?;
        if self.protocol >= 2
            && let Some(code) = from_copyreg(name!("_extension_registry"))?.try_get_item(&(&home, name).into())?
        {
            return match code.to_isize()? {
                code @ 1..0x8000_0000 => self.out.push_sized([EXT1, EXT2, EXT4], [1, 2, 4], code as usize),
                code => raise!(RUNTIME_ERROR, "extension code {code} is out of range"),
            };
        } else if self.protocol >= 4 {
            self.save(&home).and_then(|()| self.save(name.as_value())).and_then(|()| self.out.push([STACK_GLOBAL]))?;
        } else {
            self.path(home, name)?;
        }
        self.remember(object)
    }

    /// The older protocols name only what lies at the top of a module. The rest of the way is by `getattr`.
    fn path(&mut self, home: Value, name: &Str) -> PyResult<()> {
        let parts = name.as_bytes().split(|&byte| byte == b'.').map(Str::from_encoded).collect::<PyResult<Vec<_>>>()?;
        let (open, close): (&[u8], &[u8]) =
            if self.protocol < 2 { (&[MARK], &[TUPLE, REDUCE]) } else { (&[], &[TUPLE2, REDUCE]) };
        for _ in &parts[1..] {
            self.save(&import::builtin(name!("getattr"))?).and_then(|()| self.out.push(open))?;
        }
        let (mut home, mut top) = (home, parts[0].to_value());
        if self.pickler.fixes_imports.get() {
            (home, top) = renamed(home, top, [name!("REVERSE_NAME_MAPPING"), name!("REVERSE_IMPORT_MAPPING")])?;
        }
        self.out.push([GLOBAL])?;
        for (kind, text) in [("module", home.str()?), ("global", top.str()?)] {
            if text.to_str().is_err() || self.protocol < 3 && !text.is_ascii() {
                let (text, protocol) = (text.quoted()?, self.protocol);
                return Err(cannot_save(format!(
                    "can't pickle {kind} identifier {text} using pickle protocol {protocol}"
                )));
            }
            self.out.push(text).and_then(|()| self.out.push("\n"))?;
        }
        parts[1..].iter().try_for_each(|part| self.save(part.as_value()).and_then(|()| self.out.push(close)))
    }
}
