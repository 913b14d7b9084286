import sys


def show(function, *arguments):
    """Print the events of a call, with each line as its distance from the function's first."""
    events = []
    first = function.__code__.co_firstlineno

    def trace(frame, event, argument):
        line = frame.f_lineno - first
        if event == "line":
            events.append(str(line))
        elif event == "call":
            events.append(f"{frame.f_code.co_name}@{line}(")
        elif event == "return":
            events.append(f"){argument!r}@{line}")
        else:
            events.append(f"{argument[0].__name__}@{line}")
        return trace

    sys.settrace(trace)
    try:
        function(*arguments)
    except Exception:
        pass
    finally:
        sys.settrace(None)
    print(*events)
