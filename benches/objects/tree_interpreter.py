# A tree-walking interpreter with environments, running a small recursive program.
class Environment:
    def __init__(self, parent=None):
        self.parent = parent
        self.names = {}

    def look_up(self, name):
        if name in self.names:
            return self.names[name]
        return self.parent.look_up(name)

    def define(self, name, value):
        self.names[name] = value


class Number:
    def __init__(self, value):
        self.value = value

    def evaluate(self, environment):
        return self.value


class Variable:
    def __init__(self, name):
        self.name = name

    def evaluate(self, environment):
        return environment.look_up(self.name)


class Binary:
    def __init__(self, left, right):
        self.left = left
        self.right = right

    def evaluate(self, environment):
        return self.apply(self.left.evaluate(environment), self.right.evaluate(environment))


class Plus(Binary):
    def apply(self, a, b):
        return a + b


class Minus(Binary):
    def apply(self, a, b):
        return a - b


class Less(Binary):
    def apply(self, a, b):
        return a < b


class Choice:
    def __init__(self, test, yes, no):
        self.test, self.yes, self.no = test, yes, no

    def evaluate(self, environment):
        return (self.yes if self.test.evaluate(environment) else self.no).evaluate(environment)


class Procedure:
    def __init__(self, parameter, body, environment):
        self.parameter, self.body, self.environment = parameter, body, environment

    def invoke(self, argument):
        inner = Environment(self.environment)
        inner.define(self.parameter, argument)
        return self.body.evaluate(inner)


class Call:
    def __init__(self, callee, argument):
        self.callee, self.argument = callee, argument

    def evaluate(self, environment):
        return self.callee.evaluate(environment).invoke(self.argument.evaluate(environment))


n, fib, top = Variable("n"), Variable("fib"), Environment()
body = Choice(Less(n, Number(2)), n, Plus(Call(fib, Minus(n, Number(1))), Call(fib, Minus(n, Number(2)))))
top.define("fib", Procedure("n", body, top))
print(sum(Call(fib, Number(27)).evaluate(top) for _ in range(22)))
