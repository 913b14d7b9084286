//! `tell` and `seek` in text.
//!
//! Most places in a file are named by their offset. One where the decoder has a state, or that lies among characters
//! that are decoded together, is named by a *cookie*: a larger int that says how to get there.

use super::TextFile;
use crate::prelude::*;
use crate::stdlib::io::layer::{self, Ability};
use crate::stdlib::io::unsupported;
use crate::types::bytes::frozen_bytes;

/// Go to `start`, give the decoder `flags`, feed it `to_feed` bytes, and skip `to_skip` bytes of the text.
#[derive(Default)]
struct Cookie {
    start: i64,
    flags: u64,
    to_feed: usize,
    to_skip: usize,
    /// The decoder gives that text only if it is told that the file ends there.
    needs_end: bool,
}

impl Cookie {
    fn to_int(&self) -> PyResult<Int> {
        let digits = [self.start as u64, self.flags, self.to_feed as u64, self.to_skip as u64, self.needs_end.into()];
        let bytes: Vec<u8> = digits.into_iter().flat_map(u64::to_le_bytes).collect();
        Int::from_bytes(&bytes, true, false)
    }

    fn of(number: &Int) -> PyResult<Cookie> {
        if number.is_negative() {
            raise!(VALUE_ERROR, "negative seek position {}", number.as_value().repr()?);
        }
        let view = number.view();
        let digit = |index| view.digits().get(index).copied().unwrap_or(0);
        let (Ok(start), ..=5) = (i64::try_from(digit(0)), view.digits().len()) else {
            raise!(OVERFLOW_ERROR, "int too big to convert")
        };
        let to_feed = digit(2) as usize;
        Ok(Cookie { start, flags: digit(1), to_feed, to_skip: digit(3) as usize, needs_end: digit(4) != 0 })
    }
}

impl TextFile {
    fn seekable_buffer(&self) -> PyResult {
        let buffer = self.open_buffer()?;
        if layer::can(&buffer, Ability::Seek)? {
            Ok(buffer)
        } else {
            Err(unsupported("underlying stream is not seekable"))
        }
    }

    pub(super) fn tell(&self) -> PyResult<Int> {
        let buffer = self.seekable_buffer()?;
        if self.is_iterating.get() {
            raise!(OS_ERROR, "telling position disabled by next() call");
        }
        layer::flush(self.as_value())?;
        let mut cookie = Cookie { start: layer::tell(&buffer)?, ..Cookie::default() };
        if let (Some(input), Some(decoded)) = (self.snapshot.get(), self.decoded.get()) {
            cookie.start = (cookie.start - input.items().len() as i64).max(0);
            cookie.flags = self.snapshot_flags.get();
            cookie.to_skip = self.used.get();
            let guess = cookie.to_skip.saturating_mul(input.items().len()) / decoded.as_bytes().len().max(1);
            let (held, flags) = self.coders.decoder_state()?;
            let found = self.leap(&mut cookie, input.items(), guess).and_then(|rest| self.creep(&mut cookie, rest));
            self.coders.set_decoder_state(held.items(), flags).and(found)?;
        }
        cookie.to_int()
    }

    /// Move the cookie's start as far as a few tries from `guess` on allow, and give the input that is left. The
    /// decoder ends up there.
    fn leap<'a>(&self, cookie: &mut Cookie, input: &'a [u8], mut guess: usize) -> PyResult<&'a [u8]> {
        let mut step_back = 1;
        loop {
            self.coders.set_decoder_state(b"", cookie.flags)?;
            let (fed, rest) = input.split_at(guess.min(input.len()));
            if fed.is_empty() {
                return Ok(input);
            }
            let len = self.coders.decode(fed, false)?.as_bytes().len();
            let (held, flags) = self.coders.decoder_state()?;
            if len > cookie.to_skip {
                guess = guess.saturating_sub(step_back);
                step_back *= 2;
            } else if !held.items().is_empty() {
                guess = guess.saturating_sub(held.items().len());
            } else {
                cookie.start += fed.len() as i64;
                cookie.flags = flags;
                cookie.to_skip -= len;
                return Ok(rest);
            }
        }
    }

    /// Feed the decoder byte by byte, moving the cookie's start to each point where it holds none.
    fn creep(&self, cookie: &mut Cookie, input: &[u8]) -> PyResult<()> {
        let mut bytes = input.chunks(1);
        let mut len = 0;
        while len < cookie.to_skip {
            let Some(byte) = bytes.next() else {
                cookie.needs_end = true;
                if len + self.coders.decode(b"", true)?.as_bytes().len() < cookie.to_skip {
                    raise!(OS_ERROR, "can't reconstruct logical file position");
                }
                break;
            };
            len += self.coders.decode(byte, false)?.as_bytes().len();
            cookie.to_feed += 1;
            let (held, flags) = self.coders.decoder_state()?;
            if held.items().is_empty() && len <= cookie.to_skip {
                cookie.start += std::mem::take(&mut cookie.to_feed) as i64;
                cookie.flags = flags;
                cookie.to_skip -= std::mem::take(&mut len);
            }
        }
        Ok(())
    }

    pub(super) fn seek(&self, target: &Value, whence: isize) -> PyResult<Int> {
        let buffer = self.seekable_buffer()?;
        let target = match whence {
            0 => target.to_index()?,
            1 | 2 if !target.equals(&0.into())? => {
                let origin = if whence == 1 { "cur" } else { "end" };
                return Err(unsupported(&format!("can't do nonzero {origin}-relative seeks")));
            }
            1 => self.as_value().call_method(name!("tell"), &[])?.to_index()?,
            2 => {
                layer::flush(self.as_value())?;
                self.forget_what_was_read();
                self.coders.reset_decoder()?;
                let end = layer::seek(&buffer, 0, 2)?;
                self.reset_encoder(end == 0)?;
                return Cookie { start: end, ..Cookie::default() }.to_int();
            }
            _ => raise!(VALUE_ERROR, "invalid whence ({whence}, should be 0, 1 or 2)"),
        };
        self.go_to(&buffer, &Cookie::of(&target)?).map(|()| target)
    }

    fn reset_encoder(&self, is_at_start: bool) -> PyResult<()> {
        if self.writes.get() { self.coders.reset_encoder(is_at_start) } else { Ok(()) }
    }

    fn go_to(&self, buffer: &Value, cookie: &Cookie) -> PyResult<()> {
        layer::flush(self.as_value())?;
        layer::seek(buffer, cookie.start, 0)?;
        self.forget_what_was_read();
        let is_at_start = cookie.start == 0 && cookie.flags == 0;
        if is_at_start { self.coders.reset_decoder() } else { self.coders.set_decoder_state(b"", cookie.flags) }?;
        if cookie.to_skip > 0 || cookie.flags != 0 {
            let input = frozen_bytes(&buffer.call_method(name!("read"), &[cookie.to_feed.into()])?)?;
            let text = self.coders.decode(input.items(), cookie.needs_end)?;
            let rest = text.as_bytes().get(cookie.to_skip..);
            if rest.is_none_or(|rest| rest.first().is_some_and(|byte| byte & 0xC0 == 0x80)) {
                raise!(OS_ERROR, "can't restore logical file position");
            }
            self.set_decoded(text, cookie.to_skip);
            self.snapshot.set(Some(input));
            self.snapshot_flags.set(cookie.flags);
        }
        self.reset_encoder(is_at_start)
    }
}
