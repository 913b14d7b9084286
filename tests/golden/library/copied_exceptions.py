import copy
import pickle

for error in OSError(2, "gone", "a", None, "b"), ImportError("no", name="m", path="p"), AttributeError("x", name="n"):
    for made in copy.copy(error), pickle.loads(pickle.dumps(error)):
        print(repr(made), made, getattr(made, "name", None), getattr(made, "path", None))
print(copy.deepcopy([*tuple[int, ...]]))
