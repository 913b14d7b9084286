//! `Pickler`: the options and the memo, which last from one `dump` to the next.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::opcode::{PROTO, STOP};
use super::output::Output;
use super::save::Saver;
use super::{HIGHEST_PROTOCOL, alone, cannot_save, from_copyreg};
use crate::prelude::*;
use crate::types::dict::DictData;
use crate::types::native_function::NativeFunctionData;
use crate::types::tuple::TupleData;

#[derive(Default)]
pub struct PicklerData {
    write: Field<Option<Value>>,
    is_busy: Cell<bool>,
    pub protocol: Cell<u8>,
    pub fixes_imports: Cell<bool>,
    pub buffer_callback: Field<Option<Value>>,
    /// The number of each object that has been written, by its address.
    pub numbers: RefCell<FxHashMap<u64, usize>>,
    /// Those objects, so that no other comes to lie there.
    kept: RefCell<Vec<Value>>,
}

pub type Pickler = Ref<PicklerData>;

struct Memo {
    pickler: Pickler,
}

payload!(PicklerData, PICKLER, trace: write, buffer_callback, kept);
payload!(Memo, MEMO, trace: pickler);

py_type! {
    /// Writes pickles to a binary file. A subclass may have `persistent_id`, `reducer_override` and `dispatch_table`.
    pub static PICKLER: PicklerData = "_pickle.Pickler" {
        flags: SUBCLASSABLE | HAS_DICT,
        methods: [METHODS],
        attributes: |class| class.define("fast", 0),
    }

    /// The objects that a pickler has written.
    static MEMO: Memo = "_pickle.PicklerMemoProxy" { methods: [MEMO_METHODS], }
}

impl Pickler {
    pub fn plain(
        file: Option<&Value>,
        protocol: Option<isize>,
        fixes_imports: bool,
        callback: Option<Value>,
    ) -> PyResult<Pickler> {
        let pickler = Ref::alloc(PicklerData::default());
        pickler.set_up(file, protocol, fixes_imports, callback).map(|()| pickler)
    }

    fn set_up(
        &self,
        file: Option<&Value>,
        protocol: Option<isize>,
        fixes_imports: bool,
        callback: Option<Value>,
    ) -> PyResult<()> {
        let protocol = protocol.filter(|&protocol| protocol >= 0).unwrap_or(HIGHEST_PROTOCOL.into());
        if protocol > HIGHEST_PROTOCOL.into() {
            raise!(VALUE_ERROR, "pickle protocol must be <= {HIGHEST_PROTOCOL}");
        } else if protocol < 5 && callback.is_some() {
            raise!(VALUE_ERROR, "buffer_callback needs protocol >= 5");
        }
        let write = |file: &Value| {
            file.try_get_attr(name!("write"))?.ok_or_else(|| error!(TYPE_ERROR, "file must have a 'write' attribute"))
        };
        self.write.set(file.map(write).transpose()?);
        self.protocol.set(protocol as u8);
        self.fixes_imports.set(fixes_imports && protocol < 3);
        self.buffer_callback.set(callback);
        self.clear_memo()
    }

    fn clear_memo(&self) -> PyResult<()> {
        self.numbers.take();
        self.kept.take();
        Ok(())
    }

    #[inline]
    pub fn remember(&self, object: &Value, number: usize) -> PyResult<()> {
        let (mut numbers, mut kept) = (self.numbers.borrow_mut(), self.kept.borrow_mut());
        numbers.try_reserve(1).and_then(|()| kept.try_reserve(1))?;
        numbers.insert(object.bits(), number);
        kept.push(object.clone());
        Ok(())
    }

    /// The number and the object, by the object's identity.
    fn memo(&self) -> PyResult<Dict> {
        let (memo, numbers) = (Dict::new(), self.numbers.borrow());
        for object in &*self.kept.borrow() {
            memo.insert(object.bits().into(), (numbers.get(&object.bits()).copied(), object).into())?;
        }
        Ok(memo)
    }

    /// What has not gone to the file.
    pub fn dump(&self, object: &Value) -> PyResult {
        let protocol = self.protocol.get();
        let hook = |name| self.as_value().try_get_attr(name);
        let is_ours =
            |method: &Value| method.cast::<NativeFunctionData>().is_some_and(|it| it.this.is(self.as_value()));
        let mut saver = Saver {
            out: Output::new(self.write.get(), &[PROTO, protocol][..if protocol < 2 { 0 } else { 2 }], protocol >= 4)?,
            pickler: self,
            protocol,
            is_forgetful: self.as_value().get_attr(name!("fast"))?.is_true()?,
            persistent_id: hook(name!("persistent_id"))?.filter(|method| !is_ours(method)),
            reducer_override: hook(name!("reducer_override"))?,
            dispatch_table: hook(name!("dispatch_table"))?.map_or_else(|| from_copyreg(name!("dispatch_table")), Ok)?,
        };
        saver.save(object)?;
        saver.out.push([STOP])?;
        saver.out.finish().map(Value::from)
    }
}

methods! { static METHODS;
    /// A pickler that is not set up yet.
    fn __new__(class: &Type, .._args) -> Pickler { Ok(Ref::alloc_as(class, PicklerData::default())) }
    /// Take the file and the options.
    fn __init__(this: &Pickler, file: &Value, protocol: Option<isize> = None, fix_imports: bool = true, buffer_callback: Option<Value> = None) {
        alone(&this.is_busy, "Pickler", || this.set_up(Some(file), protocol, fix_imports, buffer_callback))
    }
    /// Write the pickle of an object.
    fn dump(this: &Pickler, obj: &Value, /) {
        if this.write.get().is_none() {
            return Err(cannot_save(format!("Pickler.__init__() was not called by {}.__init__()", this.ty().full_name())));
        }
        alone(&this.is_busy, "Pickler", || this.dump(obj)).map(drop)
    }
    /// What to write in place of an object that is kept elsewhere; here, `None` for all.
    fn persistent_id(_this: &Pickler, _obj: &Value, /) { Ok(()) }
    /// Forget which objects have been written.
    fn clear_memo(this: &Pickler) { this.clear_memo() }
    @getter fn bin(this: &Pickler) -> u32 { Ok((this.protocol.get() > 0).into()) }
    @getter fn memo(this: &Pickler) -> Ref<Memo> { Ok(Ref::alloc(Memo { pickler: this.clone() })) }
    @setter fn memo(this: &Pickler, memo: &Value) {
        let memo = match (memo.cast::<Memo>(), memo.cast::<DictData>()) {
            (Some(other), _) => other.pickler.memo()?,
            (_, Some(dict)) => dict.copy()?,
            _ => raise!(TYPE_ERROR, "'memo' attribute must be a PicklerMemoProxy object or dict, not {}", memo.type_name()),
        };
        this.clear_memo()?;
        memo.iter().try_for_each(|(_, entry)| match entry.cast::<TupleData>().map(|entry| entry.items()) {
            Some([number, object]) => this.remember(object, number.to_isize()?.unsigned_abs()),
            _ => raise!(TYPE_ERROR, "'memo' values must be 2-item tuples"),
        })
    }
}

methods! { static MEMO_METHODS;
    /// Forget them.
    fn clear(this: &Ref<Memo>) { this.pickler.clear_memo() }
    /// A dict of the number and the object, by the object's identity.
    fn copy(this: &Ref<Memo>) -> Dict { this.pickler.memo() }
}
