import contextvars
import threading

name = contextvars.ContextVar("name", default="nobody")
token = name.set("first")
snapshot = contextvars.copy_context()
with name.set("second"):
    print(name.get(), snapshot[name], snapshot.run(name.get), contextvars.Context().run(name.get))
snapshot.run(name.set, "third")
print(name.get(), [(variable.name, value) for variable, value in snapshot.items()], token.old_value)
thread = threading.Thread(target=lambda: print(name.get()))
thread.start()
thread.join()
name.reset(token)
for attempt in lambda: name.reset(token), lambda: snapshot.run(snapshot.run, int), contextvars.ContextVar("x").get:
    try:
        attempt()
    except Exception as error:
        print(type(error).__name__)
