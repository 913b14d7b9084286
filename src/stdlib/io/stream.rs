//! A buffered stream of bytes over a file, a standard stream or memory. It runs no Python code.
//!
//! Text and binary access share this one buffer, so `sys.stdin` and its `.buffer` can be mixed.

use std::fs::File;
use std::io::{self, ErrorKind, IsTerminal, Read, Seek, SeekFrom, Write};

use crate::prelude::*;

const BUFFER: usize = 64 << 10;

pub enum Device {
    File(File),
    Stdin,
    Stdout,
    Stderr,
    /// There is nothing behind the buffer, which holds all the bytes.
    Memory,
}

pub struct Stream {
    pub device: Device,
    /// What has been read from the device; the part before `consumed` has been handed on.
    held: Vec<u8>,
    consumed: usize,
    unwritten: Vec<u8>,
}

/// Do a system call, again if a signal other than Ctrl-C cuts it short.
fn patiently<T>(mut call: impl FnMut() -> io::Result<T>) -> PyResult<T> {
    loop {
        check_interrupt()?;
        match call() {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            outcome => return Ok(outcome?),
        }
    }
}

impl Device {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Device::File(file) => file.write(bytes),
            // Rust's own writer takes a closed descriptor for a success, and carries on after Ctrl-C.
            Device::Stdout => io::stdout().flush().and_then(|()| Ok(rustix::io::write(io::stdout(), bytes)?)),
            Device::Stderr => io::stderr().write(bytes),
            Device::Stdin | Device::Memory => Err(ErrorKind::Unsupported.into()),
        }
    }

    pub fn is_terminal(&self) -> bool {
        match self {
            Device::File(file) => file.is_terminal(),
            Device::Stdin => io::stdin().is_terminal(),
            Device::Stdout => io::stdout().is_terminal(),
            Device::Stderr => io::stderr().is_terminal(),
            Device::Memory => false,
        }
    }

    pub fn descriptor(&self) -> Option<i32> {
        match self {
            Device::File(file) => Some(std::os::fd::AsRawFd::as_raw_fd(file)),
            Device::Stdin => Some(0),
            Device::Stdout => Some(1),
            Device::Stderr => Some(2),
            _ => None,
        }
    }
}

impl Stream {
    pub fn new(device: Device) -> Stream {
        Stream { device, held: Vec::new(), consumed: 0, unwritten: Vec::new() }
    }

    pub fn in_memory(bytes: &[u8]) -> PyResult<Stream> {
        let mut stream = Stream::new(Device::Memory);
        stream.held.try_reserve_exact(bytes.len())?;
        stream.held.extend_from_slice(bytes);
        Ok(stream)
    }

    /// All the bytes of a stream in memory.
    pub fn contents(&self) -> &[u8] {
        &self.held
    }

    /// What can be read without asking the device.
    #[inline]
    pub fn available(&self) -> &[u8] {
        self.held.get(self.consumed..).unwrap_or_default()
    }

    #[inline]
    pub fn take(&mut self, len: usize) -> &[u8] {
        self.consumed += len;
        self.held.get(self.consumed - len..self.consumed).unwrap_or_default()
    }

    /// Read more from the device, and say whether there was any.
    pub fn fill(&mut self) -> PyResult<bool> {
        match self.device {
            Device::File(_) => self.flush()?,
            // Whoever is to answer must first see the question.
            Device::Stdin => super::flush_standard_output()?,
            _ => return Ok(false),
        }
        self.held.drain(..std::mem::take(&mut self.consumed));
        let len = self.held.len();
        self.held.try_reserve(BUFFER)?;
        self.held.resize(len + BUFFER, 0);
        let count = patiently(|| match &mut self.device {
            Device::File(file) => file.read(&mut self.held[len..]),
            _ => io::stdin().read(&mut self.held[len..]),
        });
        self.held.truncate(len + *count.as_ref().unwrap_or(&0));
        Ok(count? > 0)
    }

    /// Make `limit` bytes available, or all that are left, and say how many of them there are.
    pub fn gather(&mut self, limit: usize) -> PyResult<usize> {
        while self.available().len() < limit && self.fill()? {}
        Ok(self.available().len().min(limit))
    }

    /// Make the bytes up to the first that `find` finds available, and give its offset.
    #[inline]
    pub fn gather_until(&mut self, find: impl Fn(&[u8]) -> Option<usize>) -> PyResult<Option<usize>> {
        let mut searched = 0;
        loop {
            if let Some(offset) = find(&self.available()[searched..]) {
                return Ok(Some(searched + offset));
            }
            searched = self.available().len();
            if !self.fill()? {
                return Ok(None);
            }
        }
    }

    #[inline]
    pub fn write(&mut self, bytes: &[u8]) -> PyResult<()> {
        if self.held.is_empty() && bytes.len() <= self.unwritten.capacity() - self.unwritten.len() {
            self.unwritten.extend_from_slice(bytes);
            return Ok(());
        }
        self.write_slowly(bytes)
    }

    fn write_slowly(&mut self, bytes: &[u8]) -> PyResult<()> {
        if let Device::Memory = self.device {
            let end = self.consumed.checked_add(bytes.len()).ok_or_else(Error::memory)?;
            self.held.try_reserve(end.saturating_sub(self.held.len()))?;
            self.held.resize(end.max(self.held.len()), 0);
            self.held[std::mem::replace(&mut self.consumed, end)..end].copy_from_slice(bytes);
            return Ok(());
        }
        if !self.held.is_empty() {
            self.seek(SeekFrom::Current(0))?;
        }
        if self.unwritten.len() + bytes.len() > BUFFER {
            self.flush()?;
        }
        self.unwritten.try_reserve(bytes.len().max(self.unwritten.len()).max(256))?;
        self.unwritten.extend_from_slice(bytes);
        if bytes.len() > BUFFER { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> PyResult<()> {
        while !self.unwritten.is_empty() {
            // Ctrl-C must not lose output, so it is looked for only when it cuts a write short.
            match self.device.write(&self.unwritten) {
                Ok(0) => return Err(io::Error::from(ErrorKind::WriteZero).into()),
                Ok(count) if count == self.unwritten.len() => self.unwritten.clear(),
                Ok(count) => {
                    self.unwritten.drain(..count);
                    check_interrupt()?;
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => check_interrupt()?,
                Err(error) => {
                    self.unwritten.clear();
                    return Err(error.into());
                }
            }
        }
        if self.unwritten.capacity() > 4 * BUFFER {
            self.unwritten = Vec::new();
        }
        Ok(())
    }

    pub fn position(&mut self) -> PyResult<u64> {
        let (ahead, behind) = (self.available().len() as u64, self.unwritten.len() as u64);
        match &mut self.device {
            Device::Memory => Ok(self.consumed as u64),
            Device::File(file) => Ok((file.stream_position()? + behind).saturating_sub(ahead)),
            _ => Err(super::unsupported("underlying stream is not seekable")),
        }
    }

    pub fn seek(&mut self, target: SeekFrom) -> PyResult<u64> {
        self.flush()?;
        let here = self.position()?;
        let target = if let SeekFrom::Current(offset) = target {
            SeekFrom::Start(here.saturating_add_signed(offset))
        } else {
            target
        };
        if let Device::File(file) = &mut self.device {
            (self.consumed, self.held) = (0, Vec::new());
            return Ok(file.seek(target)?);
        }
        self.consumed = match target {
            SeekFrom::Start(position) => position.min(isize::MAX as u64) as usize,
            SeekFrom::End(offset) | SeekFrom::Current(offset) => self.held.len().saturating_add_signed(offset as isize),
        };
        Ok(self.consumed as u64)
    }

    pub fn truncate(&mut self, len: u64) -> PyResult<()> {
        self.seek(SeekFrom::Current(0))?;
        match &self.device {
            Device::File(file) => file.set_len(len)?,
            _ => self.held.truncate(len as usize),
        }
        Ok(())
    }
}
