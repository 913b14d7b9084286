//! The scanner, the parser and the compiler, and the report of what they refuse.
#![no_main]

use puffadder::Stage;

libfuzzer_sys::fuzz_target!(|script: &[u8]| {
    // Warnings would drown the fuzzer's own report.
    puffadder_fuzz::with_interpreter("import sys; del sys.stderr", |python| {
        for stage in [Stage::Tokens, Stage::Tree, Stage::Bytecode] {
            if python.dump(stage, script.to_vec(), "<input>").is_err() {
                break;
            }
        }
    });
});
