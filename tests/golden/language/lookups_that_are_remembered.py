"""Each answer is asked for often enough to be cached, and then what it rests on changes."""
import abc
import types


def often(question):
    return {question() for _ in range(50)}


class Shape(abc.ABC):
    pass


class Plain:
    pass


class Child(Plain):
    pass


child = Child()
ask = lambda: (isinstance(child, Shape), issubclass(Child, Shape), isinstance(child, (str, int)), isinstance(Child, Shape))
print(often(ask))
Shape.register(Plain)
print(often(ask))


class Posing:
    __class__ = int


class Late(Plain):
    pass


Child.__bases__ = (Late, Posing)
print(often(ask))
abc.ABCMeta.__instancecheck__, usual = lambda cls, thing: False, abc.ABCMeta.__instancecheck__
print(often(ask))
abc.ABCMeta.__instancecheck__ = usual


class Meta(type):
    hidden = property(lambda cls: lambda: "metaclass")

    def only_here(cls):
        return cls.__name__


class Base(metaclass=Meta):
    hidden = named = classmethod(lambda cls: cls.__name__)
    fixed = staticmethod(lambda *args: args)

    def __new__(cls):
        return super().__new__(cls)

    def plain(self):
        return type(self).__name__


class Side(Base):
    fixed = staticmethod(lambda *args: "side")


class Middle(Base):
    @classmethod
    def named(cls):
        return super().named(), super().fixed(1), super().plain(2)

    def plain(self):
        return super().named(), super().fixed(), super().plain()


class Leaf(Middle, Side):
    pass


for cls in Middle, Leaf:
    thing = cls()
    print(often(lambda: (cls.named(), thing.named(), thing.plain(), cls.hidden(), thing.hidden(), cls.only_here(), thing.fixed())))
    thing.fixed = lambda: "own"
    print(often(lambda: (thing.fixed(), isinstance(thing, Side), getattr(cls, "absent", None))))
Meta.__getattr__ = lambda cls, name: name
Meta.__instancecheck__ = lambda cls, thing: True
print(Leaf.absent, isinstance(1, Leaf))
for thing in Plain, types.ModuleType("empty"):
    try:
        thing.absent
    except AttributeError as error:
        print(error, error.name, error.obj is thing, hasattr(thing, "absent"))
