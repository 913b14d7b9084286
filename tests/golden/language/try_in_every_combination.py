for body in ["pass", "return 'b'", "break", "continue", "raise KeyError", "raise OSError"]:
    for handler in ["pass", "return 'h'", "break", "continue", "raise"]:
        for last in ["pass", "return 'f'", "break", "continue", "raise IndexError"]:
            exec(f"""
class M:
    def __enter__(s): log.append("(")
    def __exit__(s, t, v, tb): log.append(")" + (t.__name__[0] if t else ""))
def f():
    for i in "12":
        with M():
            try: log.append(i); {body}
            except KeyError as e: log.append("x"); {handler}
            else: log.append("e")
            finally: log.append("f"); (lambda: 0)()
            try: {body}
            except KeyError: {handler}
            finally: exec("{last if last.startswith("raise") else "pass"}")
    else: log.append("done")
""")
            log = []
            try: log.append(str(f()))
            except Exception as e: log.append(f"{e!r}<{e.__context__!r}")
            print("".join(log), end=" ")
        print()
