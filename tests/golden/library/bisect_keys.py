from bisect import bisect, bisect_left, insort, insort_left

numbers = [1, 2, 2, 2.5, 3]
print([(bisect_left(numbers, x), bisect(numbers, x), bisect(numbers, x, 1, 2)) for x in (0, 2, 2.5, 9)])
print(bisect_left(range(10**18), 10**30, key=lambda n: n * n))
insort(numbers, 2.0)
insort_left(numbers, 1.0)
print(numbers)
