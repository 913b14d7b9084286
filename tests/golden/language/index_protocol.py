class Two:
    def __index__(self): return 2
t = Two()
print(range(t), range(0, 9, t)[t], "abcd"[t], [1, 2, 3][t:], "a" * t, t * [0], hex(t), chr(t), bytes(t), bytes([t]), float(t), int(t), complex(t))
print(round(1.234, t), list(enumerate("a", t)), "%d %x" % (t, t), "a".center(t), (1).to_bytes(t), int("11", t), [5, 6, 7].pop(t), slice(t).indices(t))
