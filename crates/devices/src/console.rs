use asmlab_machine::Device;

/// A stream of printed bytes, in the board's own character set. It has no cursor or screen.
#[derive(Clone, Debug, Default)]
pub struct Console {
    output: Vec<u8>,
    count: u64,
    /// What has been written to standard error, if a front end keeps that apart.
    pub errors: Option<Vec<u8>>,
}

impl Device for Console {}

impl Console {
    pub fn print(&mut self, bytes: &[u8]) {
        self.output.extend_from_slice(bytes);
        self.count += bytes.len() as u64;
    }

    pub fn print_error(&mut self, bytes: &[u8]) {
        match &mut self.errors {
            Some(errors) => errors.extend_from_slice(bytes),
            None => self.print(bytes),
        }
    }

    /// How many bytes have been printed in all.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// What has been printed and not yet taken.
    pub fn output(&self) -> &[u8] {
        &self.output
    }

    pub fn take_output(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.output)
    }
}
