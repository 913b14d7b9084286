//! `pwd` and `grp`: the system's users and groups.
#![allow(unsafe_code, reason = "only the C library can list them")]

use std::os::unix::ffi::OsStrExt;

use nix::unistd::{Group, User};

use super::text;
use crate::prelude::*;
use crate::types::module::NativeModule;
use crate::types::tuple::{struct_sequence, structure};

pub static PWD: NativeModule =
    NativeModule { name: "pwd", doc: "The system's users.", functions: &[USERS], types: &[&USER], attributes: None };
pub static GRP: NativeModule =
    NativeModule { name: "grp", doc: "The system's groups.", functions: &[GROUPS], types: &[&GROUP], attributes: None };

struct_sequence! {
    /// A user's account.
    static USER = "pwd.struct_passwd", MAKER, "pw_name pw_passwd pw_uid pw_gid pw_gecos pw_dir pw_shell", [];
    /// A group of users.
    static GROUP = "grp.struct_group", MAKER, "gr_name gr_passwd gr_gid gr_mem", [];
}

/// The numbers in the system's list of users or of groups.
macro_rules! numbers_listed {
    ($start:ident, $next:ident.$field:ident, $end:ident) => {
        // SAFETY: each entry is null or a struct, which is read before the next call.
        unsafe {
            nix::libc::$start();
            let numbers = Vec::from_iter(std::iter::from_fn(|| nix::libc::$next().as_ref().map(|entry| entry.$field)));
            nix::libc::$end();
            numbers
        }
    };
}

fn user(user: User) -> PyResult {
    let fields = [
        text(user.name.as_bytes())?.into(),
        text(user.passwd.as_bytes())?.into(),
        user.uid.as_raw().into(),
        user.gid.as_raw().into(),
        text(user.gecos.as_bytes())?.into(),
        text(user.dir.as_os_str().as_bytes())?.into(),
        text(user.shell.as_os_str().as_bytes())?.into(),
    ];
    structure::make(&USER, &fields)
}

fn group(group: Group) -> PyResult {
    let members = List::collect(group.mem.iter().map(|name| name.as_str().into()))?;
    let fields = [
        text(group.name.as_bytes())?.into(),
        text(group.passwd.as_bytes())?.into(),
        group.gid.as_raw().into(),
        members.into(),
    ];
    structure::make(&GROUP, &fields)
}

functions! { static USERS;
    /// Every user.
    fn getpwall() -> Vec<Value> {
        let numbers = numbers_listed!(setpwent, getpwent.pw_uid, endpwent);
        numbers.into_iter().filter_map(|uid| User::from_uid(uid.into()).ok()?).map(user).collect()
    }
    /// The user with a number.
    fn getpwuid(uid: isize, /) -> Value {
        let found = u32::try_from(uid).ok().and_then(|uid| User::from_uid(uid.into()).ok()?);
        user(found.ok_or_else(|| error!(KEY_ERROR, "getpwuid(): uid not found: {uid}"))?)
    }
    /// The user with a name.
    fn getpwnam(name: &Str, /) -> Value {
        let found = User::from_name(name.to_str()?).ok().flatten();
        user(found.ok_or_else(|| error!(KEY_ERROR, "getpwnam(): name not found: '{name}'"))?)
    }
}

functions! { static GROUPS;
    /// Every group.
    fn getgrall() -> Vec<Value> {
        let numbers = numbers_listed!(setgrent, getgrent.gr_gid, endgrent);
        numbers.into_iter().filter_map(|gid| Group::from_gid(gid.into()).ok()?).map(group).collect()
    }
    /// The group with a number.
    fn getgrgid(id: isize) -> Value {
        let found = u32::try_from(id).ok().and_then(|id| Group::from_gid(id.into()).ok()?);
        group(found.ok_or_else(|| error!(KEY_ERROR, "getgrgid(): gid not found: {id}"))?)
    }
    /// The group with a name.
    fn getgrnam(name: &Str) -> Value {
        let found = Group::from_name(name.to_str()?).ok().flatten();
        group(found.ok_or_else(|| error!(KEY_ERROR, "getgrnam(): name not found: '{name}'"))?)
    }
}
