table = {"é": {"日本": None}}
x = table["é"]["日本"]["c"] + 1
