import array
import os
import socket
import threading


def echo(server):
    connection, _ = server.accept()
    with connection:
        while data := connection.recv(1 << 16):
            connection.sendall(data.upper())


with socket.create_server(("127.0.0.1", 0)) as server:
    thread = threading.Thread(target=echo, args=[server])
    thread.start()
    with socket.create_connection(server.getsockname(), timeout=60) as client, client.makefile("rwb") as stream:
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        print(client.getpeername() == server.getsockname(), client.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY))
        stream.write(b"hello\n")
        stream.flush()
        print(stream.readline(), client.family, client.type, client.gettimeout())
        for timeout in 0.01, 0:
            client.settimeout(timeout)
            try:
                client.recv(1)
            except OSError as error:
                print(type(error).__name__)
    thread.join()

with socket.socket(type=socket.SOCK_DGRAM) as own:
    own.bind(("127.0.0.1", 0))
    own.sendto(b"datagram", own.getsockname())
    buffer = bytearray(4)
    count, sender = own.recvfrom_into(buffer)
    print(count, buffer, sender == own.getsockname())

left, right = socket.socketpair()
with left, right:
    reading, writing = os.pipe()
    left.sendmsg([b"a", b"b"], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", [writing]))])
    data, [passed], _, _ = socket.recv_fds(right, 10, 1)
    os.write(passed, b"through a copy")
    print(data, os.read(reading, 99), repr(left.getsockname()))
print(left.fileno())

for attempt in (
    lambda: left.send(b""),
    lambda: socket.socket().bind(("127.0.0.1", 70000)),
    lambda: socket.socket().bind("127.0.0.1"),
    lambda: socket.getaddrinfo("no number", 1, flags=socket.AI_NUMERICHOST),
    lambda: socket.inet_aton("1.2.3.256"),
):
    try:
        attempt()
    except Exception as error:
        print(type(error).__name__, error)
print(socket.getaddrinfo("127.0.0.1", 80, type=socket.SOCK_STREAM))
print(socket.inet_ntop(socket.AF_INET6, socket.inet_pton(socket.AF_INET6, "0:0::1")), socket.inet_aton("1.2"), socket.htons(1))
