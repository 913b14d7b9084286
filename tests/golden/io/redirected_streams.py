import io, sys
sys.stdin = io.StringIO("a\nb")
real, sys.stdout = sys.stdout, io.StringIO()
print(input("? "), input(), sep="|", end="!")
try: input()
except EOFError as e: print(e)
text, sys.stdout = sys.stdout.getvalue(), real
print(repr(text))
sys.stdout.flush()
sys.stdout.buffer.write(b"bytes\n")
