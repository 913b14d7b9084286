print("loading")
answer = 42
