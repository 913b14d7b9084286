# A number of two words is guarded to fit one, and then to fit a little less.
def sizes(pairs):
    total = 0
    for left, right in pairs:
        product = left * right
        if left < 1000:
            total += int(product * 0.5) + abs(product)
    return total


print(sizes([(1 << 40, -1 << 40), (7, -9), (-3, 5)] * 30_000))
