//! The VM. These signatures are the door that types use.
use crate::prelude::*;
pub fn out_of_memory() -> ! {
    todo!()
}
pub fn recursion_limit() -> usize {
    1000
}
pub fn report_unraisable(_: &Value, _: &Error) {
    todo!()
}
pub fn warn(_category: &Type, _message: &str) -> PyResult<()> {
    todo!()
}
pub fn builtin(_name: &Str) -> PyResult {
    todo!()
}
pub fn call_function(_: &Ref<crate::types::function::FunctionData>, _: Option<&Value>, _: Args) -> PyResult {
    todo!()
}
pub mod import {
    use crate::prelude::*;
    pub fn module(_name: &str) -> PyResult {
        todo!()
    }
    pub fn is_initialising(_: &crate::types::module::Module) -> bool {
        todo!()
    }
}
pub mod globals {
    use crate::prelude::*;
    pub fn key_added(_: &crate::types::dict::Table, _: &Value) {}
    pub fn values_moved(_: &crate::types::dict::Table) {}
}
pub mod traceback {
    pub use crate::types::object::OBJECT as TRACEBACK;
}
