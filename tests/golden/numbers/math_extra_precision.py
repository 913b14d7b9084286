import math

print(math.fsum([0.1] * 10), math.fsum([1e100, 1, -1e100]), math.fsum([2.0**53, 1, 2.0**-100]))
print(math.sumprod([1e16, 1.0, -1e16], [1, 0.5, 1]), math.sumprod([10**20, 2], [3, 4]))
print(math.hypot(3e300, 4e300), math.hypot(3e-320, 4e-320), math.dist((1, 2, 3), [4, 6, 15]))
print(math.log10(10**1000), math.log2(2**5000), math.fma(0.1, 10, -1))
print(math.nextafter(0, -1), math.nextafter(1, 2, steps=3), math.ulp(1), math.gamma(6), round(math.gamma(0.5) ** 2, 12))
