class M:
    def __enter__(self): return self
    def __exit__(self, *e):
        for x in self:
            pass
    def __iter__(self): return self
    def __next__(self): assert 1 > 2, "no"
with M() as m:
    pass
