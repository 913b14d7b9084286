import contextlib
import io

for question, word in ("modules", "fractions"), ("keywords", "lambda"), ("topics", "SLICINGS"), ("for", "iterate"):
    with contextlib.redirect_stdout(io.StringIO()) as shown:
        help(question)
    print(question, word in shown.getvalue().split())
