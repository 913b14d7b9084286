import os
import threading
import warnings

os.register_at_fork(before=lambda: print("before", flush=True), after_in_child=lambda: print("in the child"))
release = threading.Event()
waiter = threading.Thread(target=release.wait)
waiter.start()
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    child = os.fork()
if child == 0:
    fresh = threading.Thread(target=print, args=[waiter.is_alive(), threading.active_count()], kwargs={"flush": True})
    fresh.start()
    fresh.join()
    os._exit(7)
print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), waiter.is_alive(), [it.category.__name__ for it in caught])
release.set()
