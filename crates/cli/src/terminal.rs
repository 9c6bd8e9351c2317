//! The terminal's mode in which each key arrives as it is pressed.

pub use system::SingleKeys;

#[cfg(unix)]
mod system {
    use std::io::stdin;

    use nix::sys::termios::SpecialCharacterIndices::{VMIN, VSUSP, VTIME};
    use nix::sys::termios::{_POSIX_VDISABLE, LocalFlags, SetArg, Termios, tcgetattr, tcsetattr};

    /// While this lives, keys are neither echoed nor gathered into lines. Ctrl-C still stops us.
    pub struct SingleKeys {
        before: Termios,
    }

    impl SingleKeys {
        pub fn switch_on() -> Option<SingleKeys> {
            let before = tcgetattr(stdin()).ok()?;
            let mut mode = before.clone();
            mode.local_flags.remove(LocalFlags::ICANON | LocalFlags::ECHO);
            mode.control_chars[VMIN as usize] = 1;
            mode.control_chars[VTIME as usize] = 0;
            // Ctrl-Z goes to the program. Suspending would hand the shell a terminal with no echo.
            mode.control_chars[VSUSP as usize] = _POSIX_VDISABLE;
            tcsetattr(stdin(), SetArg::TCSANOW, &mode).ok()?;
            Some(SingleKeys { before })
        }
    }

    impl Drop for SingleKeys {
        fn drop(&mut self) {
            // This fails only if the terminal has gone.
            _ = tcsetattr(stdin(), SetArg::TCSANOW, &self.before);
        }
    }
}

#[cfg(not(unix))]
mod system {
    /// Here the terminal always gives whole lines.
    pub enum SingleKeys {}

    impl SingleKeys {
        pub fn switch_on() -> Option<SingleKeys> {
            None
        }
    }
}
