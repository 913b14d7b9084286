class A: pass
a = A()
a.x, a.y = 1, 2
d = a.__dict__
d["z"] = 3
del a.x
a.x = 4
d[5] = 6
print(d, a.z, d is vars(a))
b = A()
b.__dict__ = d
b.w = 0
print(a.w)
for i in range(200): setattr(b, f"n{i}", i)
print(len(d), a.n199)
del b.__dict__
print(vars(b), len(vars(a)))
