# The message is our own.
memoryview(b"")
