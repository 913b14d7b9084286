//! `format`, `str.format` and `%`. `str.format` must agree with `string.Formatter`.
#![no_main]

const SCRIPT: &str = r#"
import re, string
VALUES = 0, -1234567, 2**70, True, -0.0, 1234.5678, 1e22, 5e-324, float('nan'), 1.5 - 2j, 'é日\ud800'
REFUSALS = ValueError, TypeError, OverflowError, LookupError, AttributeError

def is_huge(spec):
    "A width of millions only asks for that much text. From 20 digits on it is refused, which is worth trying."
    numbers = re.findall(r'\d+', spec.encode(errors='replace').decode())
    return any(10**4 <= int(digits) < 10**19 for digits in numbers)

class Modest(string.Formatter):
    "Sees each spec once its nested fields are filled in, which can spell a huge width from small parts."
    def format_field(self, value, spec):
        if is_huge(spec): raise MemoryError
        return format(value, spec)

def attempt(use, *args, **keywords):
    try: return use(*args, **keywords)
    except REFUSALS: return None

def check(data):
    text = data.decode(errors='surrogateescape')
    if is_huge(text): return
    for value in VALUES:
        attempt(format, value, text)
        for template in text, data:
            for operand in value, (5, value), {'a': value, b'a': value}:
                attempt(template.__mod__, operand)
        try: expected = attempt(Modest().format, text, value, 7, a=[value])
        except MemoryError: continue
        # A refusal may have come before it saw every spec.
        if expected is None and re.search(rb'{[^}]*{', data): continue
        got = attempt(text.format, value, 7, a=[value])
        # An attribute's text may hold its address.
        assert None in (got, expected) or got == expected or '.' in text, text
"#;

libfuzzer_sys::fuzz_target!(|input: &[u8]| puffadder_fuzz::check(SCRIPT, input));
