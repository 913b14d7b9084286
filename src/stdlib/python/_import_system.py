"""Sets up CPython's `importlib` over the modules that have been imported without it, and finds ours for it."""

import _imp
import _thread  # noqa: F401
import _weakref  # noqa: F401
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

imp: Any = _imp
bootstrap: Any = None
standard_finders: tuple[Any, ...] = ()
ModuleType = type(sys)


class LibraryImporter:
    """The finder and loader of the modules of Python that lie in the binary."""

    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> Any:
        return cls.spec_of(name) if imp.is_in_library(name, path) else None

    @classmethod
    def spec_of(cls, name: str) -> Any:
        file, folder = imp.library_place(name)
        spec = bootstrap.ModuleSpec(name, cls, origin=file)
        spec.has_location = True
        spec.submodule_search_locations = folder and [folder]
        return spec

    @staticmethod
    def create_module(spec: Any) -> None:
        return None

    @staticmethod
    def exec_module(module: Any) -> None:
        imp.run_from_library(module.__spec__.name, module)

    @staticmethod
    def is_package(name: str) -> bool:
        return imp.library_place(name)[1] is not None

    @staticmethod
    def get_source(name: str) -> str:
        return imp.library_source(name)

    @staticmethod
    def get_code(name: str) -> Any:
        return imp.library_code(name)


class Postponed:
    """A module that `importlib` imports at once but seldom uses. It is imported, or found missing, when it is used."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(__import__(self.name), attribute)


def compile_source(source: Any, file: Any, mode: str, *, dont_inherit: bool, optimize: int) -> Any:
    """What `importlib` finds when it calls `compile`, so that its imports use our cache."""
    if type(source) is bytes and type(file) is str and optimize == -1:
        return imp.compile_module(source, file)
    return compile(source, file, mode, dont_inherit=dont_inherit, optimize=optimize)


def get_code(self: Any, fullname: str) -> Any:
    """A file's code, with no `.pyc` read or written beside it."""
    path = self.get_filename(fullname)
    return self.source_to_code(self.get_data(path), path)


def zip_importer(path: str) -> Any:
    """The hook for zip files. It spares folders the import of `zipimport`."""
    if not imp.is_within_file(path):
        raise ImportError("not a Zip file", path=path)
    return __import__("zipimport").zipimporter(path)


def load(name: str, file: str) -> Any:
    module = sys.modules[name] = ModuleType(name)
    imp.run_from_library(file, module)
    return module


def spec_for(name: str, module: Any, external: Any) -> Any:
    """Work out the spec that a module would have had."""
    file = vars(module).get("__file__")
    if name == "__main__" and file:  # It was run with `-m`.
        name = f"{module.__package__}.{file.rpartition('/')[2].removesuffix('.py')}".lstrip(".")
    if file is None:
        spec = bootstrap.ModuleSpec(name, None)
        spec.submodule_search_locations = vars(module).get("__path__")
        return spec
    if file.startswith("<library>/"):
        # A module may have changed its name, as `_collections_abc` does.
        path = file.removeprefix("<library>/").removesuffix(".py").removesuffix("/__init__")
        return LibraryImporter.spec_of(path.replace("/", "."))
    return external.spec_from_file_location(name, file)


def install() -> Any:
    """Fill `sys.meta_path` and `sys.path_hooks`, give each module its spec, and return `importlib._bootstrap`."""
    global bootstrap, standard_finders
    stand_ins = {"_warnings": Postponed("warnings")}
    lent: Any = {name: stand_ins[name] for name in stand_ins.keys() - sys.builtin_module_names - sys.modules.keys()}
    chosen: Any = {name: vars(sys)[name] for name in ("meta_path", "path_hooks") if name in vars(sys)}
    vars(sys).update(meta_path=[], path_hooks=[], path_importer_cache={})
    sys.modules.update(lent)
    try:
        bootstrap = load("_frozen_importlib", "importlib._bootstrap")
        external = bootstrap._bootstrap_external = load("_frozen_importlib_external", "importlib._bootstrap_external")
        bootstrap._install(sys, _imp)
    finally:
        for name in lent:
            del sys.modules[name]
    external.compile = compile_source
    external.SourceLoader.get_code = get_code
    sys.meta_path.append(LibraryImporter)
    sys.path_hooks.append(zip_importer)
    external._install(bootstrap)
    standard_finders = tuple(sys.meta_path)
    vars(sys).update(chosen)
    give_specs()
    return bootstrap


def introduce(name: str, module: Any, is_native: bool) -> None:
    """Give its spec to a module of the binary that is about to run without the machinery."""
    if is_native:
        spec = bootstrap.ModuleSpec(name, bootstrap.BuiltinImporter, origin="built-in")
    else:
        spec = LibraryImporter.spec_of(name)
    module.__spec__, module.__loader__ = spec, spec.loader


def give_specs() -> None:
    """Give a spec to each module that was set up without the machinery."""
    external = bootstrap._bootstrap_external
    for name, module in list(sys.modules.items()):
        attributes = vars(module) if isinstance(module, ModuleType) else {}
        if attributes.get("__name__") != name or attributes.get("__spec__") is not None:
            continue
        if attributes.get("__package__") is not None:
            spec = spec_for(name, module, external)
            if spec.loader is LibraryImporter:
                attributes.update(__spec__=spec, __loader__=LibraryImporter)
            else:
                bootstrap._init_module_attrs(spec, module)
        elif name == "__main__" and "__file__" in attributes:
            module.__loader__ = external.SourceFileLoader(name, module.__file__)
