use asmlab_machine::Device;

/// A stream of printed bytes, in the board's own character set. It has no cursor or screen.
#[derive(Clone, Debug, Default)]
pub struct Console {
    output: Vec<u8>,
    count: u64,
}

impl Device for Console {}

impl Console {
    pub fn print(&mut self, bytes: &[u8]) {
        self.output.extend_from_slice(bytes);
        self.count += bytes.len() as u64;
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
