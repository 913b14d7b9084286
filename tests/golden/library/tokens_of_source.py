import inspect
import io
import tokenize

SOURCE = '''\
# first
if é: # why

    x = (1.5, \\
      f"a{{{b!r:>{c}}d" t'{e}',
      """s
t""")
  # odd
$y'''

for source in SOURCE, "a = (1,\n", "'''a\n", "if a:\n    b\n  c\n":
    try:
        for token in tokenize.generate_tokens(io.StringIO(source).readline):
            if token.string or token.type != tokenize.FSTRING_MIDDLE:
                print(tokenize.tok_name[token.exact_type], *map(repr, token[1:]))
    except (tokenize.TokenError, IndentationError) as error:
        print(error.args[0])


class Sample:
    def method(self, a: int, *b, c=1) -> str:
        return len(SOURCE)  # the end


print(inspect.getsource(Sample), inspect.signature(Sample().method), inspect.getclosurevars(Sample.method).builtins)
