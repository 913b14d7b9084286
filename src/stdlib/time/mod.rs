//! The module `time`.

pub mod calendar;
mod clocks;
pub mod system;

use crate::types::module::NativeModule;

pub static MODULE: NativeModule = NativeModule {
    name: "time",
    doc: "Clocks, sleeping, and calendar times.",
    functions: &[clocks::FUNCTIONS, calendar::FUNCTIONS],
    types: &[&calendar::STRUCT_TIME],
    attributes: Some(|module| {
        clocks::add_constants(module)?;
        module.define("_STRUCT_TM_ITEMS", 11)?;
        calendar::describe_zone(module)
    }),
};
