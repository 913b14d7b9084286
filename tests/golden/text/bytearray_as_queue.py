# A bytearray is changed at both ends and in the middle, beside a list that says what it should hold.
import random

random.seed(1)
data, model = bytearray(), []
for step in range(6000):
    at, count = random.choice([0, 0, 1, len(model) // 2, len(model)]), random.randrange(6)
    new = random.randbytes(random.randrange(9))
    choice = random.randrange(7)
    for sequence in data, model:
        match choice:
            case 0: sequence += new
            case 1: del sequence[at : at + count]
            case 2: sequence[at : at + count] = new
            case 3: sequence.insert(at, count)
            case 4: sequence and sequence.pop(random.Random(step).choice([0, -1]))
            case 5: del sequence[at : at + 12 : count + 2]
            case 6: count in sequence and sequence.remove(count)
    assert list(data) == model
print(len(data), data[:8])

data = bytearray(range(200)) * 50
total = 0
while data:
    total += data[0] * data[-1]
    del data[0]
print(total, data)
data += b"abcdef"
del data[:2]
data.resize(7)
print(data, data * 2)
