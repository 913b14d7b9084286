class A:
    size = 1
    def f(self): return size
A().f()
