import math

print([math.factorial(n) for n in (0, 20, 21, 35)])
print(math.comb(67, 33), math.comb(68, 34), math.comb(10**20, 2), math.comb(3, 5), math.perm(10**20, 2), math.perm(4))
print(math.gcd(), math.gcd(-4), math.gcd(12, -18, 27), math.lcm(), math.lcm(4, -6, 10), math.lcm(0, 0))
