import sys
sys.path.insert(0, __file__.removesuffix("circular_imports.py") + "../../fixtures")
from shop import hen
print(hen.egg.hen is hen)
