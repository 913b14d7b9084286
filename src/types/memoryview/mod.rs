//! `memoryview`: a window on another object's bytes, which shows them as items of one machine type.

mod item;
mod methods;
mod window;

use std::cell::{self, Cell, RefCell, RefMut};

use self::item::Item;
use self::window::Window;
use super::buffer::{self, Exporter, Pin};
use super::bytes::Bytes;
use super::iterator::IndexIteratorData;
use super::native_function::native_owner;
use super::text::{Builder, View};
use crate::object::{FINALIZERS_MAY_EXIST, run_finalizers};
use crate::prelude::*;

/// The flag of a request for bytes that may be changed.
pub const WRITABLE: isize = 1;
/// The flags of a request that takes whatever there is.
pub const ANY_LAYOUT: isize = 0x11C;
const STRIDED: isize = 0x10;

pub struct MemoryViewData {
    /// A built-in exporter, and never another view.
    owner: Value,
    window: Window,
    is_readonly: bool,
    /// `None` once the view is released.
    hold: RefCell<Option<Hold>>,
    /// Zero until it is asked for.
    hash: Cell<i64>,
    /// One of its methods is waiting for Python code, and has more to read.
    is_busy: Cell<bool>,
}

#[derive(Clone)]
struct Hold {
    _pin: Option<Pin>,
    loan: Option<Ref<Loan>>,
}

/// What a class's `__buffer__` gave. It goes back when the last view of it is gone.
struct Loan {
    lender: Value,
    view: MemoryView,
    is_returned: Cell<bool>,
}

pub type MemoryView = Ref<MemoryViewData>;

payload!(MemoryViewData, MEMORY_VIEW, trace: owner, hold);
payload!(Loan, LOAN, trace: lender, view);
trace_fields!(Hold: loan);

py_type! {
    /// A view of an object's memory, which copies nothing.
    pub static MEMORY_VIEW: MemoryViewData = "memoryview" {
        flags: SEQUENCE | GENERIC,
        methods: [methods::METHODS, buffer::METHODS, buffer::RELEASE],
        slots: {
            hash: methods::hash,
            compare: methods::compare,
            len: methods::len,
            get_item: methods::get_item,
            set_item: methods::set_item,
            del_item: methods::del_item,
            iter: methods::iter,
            repr: |view: &MemoryView| {
                let state = if view.is_released() { "released " } else { "" };
                Ok(format!("<{state}memory at {:#x}>", view.as_value().bits()).into())
            },
            buffer: &Exporter { bytes: contiguous, bytes_mut: contiguous_mut, ..Exporter::FIXED },
        },
    }

    /// An iterator over a memoryview.
    static MEMORY_ITERATOR: IndexIteratorData = "memory_iterator" {
        slots: { iter: Value::itself, next: methods::next },
    }

    /// A buffer that a class has lent.
    static LOAN: Loan = "_buffer_wrapper" { slots: { finalize: Loan::give_back }, }
}

impl Loan {
    fn give_back(loan: &Ref<Loan>) -> PyResult<()> {
        if loan.is_returned.replace(true) {
            return Ok(());
        }
        loan.lender.call_special(name!("__release_buffer__"), &[loan.view.to_value()]).map(drop)
    }
}

fn overrides(object: &Value, name: &Str) -> bool {
    object.ty().is_heap() && object.ty().lookup(name).is_some_and(|method| native_owner(&method, name).is_none())
}

fn contiguous(view: &Value) -> Option<View<'_>> {
    let view: &MemoryView = view.cast()?;
    let span = view.window.span()?;
    match view.all_bytes().ok()? {
        View::Fixed(bytes) => bytes.get(span).map(View::Fixed),
        View::Mutable(bytes) => cell::Ref::filter_map(bytes, |bytes| bytes.get(span)).ok().map(View::Mutable),
        View::Copied(_) => None,
    }
}

fn contiguous_mut(view: &Value) -> Option<RefMut<'_, [u8]>> {
    let view: &MemoryView = view.cast()?;
    let span = view.window.span()?;
    RefMut::filter_map(view.all_bytes_mut().ok()?, |bytes| bytes.get_mut(span)).ok()
}

/// Why a view is no bytes-like object, if the value is one.
#[cold]
pub fn refusal(value: &Value) -> Option<Error> {
    let view: &MemoryView = value.cast()?;
    Some(view.check().err().unwrap_or_else(not_contiguous))
}

fn not_contiguous() -> Error {
    error!(BUFFER_ERROR, "memoryview: underlying buffer is not C-contiguous")
}

fn released() -> Error {
    error!(VALUE_ERROR, "operation forbidden on released memoryview object")
}

impl MemoryView {
    /// A view of any bytes-like object. The flags are those of `inspect.BufferFlags`.
    pub fn of(object: &Value, flags: isize) -> PyResult<MemoryView> {
        let is_builtin = Exporter::of(object).is_some() && !overrides(object, name!("__buffer__"));
        if is_builtin || !buffer::is_bytes_like(object) {
            return MemoryView::of_builtin(object, flags);
        }
        let given = object.call_special(name!("__buffer__"), &[flags.into()])?.unwrap_or_default();
        let Ok::<MemoryView, _>(given) = given.downcast() else {
            raise!(TYPE_ERROR, "__buffer__ returned non-memoryview object")
        };
        let view = MemoryView::of_builtin(given.as_value(), flags)?;
        if !overrides(object, name!("__release_buffer__")) {
            return Ok(view);
        }
        FINALIZERS_MAY_EXIST.set(true);
        let loan = Ref::alloc(Loan { lender: object.clone(), view: given, is_returned: Cell::new(false) });
        view.hold.borrow_mut().iter_mut().for_each(|hold| hold.loan = Some(loan.clone()));
        Ok(view)
    }

    pub fn of_builtin(object: &Value, flags: isize) -> PyResult<MemoryView> {
        let view = match (object.cast::<MemoryViewData>(), Exporter::of(object)) {
            (Some(view), _) => view.with_window(view.window.clone(), view.is_readonly)?,
            (None, Some(exporter)) => {
                let Some(size) = (exporter.bytes)(object).map(|bytes| bytes.len()) else {
                    raise!(VALUE_ERROR, "{} is closed", object.type_name())
                };
                let item = Item::named((exporter.format)(object)).ok_or_else(not_contiguous)?;
                Ref::alloc(MemoryViewData {
                    owner: object.clone(),
                    window: Window::flat(item, 0, size),
                    is_readonly: !(exporter.is_writable)(object),
                    hold: Some(Hold { _pin: (exporter.pin)(object), loan: None }).into(),
                    hash: Cell::new(0),
                    is_busy: Cell::new(false),
                })
            }
            _ => raise!(TYPE_ERROR, "memoryview: a bytes-like object is required, not '{}'", object.type_name()),
        };
        if flags & WRITABLE != 0 && view.is_readonly {
            raise!(BUFFER_ERROR, "Object is not writable.");
        }
        if flags & STRIDED == 0 && view.window.span().is_none() { Err(not_contiguous()) } else { Ok(view) }
    }

    fn with_window(&self, window: Window, is_readonly: bool) -> PyResult<MemoryView> {
        let hold = Some(self.hold.borrow().clone().ok_or_else(released)?).into();
        Ok(Ref::alloc(MemoryViewData {
            owner: self.owner.clone(),
            window,
            is_readonly,
            hold,
            hash: Cell::new(0),
            is_busy: Cell::new(false),
        }))
    }

    #[inline]
    fn is_released(&self) -> bool {
        self.hold.borrow().is_none()
    }

    #[inline]
    fn check(&self) -> PyResult<&Window> {
        if self.is_released() { Err(released()) } else { Ok(&self.window) }
    }

    /// This runs a lender's `__release_buffer__`, if it was the last view of what that lent.
    pub fn release(&self) {
        if self.hold.take().is_some_and(|hold| hold.loan.is_some()) {
            run_finalizers();
        }
    }

    fn release_if_idle(&self) -> PyResult<()> {
        if self.is_busy.get() {
            raise!(BUFFER_ERROR, "memoryview has 1 exported buffer");
        }
        self.release();
        Ok(())
    }

    fn busy_with<T>(&self, work: impl FnOnce() -> T) -> T {
        let was_busy = self.is_busy.replace(true);
        let result = work();
        self.is_busy.set(was_busy);
        result
    }

    pub(super) fn give_back_to(&self, object: &Value) -> PyResult<()> {
        if self.is_released() {
            raise!(VALUE_ERROR, "memoryview's buffer has already been released");
        }
        if !self.owner.is(object.cast::<MemoryViewData>().map_or(object, |view| &view.owner)) {
            raise!(VALUE_ERROR, "memoryview's buffer does not point to this object");
        }
        self.release();
        Ok(())
    }

    /// The owner's bytes, of which the window picks some.
    #[inline]
    fn all_bytes(&self) -> PyResult<View<'_>> {
        self.check().and_then(|_| buffer::try_bytes_like(&self.owner).ok_or_else(released))
    }

    fn check_writable(&self) -> PyResult<()> {
        self.check()?;
        if self.is_readonly { raise!(TYPE_ERROR, "cannot modify read-only memory") } else { Ok(()) }
    }

    #[inline]
    fn all_bytes_mut(&self) -> PyResult<RefMut<'_, [u8]>> {
        self.check_writable().and_then(|()| buffer::try_bytes_mut(&self.owner).ok_or_else(released))
    }

    #[inline]
    fn item_at(&self, offset: usize) -> PyResult {
        let item = self.window.item;
        item.read(self.all_bytes()?.get(offset..offset + item.size()).ok_or_else(released)?)
    }

    fn gather(&self, pieces: impl Iterator<Item = std::ops::Range<usize>>) -> PyResult<Bytes> {
        let bytes = self.all_bytes()?;
        let mut gathered = Builder::new();
        gathered.reserve(self.window.size())?;
        for piece in pieces {
            gathered.push(bytes.get(piece).ok_or_else(released)?)?;
        }
        gathered.finish()
    }

    pub fn to_bytes(&self) -> PyResult<Bytes> {
        contiguous(self.as_value()).map_or_else(|| self.gather(self.window.pieces()), |bytes| Bytes::new(&bytes))
    }
}
