"""The folders that packages are installed in. Until `main` is called, only a virtual environment is searched."""

import os
import sys
import sysconfig

PREFIXES = [sys.prefix, sys.exec_prefix]
ENABLE_USER_SITE = not sys.flags.no_user_site and os.geteuid() == os.getuid() and os.getegid() == os.getgid()
USER_BASE: str = sysconfig.get_config_var("userbase")
USER_SITE = sysconfig.get_path("purelib", "posix_user")


def getuserbase() -> str:
    return USER_BASE


def getusersitepackages() -> str:
    return USER_SITE


def getsitepackages(prefixes: list[str] | None = None) -> list[str]:
    """The folder of packages under each prefix."""
    bases = dict.fromkeys(PREFIXES if prefixes is None else prefixes)
    return [sysconfig.get_path("purelib", vars={"base": base}) for base in bases if base]


def _search(folder: str) -> None:
    if (folder := os.path.abspath(folder)) not in sys.path:
        sys.path.append(folder)


def addsitedir(sitedir: str, known_paths: object = None) -> None:
    """Add a folder to `sys.path`, and follow its `.pth` files: each line names another, or is an import to run."""
    _search(sitedir)
    for name in sorted(os.listdir(sitedir)) if os.path.isdir(sitedir) else ():
        if name.endswith(".pth") and not name.startswith("."):
            with open(os.path.join(sitedir, name), encoding="utf-8-sig") as file:
                lines = [line.rstrip() for line in file if line.strip() and not line.startswith("#")]
            for line in lines:
                if line.startswith(("import ", "import\t")):
                    exec(line, {})
                elif os.path.exists(folder := os.path.join(sitedir, line)):
                    _search(folder)


def main() -> None:
    """Search the folders of packages that exist, the user's first."""
    for folder in [USER_SITE] * ENABLE_USER_SITE + getsitepackages():
        if os.path.isdir(folder):
            addsitedir(folder)
