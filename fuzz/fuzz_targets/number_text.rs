//! Reading numbers from text. What is read must come back the same from its own text.
#![no_main]

const SCRIPT: &str = r#"
READERS = [(float, repr), (complex, repr), (float.fromhex, float.hex), (int, str), (lambda text: int(text, 0), hex)]
READERS += [(lambda text: int(text, 16), hex), (lambda text: int(text, 36), None)]
def check(data):
    for text in data, data.decode(errors='surrogateescape'):
        for read, write in READERS:
            try: number = read(text)
            except ValueError, TypeError, OverflowError: continue
            assert not write or write(read(write(number))) == write(number), text
"#;

libfuzzer_sys::fuzz_target!(|input: &[u8]| puffadder_fuzz::check(SCRIPT, input));
