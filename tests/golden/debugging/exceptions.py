import sys

from _events import show


def fail():
    raise KeyError


def handlers(kind):
    try:
        fail()
    except ValueError:
        pass
    except kind as error:
        pass
    finally:
        pass


def bare():
    try:
        try:
            missing
        except:
            raise
    except:
        pass
    try:
        return 1
    finally:
        pass


class Manager:
    def __enter__(self):
        pass

    def __exit__(self, *details):
        pass

    def __repr__(self):
        return "Manager"


def managed(fails):
    with Manager():
        if fails:
            fail()
        return 2


def groups():
    try:
        fail()
    except* KeyError as error:
        pass
    except* ValueError:
        pass
    return 1


show(groups)
show(handlers, KeyError)
show(handlers, TypeError)
show(bare)
show(managed, False)
show(managed, True)


def broken(frame, event, argument):
    if event == "line":
        raise RuntimeError("from the tracer")
    return broken


for setter, getter, function in (sys.settrace, sys.gettrace, broken), (sys.setprofile, sys.getprofile, lambda *_: 1 / 0):
    try:
        setter(function)
        fail()
    except Exception as error:
        print(repr(error), getter())
