"""Count inversions with a Fenwick tree, and check the count by merge sort."""

N = 150_000
values = [(k * 7919 + k * k % 613) % N for k in range(N)]

tree = [0] * (N + 1)
inversions = 0
for seen, value in enumerate(values):
    i = value + 1
    not_greater = 0
    while i > 0:
        not_greater += tree[i]
        i -= i & -i
    inversions += seen - not_greater
    i = value + 1
    while i <= N:
        tree[i] += 1
        i += i & -i


def sort_and_count(items):
    if len(items) < 2:
        return items, 0
    left, a = sort_and_count(items[: len(items) // 2])
    right, b = sort_and_count(items[len(items) // 2 :])
    merged, i, j, count = [], 0, 0, a + b
    while i < len(left) and j < len(right):
        if left[i] <= right[j]:
            merged.append(left[i])
            i += 1
        else:
            merged.append(right[j])
            j += 1
            count += len(left) - i
    return merged + left[i:] + right[j:], count


print(inversions, sort_and_count(values)[1])
