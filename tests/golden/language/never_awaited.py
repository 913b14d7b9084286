import warnings


async def forgotten():
    pass


with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    forgotten()
    kept = forgotten()
    kept = None
    forgotten().close()
print([(str(warning.message), warning.lineno) for warning in caught])
