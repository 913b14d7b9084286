print(__spec__, type(__loader__).__name__)
