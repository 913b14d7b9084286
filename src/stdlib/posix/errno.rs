//! `errno`: the names of the system's error numbers.

use nix::errno::Errno;

use super::define_constants;
use crate::prelude::*;
use crate::types::module::NativeModule;

pub static MODULE: NativeModule = NativeModule {
    name: "errno",
    doc: "The system's error numbers. `errorcode` maps each to its name.",
    functions: &[],
    types: &[],
    attributes: Some(add_names),
};

fn add_names(module: &Dict) -> PyResult<()> {
    let names = Dict::new();
    for error in (1..256).map(Errno::from_raw).filter(|&error| error != Errno::UnknownErrno) {
        let name = format!("{error:?}");
        module.define(&name, error as i32)?;
        names.insert((error as i32).into(), Str::from(name).into())?;
    }
    module.define("errorcode", names)?;
    define_constants!(module: EWOULDBLOCK ENOTSUP)
}
