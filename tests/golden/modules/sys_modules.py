import sys
made = type(sys)("made", "Doc.")
made.x, made._y = 1, 2
sys.modules["made"] = made
sys.modules["number"] = 5
sys.modules["blocked"] = None
from made import *
import number
from number import real
print(x, "_y" in globals(), number, real, made, __import__("made") is made, __name__, sys.modules["__main__"].x, sys)
for code in ["import blocked", "from made import z", "made.z"]:
    try: exec(code)
    except Exception as e: print(type(e).__name__, e, e.name)
