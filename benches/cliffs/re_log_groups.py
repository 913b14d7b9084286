# One pattern with many groups, over many short lines.
import re

entry = re.compile(r'^(\S+) \S+ (\S+) \[([^\]]+)\] "([A-Z]+) (\S+) [^"]*" (\d{3}) (\d+|-) "(.*)"$')
lines = [
    f'10.0.{n % 251}.7 - kim [03/Jan/2026:10:{n % 60:02}:01 +0000] '
    f'"GET /item/{n}?x=1 HTTP/1.1" 200 {n} "Agent/5.0 (X11; Linux)"\n'
    for n in range(1000)
]
print(sum(len(entry.match(line)[5]) for line in lines * 400))
