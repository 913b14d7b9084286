import array
import fcntl
import locale
import os
import resource
import signal
import termios
import tty

controller, terminal = os.openpty()
print(os.isatty(terminal), os.get_inheritable(terminal), os.ttyname(terminal) == os.ptsname(controller))
termios.tcsetwinsize(terminal, (24, 100))
size = array.array("H", [0] * 4)
print(fcntl.ioctl(terminal, termios.TIOCGWINSZ, size), size, os.get_terminal_size(terminal))
before = tty.setraw(terminal)
print(bool(before[3] & termios.ECHO), bool(termios.tcgetattr(terminal)[3] & termios.ECHO), before[6][termios.VINTR])

reading, writing = os.pipe()
try:
    termios.tcgetattr(reading)
except termios.error as error:
    print(error)
fcntl.fcntl(writing, fcntl.F_SETFL, os.O_NONBLOCK)
parts = bytearray(2), bytearray(5)
print(os.get_blocking(writing), os.writev(writing, [b"abc", b"d"]), os.readv(reading, parts), parts)

signal.signal(signal.SIGUSR1, lambda *_: print("handled"))
signal.set_wakeup_fd(writing)
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
signal.raise_signal(signal.SIGUSR1)
print(signal.sigpending() == {signal.SIGUSR1})
signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGUSR1])
print(os.read(reading, 9) == bytes([signal.SIGUSR1]), signal.set_wakeup_fd(-1) == writing)

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
print(resource.getrlimit(resource.RLIMIT_CORE), resource.getpagesize() == os.sysconf("SC_PAGESIZE"))
if (child := os.fork()) == 0:
    os._exit(3)
print(os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT).si_status, type(os.wait4(child, 0)[2]).__name__)

print(locale.setlocale(locale.LC_ALL, "C"), locale.localeconv()["grouping"], locale.nl_langinfo(locale.MON_2))
print(sorted("baB", key=locale.strxfrm), locale.strcoll("a", "b") < 0)
