def f[T: Undefined, *Ts, **P](x: T) -> T: return T
class Box[T: (int, str), U = list[int]]:
    def get(self) -> T: return T, U
type Pair[K] = tuple[K, Later]
Later = int
print(f.__type_params__, f(1), f.__annotations__, Box().get(), Box[int], Box.__orig_bases__, Box.__type_params__[0].__constraints__, Box.__type_params__[1].__default__)
print(Pair, Pair.__value__, Pair[int], Pair.__type_params__, type(Pair).__name__, Pair | None, int | None, dict[str, list[int]], "T" in globals())
try: f.__type_params__[0].__bound__
except NameError as e: print(e)
