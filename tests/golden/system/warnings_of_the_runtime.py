import warnings

with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    flag = True
    ~flag
    compile("x is 1", "<text>", "eval")
print([(it.category.__name__, it.lineno) for it in caught])

warnings.simplefilter("error")
for attempt in lambda: ~flag, lambda: compile("x is 1", "<text>", "eval"):
    try:
        attempt()
    except Exception as error:
        print(type(error).__name__)
