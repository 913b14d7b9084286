import copy
import os
import time


def attempt(code):
    try:
        print(code, "->", ascii(eval(code)))
    except Exception as error:
        print(code, "->", type(error).__name__, error)


for zone in "UTC0", "AEST-10AEDT,M10.1.0,M4.1.0/3", "EST5EDT,M3.2.0,M11.1.0":
    os.environ["TZ"] = zone
    time.tzset()
    print(time.tzname, time.timezone, time.altzone, time.daylight, time.ctime(1e9), time.localtime(0).tm_gmtoff)
    print([time.mktime((2024, 11, 3, 1, 30, 0, 0, 0, flag)) for flag in (0, 1)], time.strftime("%Z %z", time.localtime(0)))
noon = (2024, 2, 29, 12, 0, 61, 3, 60, 1)
for code in r"""
time.gmtime(-1.5), time.gmtime(2**40), time.gmtime(True).tm_sec
time.gmtime(1e200)
time.gmtime(2**62)
time.gmtime(float("nan"))
time.gmtime("1")
time.strftime("%a %A %b %B %c %d %e %G-%V %I%p %j %U %W %x %X %y %Z %% %-d é\0\ud800 %", noon)
time.strftime("", noon), len(time.strftime("%c" * 1000, noon))
time.asctime((12345, 0, 0, 0, 0, 0, 0, 0, 0)), time.asctime(noon)
time.strftime("%c", list(noon))
time.strftime("%c", noon[:8])
time.asctime((2024, 13, 1, 0, 0, 0, 0, 0, 0))
time.asctime((2024, 1, 32, 0, 0, 0, 0, 0, 0))
time.asctime((2024, 1, 1, 0, 0, 0, -2, 0, 0))
time.mktime((2**31, 1, 1, 0, 0, 0, 0, 0, 0))
time.mktime(time.localtime(-1))
time.struct_time(noon), time.struct_time(noon).tm_zone, time.struct_time(noon + ("X",), {"tm_gmtoff": 60}).__reduce__()
time.struct_time(noon[:3])
time.struct_time(noon * 2)
time.struct_time(noon, {"tm_year": 1})
time.struct_time(1)
copy.deepcopy(time.localtime(0)).tm_zone, time.localtime(0).__replace__(tm_year=1, tm_zone="Z").__reduce__()
time.localtime(0).__replace__(year=1)
setattr(time.gmtime(0), "tm_zone", "X")
time.struct_time.n_fields, time.struct_time.__match_args__, time.struct_time.__mro__
time.get_clock_info("monotonic").implementation, time.get_clock_info("time").adjustable
time.get_clock_info("sundial")
time.clock_gettime(time.CLOCK_MONOTONIC) <= time.monotonic(), time.thread_time() > 0
time.clock_gettime(12345)
time.sleep(float("nan"))
""".strip().splitlines():
    attempt(code)
