# Infers the types of small lambda terms by unification.
class Variable:
    def __init__(self):
        self.binding = None

    def pruned(self):
        return self if self.binding is None else self.binding.pruned()

    def unify(self, other):
        if other is not self:
            self.binding = other

    def size(self):
        return 1 if self.binding is None else self.binding.size()


class Basic:
    def pruned(self):
        return self

    def unify(self, other):
        if isinstance(other, Variable):
            other.unify(self)
        elif other is not self:
            raise TypeError("mismatch")

    def size(self):
        return 1


class Arrow:
    def __init__(self, source, target):
        self.source, self.target = source, target

    def pruned(self):
        return self

    def unify(self, other):
        if isinstance(other, Variable):
            other.unify(self)
        else:
            unify(self.source, other.source)
            unify(self.target, other.target)

    def size(self):
        return 1 + self.source.size() + self.target.size()


def unify(one, other):
    one.pruned().unify(other.pruned())


class Scope:
    def __init__(self, name, kind, outer):
        self.name, self.kind, self.outer = name, kind, outer

    def find(self, name):
        return self.kind if name == self.name else self.outer.find(name)


class Literal:
    def infer(self, scope):
        return NUMBER


class Name:
    def __init__(self, name):
        self.name = name

    def infer(self, scope):
        return scope.find(self.name)


class Lambda:
    def __init__(self, name, body):
        self.name, self.body = name, body

    def infer(self, scope):
        parameter = Variable()
        return Arrow(parameter, self.body.infer(Scope(self.name, parameter, scope)))


class Apply:
    def __init__(self, function, argument):
        self.function, self.argument = function, argument

    def infer(self, scope):
        result = Variable()
        unify(self.function.infer(scope), Arrow(self.argument.infer(scope), result))
        return result


NUMBER = Basic()
prelude = Scope("plus", Arrow(NUMBER, Arrow(NUMBER, NUMBER)), None)
compose = Lambda("f", Lambda("g", Lambda("x", Apply(Name("f"), Apply(Name("g"), Name("x"))))))
twice = Lambda("f", Lambda("x", Apply(Name("f"), Apply(Name("f"), Name("x")))))
step = Apply(Name("plus"), Literal())
terms = [compose, twice, Apply(twice, step), Apply(Apply(compose, Apply(twice, step)), step)]
total = 0
for _ in range(5_500_000):
    for term in terms:
        total += term.infer(prelude).size()
print(total)
