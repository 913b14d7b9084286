import sys

monitoring, events = sys.monitoring, sys.monitoring.events


def numbers():
    yield 1


def work():
    total = 0
    for n in numbers():
        total += n
    try:
        {}[0]
    except KeyError:
        return total


def refused(function, *arguments):
    try:
        function(*arguments)
    except ValueError as error:
        print(error)


refused(monitoring.set_events, 3, events.LINE)
refused(monitoring.get_tool, 6)
monitoring.use_tool_id(3, "test")
refused(monitoring.use_tool_id, 3, "other")
refused(monitoring.set_local_events, 3, work.__code__, events.RAISE)
refused(monitoring.register_callback, 3, events.RAISE | events.LINE, None)

wanted = 0
for name in "PY_START PY_RESUME PY_YIELD PY_RETURN".split():
    wanted |= getattr(events, name)
    monitoring.register_callback(3, getattr(events, name), lambda code, _, *more, name=name: print(name, code.co_name, *more))
monitoring.set_events(3, wanted)
work()
monitoring.clear_tool_id(3)

monitoring.register_callback(3, events.LINE, lambda code, line: print(line, end=" ") or monitoring.DISABLE)
monitoring.set_local_events(3, work.__code__, events.LINE)
for _ in range(2):
    work()
    work()
    monitoring.restart_events()
    print(monitoring.get_local_events(3, work.__code__), monitoring.get_events(3), monitoring.get_tool(3))
monitoring.free_tool_id(3)
work()
print(monitoring.get_tool(3))
