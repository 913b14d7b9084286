//! `threading.local`: an object that has other attributes in each thread.

use crate::prelude::*;
use crate::protocol::{Arguments, generic_set_attr, no_attribute};
use crate::types::object::OBJECT;
use crate::types::weakref::reference;
use crate::vm::threads;

pub struct LocalData {
    /// Each thread's attributes, by its serial number.
    dicts: Dict,
    /// What it was made with, for `__init__` to be called with in each thread.
    positional: Tuple,
    keywords: Dict,
}

type Local = Ref<LocalData>;

payload!(LocalData, LOCAL, trace: dicts, positional, keywords);

py_type! {
    /// An object that has other attributes in each thread.
    pub static LOCAL: LocalData = "_thread._local" {
        flags: SUBCLASSABLE,
        methods: [METHODS],
        slots: { get_attr: Local::get_attr, set_attr: Local::set_attr },
    }
}

/// Drop the running thread's attributes, and say whether it had any.
pub fn leave_all() -> bool {
    let locals = threads::running().locals.take();
    for local in locals.iter().filter_map(|weak| weak.target()?.downcast::<LocalData>().ok()) {
        let _ = local.dicts.remove(&threads::current().into());
    }
    !locals.is_empty()
}

fn has_own_init(class: &Type) -> bool {
    let init = |class: &Type| class.lookup(name!("__init__")).map(|init| init.bits());
    init(class) != init(&OBJECT)
}

impl Local {
    fn new_dict(&self) -> PyResult<Dict> {
        let thread = threads::running();
        let mut locals = thread.locals.borrow_mut();
        if locals.len() == locals.capacity() {
            locals.retain(|weak| weak.target().is_some());
            let len = locals.len();
            locals.reserve(len);
        }
        locals.push(reference(self.as_value(), None)?);
        let dict = Dict::new();
        self.dicts.insert(thread.serial.into(), dict.to_value()).map(|()| dict)
    }

    fn dict(&self) -> PyResult<Dict> {
        let key = Value::from(threads::current());
        if let Some(dict) = self.dicts.get(&key)?.and_then(|dict| dict.downcast().ok()) {
            return Ok(dict);
        }
        let dict = self.new_dict()?;
        if let Some(init) = self.as_value().special(name!("__init__"))?.filter(|_| has_own_init(self.ty())) {
            let arguments = Arguments::new(self.positional.items(), Some(&self.keywords))?;
            init.call_with(arguments.args()).inspect_err(|_| drop(self.dicts.remove(&key)))?;
        }
        Ok(dict)
    }

    fn get_attr(&self, name: &Str) -> PyResult<Option<Value>> {
        let dict = self.dict()?;
        let inherited = self.ty().lookup(name);
        match (dict.get_name(name), inherited) {
            _ if name == "__dict__" => Ok(Some(dict.into())),
            (Some(own), inherited) if !inherited.as_ref().is_some_and(Value::is_data_descriptor) => Ok(Some(own)),
            (_, inherited) => inherited.map(|found| found.bind(Some(self.as_value()), self.ty())).transpose(),
        }
    }

    fn set_attr(&self, name: &Str, value: Option<Value>) -> PyResult<()> {
        let dict = self.dict()?;
        let is_described =
            self.ty().lookup(name).is_some_and(|it| it.ty().slot(|slots| slots.descriptor_set.is_some()));
        match value {
            _ if name == "__dict__" => {
                raise!(ATTRIBUTE_ERROR, "'{}' object attribute '__dict__' is read-only", self.as_value().type_name())
            }
            _ if is_described => generic_set_attr(self.as_value(), name, value),
            Some(value) => dict.insert(name.into(), value),
            None => dict.remove(name.as_value())?.map(drop).ok_or_else(|| no_attribute(self.as_value(), name)),
        }
    }
}

methods! { static METHODS;
    /// Keep the arguments, for `__init__` to be called with in each thread.
    fn __new__(class: &Type, *args, **keywords) -> Local {
        if !(args.is_empty() && keywords.is_empty() || has_own_init(class)) {
            raise!(TYPE_ERROR, "Initialization arguments are not supported");
        }
        let data = LocalData { dicts: Dict::new(), positional: Tuple::from_slice(args)?, keywords: keywords.to_dict()? };
        let local = Ref::alloc_as(class, data);
        local.new_dict().map(|_| local)
    }
}
