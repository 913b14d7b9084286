def area(w, h):
    return 1 + (w * h) // (h - 2)
print("before")
print(area(1, 2), "x")
