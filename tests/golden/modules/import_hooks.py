# Modules that were imported before the first look at the machinery have their specs too.
import os, sys, math, textwrap
import _spec_demo.part

for module in _spec_demo, _spec_demo.part:
    spec = getattr(module, "__" + "spec__")
    print(spec.name, spec.parent, os.path.basename(spec.origin), type(spec.loader).__name__, spec.origin == module.__file__)
print(getattr(sys, "__" + "spec__").origin, getattr(textwrap, "__" + "spec__").name)

import importlib, importlib.abc, importlib.machinery, importlib.util

print(importlib.import_module(".later", "_spec_demo").value, _spec_demo.later.value)
_spec_demo.part.value = 0
print(importlib.reload(_spec_demo.part).value, importlib.util.find_spec("no_such_module"))
print(importlib.util.find_spec("colorsys").name, "colorsys" in sys.modules, importlib.import_module("cmath").pi)
spec = importlib.util.spec_from_file_location("renamed", _spec_demo.part.__file__)
spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
print(module.__name__, module.value)


class Maker(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name, path, target=None):
        return importlib.util.spec_from_loader(name, self, is_package=True) if name.startswith("made") else None

    def exec_module(self, module):
        module.label = module.__name__.upper()


sys.meta_path.insert(0, Maker())
from made.up import label
print(label, sys.modules["made"].up.label)

for name in "_spec_demo.broken", "_spec_demo.circle", "_spec_demo.part.x", "no_such_module":
    try: __import__(name)
    except Exception as error:
        entry, files = error.__traceback__, []
        while entry: entry, _ = entry.tb_next, files.append(os.path.basename(entry.tb_frame.f_code.co_filename))
        print(type(error).__name__, str(error)[:50], files, name in sys.modules)
