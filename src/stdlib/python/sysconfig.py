"""Where packages for puffadder are installed, and how it was built. It has no Makefile, and takes no C extensions."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PYTHON_BUILD = False


def _scheme(base: str, library: str) -> dict[str, str]:
    packages = f"{base}/{library}"
    return {
        "stdlib": "<library>",
        "platstdlib": "<library>",
        "purelib": packages,
        "platlib": packages,
        "include": f"{base}/include",
        "platinclude": f"{base}/include",
        "scripts": f"{base}/bin",
        "data": base,
    }


_PACKAGES = "lib/puffadder{py_version_short}/site-packages"
if _in_environment := vars(sys).get("_site_packages"):
    _PACKAGES = os.path.relpath(_in_environment, sys.prefix)
_INSTALL_SCHEMES = {
    "posix_home": _scheme("{base}", "lib/puffadder"),
    "posix_prefix": _scheme("{base}", _PACKAGES),
    "posix_user": _scheme("{userbase}", _PACKAGES),
    "posix_venv": _scheme("{base}", _PACKAGES),
    "venv": _scheme("{base}", _PACKAGES),
}
_CONFIG_VARS: "dict[str, Any]" = {
    **dict.fromkeys(("prefix", "exec_prefix", "base", "platbase", "installed_base", "installed_platbase"), sys.prefix),
    **dict.fromkeys(("ABIFLAGS", "abiflags", "abi_thread", "EXE"), ""),
    **dict.fromkeys(("Py_DEBUG", "Py_ENABLE_SHARED", "Py_GIL_DISABLED"), 0),
    **dict.fromkeys(("VERSION", "py_version_short"), "{}.{}".format(*sys.version_info)),
    **dict.fromkeys(("BINDIR", "projectbase"), os.path.dirname(sys.executable)),
    "py_version": "{}.{}.{}".format(*sys.version_info),
    "py_version_nodot": "{}{}".format(*sys.version_info),
    "implementation": sys.implementation.name,
    "implementation_lower": sys.implementation.name,
    "SOABI": sys.implementation.cache_tag,
    "EXT_SUFFIX": f".{sys.implementation.cache_tag}.so",
    "platlibdir": sys.platlibdir,
    "userbase": os.environ.get("PYTHONUSERBASE") or os.path.expanduser("~/.local"),
    "SIZEOF_VOID_P": (sys.maxsize.bit_length() + 1) // 8,
    "TZPATH": "/usr/share/zoneinfo:/usr/lib/zoneinfo:/usr/share/lib/zoneinfo:/etc/zoneinfo",
}


def get_config_vars(*names: str) -> "Any":
    """The values of these variables, or a dict of them all."""
    return [_CONFIG_VARS.get(name) for name in names] if names else _CONFIG_VARS


def get_config_var(name: str) -> "Any":
    """The value of a variable, or None."""
    return _CONFIG_VARS.get(name)


def get_scheme_names() -> tuple[str, ...]:
    return tuple(_INSTALL_SCHEMES)


def get_preferred_scheme(key: str) -> str:
    """The scheme for "prefix", "home" or "user"."""
    return {"prefix": "posix_prefix", "home": "posix_home", "user": "posix_user"}[key]


def get_default_scheme() -> str:
    return "posix_prefix"


def get_path_names() -> tuple[str, ...]:
    return tuple(name for name in _INSTALL_SCHEMES["venv"] if name != "platinclude")


def get_paths(scheme: str = "posix_prefix", vars: "Any" = None, expand: bool = True) -> dict[str, str]:
    """A scheme's folders, with `vars` in place of the variables of those names."""
    paths, variables = _INSTALL_SCHEMES[scheme], _CONFIG_VARS | dict(vars or {})
    return {name: os.path.normpath(path.format_map(variables)) for name, path in paths.items()} if expand else paths


def get_path(name: str, scheme: str = "posix_prefix", vars: "Any" = None, expand: bool = True) -> str:
    return get_paths(scheme, vars, expand)[name]


def get_python_version() -> str:
    return _CONFIG_VARS["VERSION"]


def get_platform() -> str:
    """The system and the machine, as in "linux-x86_64"."""
    return f"{sys.platform}-{os.uname().machine}"


def is_python_build(check_home: object = None) -> bool:
    return False
