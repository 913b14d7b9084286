x = (" a "
     .strip()
     .index("b")
     .real)
