import os
import sys

status = os.stat(__file__)
kinds = [type(each) for each in (sys.version_info, sys.flags, sys.float_info, sys.int_info, sys.hash_info, status)]
for kind in *kinds, os.terminal_size:
    print(kind, kind.__bases__, kind.n_sequence_fields, kind.n_fields, kind.n_unnamed_fields, kind.__match_args__)
print(status == os.stat(__file__), status[8] == status.st_mtime_ns // 10**9, status.st_blksize > 0)
made = os.stat_result(range(10))
print(made, made.st_ctime, made.st_rdev, os.terminal_size((80, 24)), sys.version_info >= (3, 14))
match sys.version_info:
    case (3, minor, *_):
        print(minor)
for code in "kinds[0]()", "made.__replace__(st_size=1)", "os.terminal_size([1])", "setattr(made, 'st_size', 1)":
    try:
        eval(code)
    except (TypeError, AttributeError) as error:
        print(type(error).__name__, error)
