//! CPython's options, as `sys.flags` and its kin show them.

use std::cell::OnceCell;

use crate::prelude::*;

/// What CPython's options and variables ask for. `sys.flags`, `sys.warnoptions` and `sys._xoptions` show it to scripts.
#[derive(Clone, Debug, Default)]
pub struct Flags {
    /// `-O`: at 1 `assert` does nothing, and at 2 docstrings are dropped too.
    pub optimisation: u8,
    /// `-W`: the filters for warnings, the strongest last.
    pub warning_options: Vec<String>,
    /// `-X`: each is `name` or `name=value`.
    pub x_options: Vec<String>,
    /// `-E`: no variable that starts with `PYTHON` is read.
    pub ignores_environment: bool,
    /// `-I`.
    pub is_isolated: bool,
    /// `-P`: the script's folder is not in `sys.path`.
    pub has_safe_path: bool,
    /// `-s`.
    pub skips_user_site: bool,
    /// `-S`.
    pub skips_site: bool,
    /// Import from the virtual environment that `VIRTUAL_ENV` names, or that the program lies in, unless `-S` is given.
    pub uses_virtual_environment: bool,
    /// `-B`: no bytecode is kept of modules that lie outside the binary.
    pub writes_no_bytecode: bool,
    /// `-i`: the prompt opens after the program.
    pub is_interactive: bool,
    /// `-q`: it does so without a greeting.
    pub is_quiet: bool,
    /// How often `-b` was given.
    pub bytes_warning: u8,
    /// How often `-v` was given.
    pub verbosity: u8,
    /// `-X dev`.
    pub is_dev_mode: bool,
    /// `-X utf8`. Text is UTF-8 by default in any case.
    pub is_utf8_mode: bool,
    /// `-X int_max_str_digits`; 0 for no limit.
    pub max_str_digits: usize,
}

per_interpreter! {
    static FLAGS: OnceCell<Flags> = OnceCell::new();
}

pub fn flags() -> &'static Flags {
    FLAGS.get_or_init(Flags::default)
}

impl Flags {
    /// Have the interpreter that is starting run under these.
    pub(crate) fn install(&self) {
        FLAGS.get_or_init(|| self.clone());
    }

    /// The folder that `-X pycache_prefix` or its variable names for bytecode.
    pub fn cache_prefix(&self) -> Option<std::ffi::OsString> {
        let option = self.x_options.iter().rev().find_map(|option| option.strip_prefix("pycache_prefix="));
        option.map(Into::into).or_else(|| self.variable("PYTHONPYCACHEPREFIX")).filter(|folder| !folder.is_empty())
    }

    /// Whether `-X warn_default_encoding` or its variable asks for a warning where text is opened with no encoding.
    pub fn warns_of_default_encoding(&self) -> bool {
        self.x_options.iter().any(|option| option == "warn_default_encoding")
            || self.variable("PYTHONWARNDEFAULTENCODING").is_some()
    }

    /// One of CPython's environment variables, unless it is empty or they are ignored.
    pub fn variable(&self, name: &str) -> Option<std::ffi::OsString> {
        std::env::var_os(name).filter(|value| !value.is_empty() && !self.ignores_environment)
    }
}
