import os
import select
import selectors

reader, writer = os.pipe()
with select.epoll() as watched:
    watched.register(reader, select.EPOLLIN | select.EPOLLONESHOT)
    print(watched.poll(0.001), os.get_inheritable(watched.fileno()))
    os.write(writer, b"x")
    print(watched.poll() == [(reader, select.EPOLLIN)], watched.poll(0))
    watched.modify(reader, select.EPOLLIN | select.EPOLLET)
    watched.register(writer, select.EPOLLOUT)
    print(len(watched.poll(-1, maxevents=1)))
    watched.unregister(writer)
    for attempt in [
        lambda: watched.register(reader),
        lambda: watched.modify(writer, 1),
        lambda: watched.unregister(-1),
        lambda: watched.poll(0, 0),
        lambda: watched.poll(1e30),
        lambda: select.epoll(0),
    ]:
        try:
            attempt()
        except (OSError, ValueError, OverflowError) as error:
            print(type(error).__name__)
try:
    watched.poll(0)
except ValueError as error:
    print(watched.closed, error)
print(selectors.DefaultSelector.__name__, select.EPOLLET)
