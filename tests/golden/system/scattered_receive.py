import socket

one, other = socket.socketpair()
one.sendall(b"abcdefg")
head, tail = bytearray(2), bytearray(8)
print(other.recvmsg_into([head, memoryview(tail)[1:]]), head, tail)
one.close(), other.close()
