//! The same small programs in each ISA, for testing what should not depend on the ISA.

pub struct Isa {
    pub machine: &'static str,
    /// What comes before and after the lines below, to make a whole program that exits.
    start: &'static str,
    end: &'static str,
    /// Reads a key, without echo.
    pub read: &'static str,
    /// What must be typed after a key before the program gets it.
    after_key: &'static str,
    /// Adds one to the key.
    pub change: &'static str,
    /// Prints the key.
    pub print: &'static str,
    /// Goes to the label `again`.
    pub repeat: &'static str,
    /// Changes a register, so that a loop cannot be proved endless.
    pub count: &'static str,
    pub fault: &'static str,
    /// The register that holds the key.
    pub register: &'static str,
}

pub const LC3: Isa = Isa {
    machine: "lc3-2e",
    start: ".ORIG x3000",
    end: "HALT\n.END",
    read: "GETC",
    after_key: "",
    change: "ADD R0, R0, #1",
    print: "OUT",
    repeat: "BRnzp again",
    count: "ADD R2, R2, #1",
    fault: "RTI",
    register: "r0",
};

pub const MIPS: Isa = Isa {
    machine: "mars",
    start: ".text",
    end: "li $v0, 10\nsyscall",
    read: "li $v0, 12\nsyscall\nmove $a0, $v0",
    after_key: "\n",
    change: "addiu $a0, $a0, 1",
    print: "li $v0, 11\nsyscall",
    repeat: "j again",
    count: "addiu $t0, $t0, 1",
    fault: "lw $t0, 0($zero)",
    register: "a0",
};

pub const X86: Isa = Isa {
    machine: "pc",
    start: "org 100h",
    end: "mov ax, 4C00h\nint 21h",
    read: "mov ah, 8\nint 21h\nmov dl, al",
    after_key: "",
    change: "inc dl",
    print: "mov ah, 2\nint 21h",
    repeat: "jmp again",
    count: "inc esi",
    fault: "div bh",
    register: "dl",
};

pub const ISAS: [Isa; 3] = [LC3, MIPS, X86];

impl Isa {
    /// The first of `parts` is on line 2.
    pub fn program(&self, parts: &[&str]) -> String {
        format!("{}\n{}\n{}\n", self.start, parts.join("\n"), self.end)
    }

    /// What to type for `read` to get each of these.
    pub fn keys(&self, keys: &str) -> String {
        keys.chars().map(|key| format!("{key}{}", self.after_key)).collect()
    }

    /// Reads a key and prints the one after it.
    pub fn next_key(&self) -> String {
        self.program(&[self.read, self.change, self.print])
    }

    /// Prints each key that it reads, and never ends.
    pub fn echo(&self) -> String {
        self.program(&["again:", self.read, self.print, self.repeat])
    }

    /// Prints the first key for ever.
    pub fn flood(&self) -> String {
        self.program(&[self.read, "again:", self.print, self.repeat])
    }

    /// Prints a key, and then counts for ever.
    pub fn busy(&self) -> String {
        self.program(&[self.read, self.print, "again:", self.count, self.repeat])
    }
}
