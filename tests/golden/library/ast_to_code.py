import ast
import traceback


def run(node, mode="exec"):
    try:
        return eval(compile(ast.fix_missing_locations(node), "<tree>", mode), {})
    except (TypeError, ValueError, SyntaxError, RecursionError) as error:
        return f"{type(error).__name__}: {error}"


class Doubler(ast.NodeTransformer):
    def visit_Constant(self, node):
        return ast.copy_location(ast.Constant(node.value * 2), node)


run(Doubler().visit(ast.parse("def f(a, b=2, *, c=3):\n for x in 'a': print(x, a, b, c, f'{a}-')\nf(1)")))
for value in -(2**200), -(2**100), complex(-0.0, 1), (1, frozenset({2})), ..., [1]:
    print(run(ast.Expression(ast.Constant(value)), "eval"))

x = ast.Name("x")
for statement in [
    ast.Assign([x], x),
    ast.Assign([ast.Constant(1)], x),
    ast.Expr(ast.BoolOp(ast.And(), [x])),
    ast.Expr(ast.Dict([x], [])),
    ast.Expr(ast.Tuple([None])),
    ast.Expr(ast.ListComp(x, [])),
    ast.Expr(ast.Name("None")),
    ast.Expr(ast.Name(1)),
    ast.Expr(None),
    ast.If(x, []),
    ast.If(x, (ast.Pass(),)),
    ast.Try([ast.Pass()]),
    ast.Match(x, [ast.match_case(ast.MatchStar("a"), None, [ast.Pass()])]),
    ast.Break(),
]:
    print(run(ast.Module([statement])))
print(run(ast.Module([]), "eval"))

cycle = ast.UnaryOp(ast.Not(), None, lineno=1, col_offset=0)
cycle.operand = cycle
try:
    compile(ast.Expression(cycle), "", "eval")
except RecursionError:
    print("RecursionError")

try:
    exec(compile(ast.increment_lineno(ast.parse("a = 1\nb = (a,\n  a + missing)"), 100), "<moved>", "exec"))
except NameError as error:
    last = traceback.extract_tb(error.__traceback__)[-1]
    print(last.filename, last.lineno, last.end_lineno, last.colno, last.end_colno)
