//! Functions.
use crate::prelude::*;
pub struct FunctionData;
payload!(FunctionData, FUNCTION);
py_type! { pub static FUNCTION: FunctionData = "function" {} }
pub struct BoundMethod;
impl BoundMethod {
    pub fn wrapper(_: &Value, _: &Value) -> Value {
        todo!()
    }
}
pub fn evaluate_annotations(_: Option<Value>) -> PyResult<Dict> {
    todo!()
}
