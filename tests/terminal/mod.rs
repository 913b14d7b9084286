//! The real command in a pseudo-terminal, with an emulator to show what is on its screen.

use std::io::{Read, Write};
use std::os::fd::AsFd;
use std::path::Path;
use std::process::{Child, ExitStatus};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use pty_process::blocking::{Command, Pty, open};
use tempfile::TempDir;

const ROWS: u16 = 50;
/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Terminal {
    pub screen: vt100::Parser,
    /// Every byte that the command has written.
    pub raw: Vec<u8>,
    /// The command's home and working folder.
    pub home: TempDir,
    keyboard: Pty,
    output: Receiver<Vec<u8>>,
    child: Child,
}

impl Terminal {
    pub fn new() -> Terminal {
        Terminal::with(80, |command| command)
    }

    pub fn with_history_in(folder: &Path) -> Terminal {
        Terminal::with(80, |command| command.env("XDG_STATE_HOME", folder))
    }

    /// Start the command, and wait for its prompt.
    pub fn with(columns: u16, adjust: impl FnOnce(Command) -> Command) -> Terminal {
        let (home, (keyboard, device)) = (TempDir::new().unwrap(), open().unwrap());
        keyboard.resize(pty_process::Size::new(ROWS, columns)).unwrap();
        let command = Command::new(env!("CARGO_BIN_EXE_puffadder")).arg("-q").current_dir(&home);
        let child = adjust(command.env_clear().env("HOME", home.path()).env("TERM", "xterm")).spawn(device).unwrap();
        let (mut reader, (sender, output)) =
            (std::fs::File::from(keyboard.as_fd().try_clone_to_owned().unwrap()), channel());
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(len @ 1..) = reader.read(&mut bytes) {
                let _ = sender.send(bytes[..len].to_vec());
            }
        });
        let mut terminal = Terminal {
            screen: vt100::Parser::new(ROWS.try_into().unwrap(), columns.try_into().unwrap(), 0),
            raw: Vec::new(),
            home,
            keyboard,
            output,
            child,
        };
        terminal.sees(">>>");
        terminal
    }

    /// Send keys all at once, as a paste without brackets comes.
    pub fn keys(&mut self, keys: &str) -> &mut Terminal {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn paste(&mut self, text: &str) -> &mut Terminal {
        self.keys(&format!("\x1b[200~{}\x1b[201~", text.replace('\n', "\r")))
    }

    /// Type a line, and wait for it, its output and the next prompt.
    #[track_caller]
    pub fn enter(&mut self, line: &str, output: &str) -> &mut Terminal {
        self.keys(&format!("{line}\r")).sees(&format!(">>> {line}\n{output}>>>"))
    }

    /// The rows of the screen, without trailing space.
    pub fn text(&self) -> String {
        let rows = self.screen.screen().rows(0, u16::MAX).map(|row| row.trim_end().to_owned());
        Vec::from_iter(rows).join("\n").trim_end().to_owned()
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, is_so: impl Fn(&Terminal) -> bool) -> &mut Terminal {
        while !is_so(self) {
            let Ok(bytes) = self.output.recv_timeout(PATIENCE) else {
                panic!("expected\n{what}\nbut the screen is\n{}", self.text())
            };
            self.screen.process(&bytes);
            self.raw.extend(bytes);
        }
        self
    }

    /// Wait until the screen ends with this.
    #[track_caller]
    pub fn sees(&mut self, ending: &str) -> &mut Terminal {
        self.until(ending, |terminal| terminal.text().ends_with(ending))
    }

    /// The same, with the cursor in this column.
    #[track_caller]
    pub fn sees_at(&mut self, ending: &str, column: u16) -> &mut Terminal {
        let is_so = |it: &Terminal| it.text().ends_with(ending) && it.screen.screen().cursor_position().1 == column;
        self.until(&format!("{ending}\nwith the cursor at {column}"), is_so)
    }

    /// The colour in a column of the cursor's row.
    pub fn colour(&self, column: u16) -> vt100::Color {
        let screen = self.screen.screen();
        screen.cell(screen.cursor_position().0, column).unwrap().fgcolor()
    }

    pub fn status(&mut self) -> ExitStatus {
        wait_timeout::ChildExt::wait_timeout(&mut self.child, PATIENCE).unwrap().expect("it ends")
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
