class Count(int):
    pass


for count in Count(7), Count("ff", 16), Count(2**70):
    count.label = "kept"
    print(count, count.label, {type(x).__name__ for x in (+count, count + 0, abs(count), count.real, round(count))})
print(type(True & True), type(True & 1), True + True, -True)
