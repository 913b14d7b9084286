//! `PickleBuffer`, which marks bytes that may travel beside a pickle and not in it.

use crate::prelude::*;
use crate::types::memoryview::{ANY_LAYOUT, MemoryView};

pub struct PickleBuffer {
    /// `None` once it is released.
    view: Field<Option<MemoryView>>,
}

payload!(PickleBuffer, PICKLE_BUFFER, trace: view);

py_type! {
    /// A bytes-like object's memory, which a pickler need not copy.
    pub static PICKLE_BUFFER: PickleBuffer = "pickle.PickleBuffer" {
        methods: [METHODS],
    }
}

impl PickleBuffer {
    pub fn view(&self, flags: isize) -> PyResult<MemoryView> {
        let view = self
            .view
            .get()
            .ok_or_else(|| error!(VALUE_ERROR, "operation forbidden on released PickleBuffer object"))?;
        MemoryView::of(view.as_value(), flags)
    }
}

methods! { static METHODS;
    /// Wrap a bytes-like object.
    fn __new__(_class: &Type, buffer: &Value, /) -> Ref<PickleBuffer> {
        Ok(Ref::alloc(PickleBuffer { view: Field::new(Some(MemoryView::of(buffer, ANY_LAYOUT)?)) }))
    }
    /// A view of the memory.
    fn __buffer__(this: &Ref<PickleBuffer>, flags: isize, /) -> MemoryView { this.view(flags) }
    /// A view of it as plain bytes.
    fn raw(this: &Ref<PickleBuffer>) -> Value { this.view(0)?.as_value().call_method(name!("cast"), &["B".into()]) }
    /// Let go of the object.
    fn release(this: &Ref<PickleBuffer>) {
        this.view.take().inspect(MemoryView::release);
        Ok(())
    }
}
