try:
    {}["k"]
except KeyError:
    try: [][0]
    finally: print("cleanup")
