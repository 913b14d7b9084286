# Many patterns, each used once, on a text with one accented letter.
import re

text = "rené paid 30 to item7 on monday"
print(sum(bool(re.search(rf"(\w+) item{i} (\w+)", text)) for i in range(500)))
