# The message is our own.
breakpoint()
