//! `cell`: a variable that a closure shares.

use crate::prelude::*;

/// `MISSING` while the variable has no value.
pub struct CellData {
    pub value: Field<Value>,
}

pub type CellObject = Ref<CellData>;

payload!(CellData, CELL, trace: value);

py_type! {
    /// A variable that inner functions share.
    pub static CELL: CellData = "cell" {
        flags: UNHASHABLE,
        methods: [METHODS],
        slots: { repr: CellObject::repr, compare: CellObject::compare },
    }
}

impl CellObject {
    #[inline]
    pub fn new(value: Value) -> CellObject {
        Ref::alloc(CellData { value: Field::new(value) })
    }

    fn repr(&self) -> PyResult<Str> {
        let content =
            self.value.get().present().map(|value| format!("{} object at {:#x}", value.type_name(), value.bits()));
        Ok(format!("<cell at {:#x}: {}>", self.as_value().bits(), content.as_deref().unwrap_or("empty")).into())
    }

    fn compare(&self, other: &Value, op: Comparison) -> PyResult {
        let Some(other) = other.cast::<CellData>() else { return Ok(Value::NOT_IMPLEMENTED) };
        match (self.value.get().present(), other.value.get().present()) {
            (Some(left), Some(right)) => left.compare(&right, op),
            (left, right) => Ok(op.holds(&left.is_some(), &right.is_some()).into()),
        }
    }
}

methods! { static METHODS;
    /// Make a cell, empty unless it is given its contents.
    fn __new__(_class: &Type, contents: Value = Value::MISSING, /) -> CellObject { Ok(CellObject::new(contents)) }
    @getter fn cell_contents(cell: &CellObject) -> Value {
        cell.value.get().present().ok_or_else(|| error!(VALUE_ERROR, "Cell is empty"))
    }
    @setter fn cell_contents(cell: &CellObject, contents: Value = Value::MISSING) {
        cell.value.set(contents);
        Ok(())
    }
}
