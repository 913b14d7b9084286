from . import circle; circle.nothing
