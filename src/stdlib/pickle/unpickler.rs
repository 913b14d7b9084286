//! `Unpickler`: the options and the memo, which last from one `load` to the next.

use std::cell::{Cell, RefCell};

use super::input::Input;
use super::load::Loader;
use super::{alone, cannot_load, follow, renamed};
use crate::prelude::*;
use crate::types::dict::DictData;
use crate::vm::import;

#[derive(Clone, Default)]
pub struct Options {
    /// The file's `read` and `readline`.
    file: Option<(Value, Value)>,
    fixes_imports: bool,
    /// How to decode the strings of Python 2.
    pub encoding: Option<Str>,
    pub errors: Option<Str>,
    /// An iterator over the buffers that came beside the pickle.
    pub buffers: Option<Value>,
}

pub struct UnpicklerData {
    pub options: RefCell<Options>,
    is_busy: Cell<bool>,
    pub protocol: Cell<u8>,
    /// The memo: the objects numbered from 0 with no gap, and any others.
    dense: List,
    sparse: Dict,
}

pub type Unpickler = Ref<UnpicklerData>;

struct Memo {
    unpickler: Unpickler,
}

trace_fields!(Options: file, encoding, errors, buffers);
payload!(UnpicklerData, UNPICKLER, trace: options, dense, sparse);
payload!(Memo, MEMO, trace: unpickler);

py_type! {
    /// Reads pickles from a binary file. A subclass may have `find_class` and `persistent_load`.
    pub static UNPICKLER: UnpicklerData = "_pickle.Unpickler" {
        flags: SUBCLASSABLE | HAS_DICT,
        methods: [METHODS],
    }

    /// The objects that an unpickler has numbered.
    static MEMO: Memo = "_pickle.UnpicklerMemoProxy" { methods: [MEMO_METHODS], }
}

impl Options {
    pub fn new(
        file: Option<&Value>,
        fixes_imports: bool,
        encoding: Option<&Str>,
        errors: Option<&Str>,
        buffers: Option<&Value>,
    ) -> PyResult<Options> {
        let methods = |file: &Value| {
            let both = file.try_get_attr(name!("read"))?.zip(file.try_get_attr(name!("readline"))?);
            both.ok_or_else(|| error!(TYPE_ERROR, "file must have 'read' and 'readline' attributes"))
        };
        let (file, buffers) = (file.map(methods).transpose()?, buffers.map(Value::get_iter).transpose()?);
        Ok(Options { file, fixes_imports, encoding: encoding.cloned(), errors: errors.cloned(), buffers })
    }
}

impl Unpickler {
    fn of_class(class: &Type, options: Options) -> Unpickler {
        Ref::alloc_as(
            class,
            UnpicklerData {
                options: options.into(),
                is_busy: Cell::new(false),
                protocol: Cell::new(0),
                dense: List::new(),
                sparse: Dict::new(),
            },
        )
    }

    pub fn plain(options: Options) -> Unpickler {
        Unpickler::of_class(&UNPICKLER, options)
    }

    /// Read from `data`, or else from the file.
    pub fn load(&self, data: Option<&Value>) -> PyResult {
        let file = self.options.borrow().file.clone();
        self.protocol.set(0);
        Loader::new(self, Input::new(file, data)?).run()
    }

    #[inline]
    pub fn memo_len(&self) -> usize {
        self.dense.len() + self.sparse.len()
    }

    #[inline]
    pub fn recall(&self, number: usize) -> PyResult {
        let found = self.dense.get(number).map_or_else(|| self.sparse.get(&number.into()), |found| Ok(Some(found)))?;
        found.ok_or_else(|| cannot_load(format!("Memo value not found at index {number}")))
    }

    #[inline]
    pub fn remember(&self, number: usize, object: Value) -> PyResult<()> {
        match self.dense.len() {
            len if number < len => self.dense.as_value().set_item(&number.into(), object),
            len if number == len && self.sparse.is_empty() => self.dense.push(object),
            _ => self.sparse.insert(number.into(), object),
        }
    }

    fn memo(&self) -> PyResult<Dict> {
        let memo = self.sparse.copy()?;
        self.dense.iter().enumerate().try_for_each(|(number, object)| memo.insert(number.into(), object)).map(|()| memo)
    }

    fn clear_memo(&self) -> PyResult<()> {
        self.dense.borrow_mut().clear();
        self.sparse.table.borrow_mut().clear();
        Ok(())
    }

    fn find_class(&self, mut module: Value, mut name: Value) -> PyResult {
        if self.protocol.get() < 3 && self.options.borrow().fixes_imports {
            (module, name) = renamed(module, name, [name!("NAME_MAPPING"), name!("IMPORT_MAPPING")])?;
        }
        let name = crate::types::class::dunder::attribute_name(&name)?;
        import::builtin(name!("__import__"))?.call_on(&module)?;
        let home = import::modules().as_value().get_item(&module)?;
        if self.protocol.get() < 4 || !name.as_bytes().contains(&b'.') {
            return home.get_attr(name);
        }
        follow(home, name).or_else(|cause| {
            let error = error!(ATTRIBUTE_ERROR, "Can't resolve path {} on module {}", name.quoted()?, module.repr()?);
            error.0.follow(cause.0.clone());
            cause.unless(&exc::ATTRIBUTE_ERROR).and(Err(error))
        })
    }
}

methods! { static METHODS;
    /// An unpickler that is not set up yet.
    fn __new__(class: &Type, .._args) -> Unpickler { Ok(Unpickler::of_class(class, Options::default())) }
    /// Take the file and the options.
    fn __init__(this: &Unpickler, file: &Value, *, fix_imports: bool = true, encoding?: &Str, errors?: &Str, buffers: Option<&Value> = None) {
        let options = Options::new(Some(file), fix_imports, encoding, errors, buffers)?;
        alone(&this.is_busy, "Unpickler", || {
            this.options.replace(options);
            this.clear_memo()
        })
    }
    /// Read the next object.
    fn load(this: &Unpickler) -> Value {
        if this.options.borrow().file.is_none() {
            return Err(cannot_load(format!("Unpickler.__init__() was not called by {}.__init__()", this.ty().full_name())));
        }
        alone(&this.is_busy, "Unpickler", || this.load(None))
    }
    /// The class or function with this name in this module, which is imported.
    fn find_class(this: &Unpickler, module_name: Value, global_name: Value, /) -> Value { this.find_class(module_name, global_name) }
    /// The object that a persistent id stands for; here, an error.
    fn persistent_load(_this: &Unpickler, _pid: &Value, /) {
        Err(cannot_load("A load persistent id instruction was encountered, but no persistent_load function was specified."))
    }
    @getter fn memo(this: &Unpickler) -> Ref<Memo> { Ok(Ref::alloc(Memo { unpickler: this.clone() })) }
    @setter fn memo(this: &Unpickler, memo: &Value) {
        let memo = match (memo.cast::<Memo>(), memo.cast::<DictData>()) {
            (Some(other), _) => other.unpickler.memo()?,
            (_, Some(dict)) => dict.copy()?,
            _ => raise!(TYPE_ERROR, "'memo' attribute must be an UnpicklerMemoProxy object or dict, not {}", memo.type_name()),
        };
        this.clear_memo()?;
        memo.iter().try_for_each(|(number, object)| match usize::try_from(number.to_isize()?) {
            Ok(number) => this.remember(number, object),
            Err(_) => raise!(VALUE_ERROR, "memo key must be positive integers."),
        })
    }
}

methods! { static MEMO_METHODS;
    /// Forget them.
    fn clear(this: &Ref<Memo>) { this.unpickler.clear_memo() }
    /// A dict of them by their numbers.
    fn copy(this: &Ref<Memo>) -> Dict { this.unpickler.memo() }
}
