# Compiled code takes a global for a constant until it changes, in whichever way.
import builtins
import types

SOURCE = """
def one():
    return 1


def total(change):
    result = 0
    for turn in range(9000):
        if turn == 8000:
            change()
        result += NAME + CALLED() + own.NAME + len("ab")
    return result


def assign():
    global NAME, CALLED
    NAME, CALLED = 50, lambda: 7


def add():
    global NAME
    NAME += 5


def loop():
    global NAME
    for NAME in range(30):
        pass


NAME, CALLED = 3, one
"""


def set_item(names, name):
    names[name] = 20


def take_out_and_put_back(module, name):
    delattr(module, name)
    setattr(module, name, 21)


def set_attribute(module, name):
    # The instruction first learns to write to another object's dict.
    names = {}
    exec(f"def write(target):\n    target.{name} = 22", names)
    twin = types.ModuleType("twin")
    vars(twin).update(dict.fromkeys(key + "_" * (key != name) for key in vars(module) if key not in vars(twin)))
    for target in [twin] * 50 + [module]:
        names["write"](target)


for _ in range(50):
    set_item({"warm": 0}, "warm")

changes = [
    lambda module, name: module.assign(),
    lambda module, name: module.add(),
    lambda module, name: module.loop(),
    lambda module, name: set_item(vars(module), name),
    lambda module, name: setattr(module, name, 2.5),
    lambda module, name: vars(module).update({name: 1 << 70}),
    lambda module, name: exec(f"{name} = True", vars(module)),
    take_out_and_put_back,
    set_attribute,
    lambda module, name: vars(module).pop(name),
    lambda module, name: vars(module).clear(),
    lambda module, name: setattr(module, "len", lambda text: 9),
    lambda module, name: setattr(builtins, "len", lambda text: 11),
]
for number, change in enumerate(changes):
    # Each has names of its own, since a name that has changed once is never trusted again.
    module = types.ModuleType("subject")
    module.own = module
    exec(SOURCE.replace("NAME", f"name{number}").replace("CALLED", f"called{number}"), vars(module))
    try:
        print(number, module.total(lambda: change(module, f"name{number}")))
    except NameError as error:
        print(number, error)
