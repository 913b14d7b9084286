import os

# Ctrl-C goes to the whole group. While a command runs, it is for the command alone.
print(os.system(f"kill -INT {os.getpid()}; exit 3"))
os.environ["GREETING"] = "hello"
os.putenv("HIDDEN", "too")
print(os.system('test "$GREETING $HIDDEN" = "hello too"'), "HIDDEN" in os.environ)
del os.environ["GREETING"]
print(os.system('test -z "$GREETING"'))
for name, value in ("a=b", "c"), ("", "c"), ("a", "\0"):
    try:
        os.putenv(name, value)
    except (ValueError, OSError) as error:
        print(type(error).__name__, error)
