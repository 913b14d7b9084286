class P:
    __slots__ = ("x", "__y")
    def set(self): self.__y = 2
class Q(P):
    __slots__ = "z"
class R(P): pass
q, r = Q(), R()
q.x = q.z = r.x = r.other = 1
q.set()
print(q.x, q._P__y, vars(r), P.x, hasattr(q, "__dict__"))
del q.x
for code in ["q.x", "del q.x", "q.w = 1", "vars(q)", "P.x.__get__(1)", "class S(int): __slots__ = 'a'", "class S: __slots__ = 'a'; a = 1",
             "class S: __slots__ = [1]", "class T: __slots__ = 't'\nclass S(P, T): pass", "q.__class__ = R"]:
    try: exec(code)
    except Exception as e: print(type(e).__name__, e)
