MASK, PRIME = 2**64 - 1, 2**64 - 59
a = b = c = 0x9E3779B97F4A7C15
for turn in range(30_000):
    a = (a * 6364136223846793005 + 1442695040888963407) % 2**64
    b ^= (b << 13) & MASK
    b ^= b >> 7
    c = c * (a | 1) % PRIME
    if turn == 20_000:
        b = -b
print(a, b, c, a * c >> 61, a < c)
