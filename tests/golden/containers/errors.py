for source in """
[].pop(); [1].pop(3); [1].__getitem__(1.0); [1].index(2); [1].remove(2); [1] + (1,); (1,) + [1]; (1,)[2]; [1].index(1, None)
[1].__setitem__(slice(None), 1); [1, 2].__setitem__(slice(None, None, 2), []); [1].__setitem__(slice(0, 1, 2), 1)
[0] * 2**62; list(a=1); tuple(a=1); list(1, 2); set(1, 2); dict(1, 2); frozenset(a=1); slice(); [].sort(1)
{}[1, 2]; {}.popitem(); {[]: 1}; {[]}; [] in set(); set().pop(); set().remove((1,)); dict([1]); dict([(1, 2, 3)])
{1} | [1]; {1} < [1]; hash({}.keys()); type(int.__dict__)([]); reversed({1}); next([]); iter(1, 2)
min([]); max(1, 2, default=0); min(); max(1); sum([], ""); sum(["a"]); sorted([1, "a"]); map(len)
list(zip([1], [], strict=True)); list(zip([], [], [1], strict=True)); list(map(max, [1], [1, 2], strict=True))
""".strip().replace("\n", "; ").split("; "):
    try:
        eval(source)
    except Exception as error:
        print(source, "->", repr(error), *getattr(error, "__notes__", ()))
