import csv, io, random

rows = [["a", "b,c", 'say "x"', "two\nlines", "", None, 1.5, "é\\"], [], [""], [" x"]]
for options in [{}, {"dialect": "unix"}, {"dialect": csv.excel_tab}, {"doublequote": False, "escapechar": "\\"}] + [
    {"quoting": quoting, "escapechar": "\\"} for quoting in range(6)
]:
    file = io.StringIO(newline="")
    try:
        csv.writer(file, **options).writerows(rows)
    except csv.Error as error:
        print(error)
    file.seek(0)
    print(repr(file.getvalue()), list(csv.reader(file, **options)))

dice = random.Random(1)
for _ in range(60):
    text = "".join(dice.choices('ab,,"" \\\n', k=9))
    options = {name: dice.random() < 0.5 for name in ("strict", "doublequote", "skipinitialspace")}
    try:
        print(list(csv.reader(text.splitlines(dice.random() < 0.7), escapechar=dice.choice([None, "\\"]), **options)))
    except csv.Error as error:
        print(error)

reader = csv.DictReader(["x,y", "1,2", "3"])
print(list(reader), reader.line_num, csv.list_dialects(), csv.Sniffer().sniff("a;b\n1;2\n").delimiter)
for options in [{"delimiter": "ab"}, {"delimiter": '"'}, {"quoting": 9}, {"dialect": "none"}, {"colour": 1}]:
    try:
        csv.reader([], **options)
    except (TypeError, ValueError, csv.Error) as error:
        print(type(error).__name__, error)
