if 1:
    pass
elso:
    pass
