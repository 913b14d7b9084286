first = __name__
