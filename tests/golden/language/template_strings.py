from string.templatelib import Interpolation, Template

name, width = "world", 7
greeting = t"hello {name!r:>{width}} and { width = }" rt"\n{{}}"
print(greeting, list(greeting), greeting.values, sep="\n")
print(t"" + t"a{1}" + t"b", Template("a", "b", Interpolation(1), Interpolation(2, "x", "s", "3")))
match t"{name}".interpolations[0]:
    case Interpolation(value, expression):
        print(value, expression)

for source in ["t'a' 'b'", "t'a' + 'b'", "t'{}'", "t'{x'", "t'a' = 1", "Template(1)"]:
    try:
        exec(source)
    except (SyntaxError, TypeError) as error:
        print(error.args[0])
