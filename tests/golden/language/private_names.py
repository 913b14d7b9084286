class _A:
    __x = 1
    def __m(self, __p=2):
        global __g
        __g = __p
        return self.__x, __p, locals().keys() - {"self"}
    def call(self): return self.__m()
    class __Inner: __y__ = 3
print(_A().call(), _A__g, _A._A__Inner.__name__, _A._A__Inner.__y__, _A._A__m.__name__)
