# The same code sees the variables and the built-ins of whichever dict it is given.
import sys


class Noisy:
    def __del__(self): print("freed")


square = compile("x * x + abs(k)", "rule", "eval")
print([eval(square, {"x": x, "k": -1}) for x in (1, 2.5, 3)])
print(eval(square, {"x": 2, "k": 1, "__builtins__": {"abs": lambda _: 100}}), eval(square, {"x": 2, "k": 1}, {"x": 3}))
print(eval(square, {"x": 2, "k": 1, "unused": Noisy()}))

maker = compile("lambda: x", "rule", "eval")
print([made() for made in [eval(maker, {"x": x}) for x in range(3)]])
seer = compile("sys._getframe()", "rule", "eval")
print([frame.f_globals["x"] for frame in [eval(seer, {"x": x, "sys": sys}) for x in range(3)]])
again = compile("n and n + eval(again, {'again': again, 'n': n - 1})", "rule", "eval")
print([eval(again, {"again": again, "n": n}) for n in range(5)])
