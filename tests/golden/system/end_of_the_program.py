import atexit
import os
import signal
import threading
import time


exec("""def spin():
    while True:
        pass""", apart := {})


def last_words():
    threading.main_thread().join()
    print("a thread outlives the main one")


class Noisy:
    def __del__(self, print=print):
        print("finalizer")


def set_handler():
    try:
        signal.signal(signal.SIGUSR1, signal.SIG_IGN)
    except ValueError as error:
        print(error)
    os.kill(os.getpid(), signal.SIGUSR1)
    handled.wait()
    os.kill(os.getpid(), signal.SIGINT)


handled = threading.Event()
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGUSR1, lambda *_: (print("handled by", threading.current_thread().name), handled.set()))
try:
    threading.Thread(target=set_handler).start()
    time.sleep(60)
except KeyboardInterrupt:
    print("interrupted")

noisy = Noisy()
atexit.register(print, "registered first")
atexit.register(print, "registered", "last", sep="-")
threading.Thread(target=apart["spin"], daemon=True).start()
threading.Thread(target=threading.Event().wait, daemon=True).start()
threading.Thread(target=last_words).start()
