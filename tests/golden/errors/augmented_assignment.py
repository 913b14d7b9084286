class A: n = "a"
a = A()
a.n += 1
