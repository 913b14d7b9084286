import ast
import codeop
import types
import __future__

SOURCE = "'doc'\ndef f(x: later):\n 'doc'\n assert x\n return __debug__\n"
for level in 0, 1, 2:
    scope = {}
    exec(compile(SOURCE, "", "exec", __future__.annotations.compiler_flag, optimize=level), scope)
    print(scope.get("__doc__"), scope["f"].__doc__, scope["f"](level == 0), scope["f"].__annotations__)


@types.coroutine
def pause():
    return (yield "paused")


variables = {}
module = eval(compile("x = await pause()", "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), globals(), variables)
print(module.send(None))
try:
    module.send(5)
except StopIteration:
    print(variables)

for typed in "if x:", "if x: pass", "if x: pass\n", "(1,", "'''a", "x = 1", "x = )", "x\ny":
    try:
        print(repr(typed), codeop.compile_command(typed) is not None)
    except SyntaxError as error:
        print(error.msg)

try:
    ast.parse(" 1", mode="eval")
except IndentationError as error:
    print(error.msg, eval(" 1"))


def original(a):
    return 1 / a


code = original.__code__.replace(co_name="renamed", co_filename="other.py", co_firstlineno=100, co_varnames=("b",))
try:
    types.FunctionType(code, {})(b=0)
except ZeroDivisionError as error:
    entry = error.__traceback__.tb_next
    print(code.co_name, code.co_filename, entry.tb_lineno, list(code.co_positions())[entry.tb_lasti // 2])
