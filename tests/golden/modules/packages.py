import sys
sys.path.insert(0, __file__.removesuffix("packages.py") + "../../fixtures")
import shop.tools.saw
import shop.tools.saw as saw
from shop import price, tools
print(saw.__name__, saw.__package__, tools.__package__, saw.cost(), saw is sys.modules["shop.tools.saw"], shop.__doc__, len(shop.__path__))
from shop import *
print(price, stock.count, "hidden" in globals(), shop.computed)
for code in ["import shop.nope", "import shop.stock.x", "import nope", "from . import x", "import shop.too_far", "shop.nope", "import shop.broken"]:
    try: exec(code)
    except Exception as e: print(type(e).__name__, e)
print("shop.broken" in sys.modules)
