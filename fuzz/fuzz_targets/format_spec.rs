//! `format`, `str.format` and `%`.
#![no_main]

const SCRIPT: &str = r#"
VALUES = 0, -1234567, 2**70, True, -0.0, 1234.5678, 1e22, 5e-324, float('nan'), 1.5 - 2j, 'é日\ud800'
def check(data):
    text = data.decode(errors='surrogateescape')
    for value in VALUES:
        for use in (
            lambda: format(value, text), lambda: text.format(value, 7, a=[value]),
            lambda: text % value, lambda: text % (5, value), lambda: data % value, lambda: text % {'a': value},
        ):
            try: use()
            except ValueError, TypeError, OverflowError, LookupError, AttributeError, MemoryError: pass
"#;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // A width of millions only asks for that much text. From 20 digits on it is refused, which is worth trying.
    let text = String::from_utf8_lossy(input);
    let mut numbers = text.split(|letter: char| !letter.is_numeric()).map(|digits| digits.trim_start_matches('0'));
    if !numbers.any(|digits| (5..20).contains(&digits.chars().count())) {
        puffadder_fuzz::check(SCRIPT, input);
    }
});
