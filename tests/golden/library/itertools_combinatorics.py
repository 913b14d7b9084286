from itertools import combinations, combinations_with_replacement, permutations, product

for choose in combinations, combinations_with_replacement, permutations, lambda pool, r: product(pool, repeat=r):
    for pool in "", "a", "abc":
        print([" ".join(map("".join, choose(pool, r))) for r in range(4)])
    print(hash(tuple(choose(range(6), 4))))
print(list(product("ab", [1, 2], repeat=1)), list(product()), list(product("ab", [])))
