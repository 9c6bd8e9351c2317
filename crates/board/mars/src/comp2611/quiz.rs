//! The questions that a ghost asks.

use asmlab_devices::Quiz;

use super::shuffle;
use crate::random::Random;

/// The numbers of the questions still to ask. None comes again until all have.
#[derive(Clone, Default)]
pub struct Deck(Vec<u8>);

impl Deck {
    pub fn draw(&mut self, random: &mut Random) -> Quiz {
        if self.0.is_empty() {
            self.0.extend(0..QUESTIONS.len() as u8);
        }
        let number = self.0.swap_remove(random.below(self.0.len() as u32) as usize);
        let (question, choices) = QUESTIONS[usize::from(number)];
        let mut order = [0, 1, 2, 3];
        shuffle(random, &mut order);
        let answer = 1 + order.iter().take_while(|&&choice| choice != 0).count() as u32;
        Quiz { question, choices: order.map(|choice| choices[choice]), answer, is_urgent: false }
    }
}

/// The right choice comes first. None is a number from 1 to 4, which would pass for its key.
#[rustfmt::skip]
const QUESTIONS: &[(&str, [&str; 4])] = &[
    ("Where does jal leave the return address?", ["In $ra", "In $sp", "In $v0", "On the stack"]),
    ("Which register must a procedure put back as it found it?", ["$s0", "$t0", "$a0", "$v0"]),
    ("How many bits long is a MIPS32 instruction?", ["32", "16", "64", "It varies"]),
    ("$t0 holds 5. What does it hold after sll $t0, $t0, 3?", ["40", "15", "8", "125"]),
    ("$t0 holds -8. What does it hold after sra $t0, $t0, 1?", ["-4", "-7", "-16", "2147483644"]),
    ("A byte in memory is 0xFF. What does lb load from it?", ["-1", "255", "0", "-255"]),
    ("An array of words starts at address 1000. Where is the element with index 6?", ["1024", "1006", "1020", "1048"]),
    ("What is 0x2A in decimal?", ["42", "30", "52", "210"]),
    ("What is the lowest number that 8 bits of two's complement can hold?", ["-128", "-127", "-255", "-256"]),
    ("What is -6 in 4 bits of two's complement?", ["1010", "1110", "1001", "0110"]),
    ("After div, which instruction fetches the remainder?", ["mfhi", "mflo", "mthi", "mfc0"]),
    ("Which instruction makes room for three words on the stack?", ["addi $sp, $sp, -12", "addi $sp, $sp, 12", "addi $sp, $sp, -3", "sw $sp, 12($sp)"]),
    ("What does lui $t0, 1 leave in $t0?", ["0x00010000", "0x00000001", "0x10000000", "0x00001000"]),
    ("What is any value XORed with itself?", ["Zero", "One", "The same value", "All ones"]),
    ("Which of these is a pseudo-instruction?", ["blt", "beq", "bne", "slt"]),
    ("How many bits of an instruction name one register?", ["5", "6", "8", "32"]),
    ("What does add do that addu does not?", ["It traps on overflow", "It adds negative numbers", "It sets a carry flag", "It takes a constant"]),
    ("From which address can lw load a word?", ["0x10010004", "0x10010001", "0x10010002", "0x10010006"]),
    ("How many bytes does .asciiz \"ghost\" take?", ["6", "5", "8", "20"]),
    ("How many bits of exponent has a single-precision float?", ["8", "11", "23", "7"]),
    ("Which of these can a binary float hold exactly?", ["0.375", "0.1", "0.3", "0.6"]),
    ("Which gate is enough, by itself, to build any logic circuit?", ["NAND", "AND", "OR", "XOR"]),
    ("How many select lines does a multiplexer with 64 inputs need?", ["6", "5", "8", "32"]),
    ("Which stage of the five-stage pipeline comes right after decoding?", ["Execute", "Fetch", "Memory access", "Write back"]),
    ("Which hazard does forwarding deal with?", ["Data", "Control", "Structural", "Overflow"]),
    ("What does pipelining improve?", ["Instructions finished each second", "The time one instruction takes", "The size of the program", "The speed of memory"]),
    ("A clock runs at 2 GHz. How long is one cycle?", ["0.5 ns", "2 ns", "5 ns", "0.2 ns"]),
    ("A million instructions take 2 cycles each at 1 GHz. How long is that?", ["2 ms", "0.5 ms", "2 s", "1 ms"]),
    ("A cache has blocks of 64 bytes. How many bits is the offset within one?", ["6", "5", "8", "64"]),
    ("A loop reads an array from start to end. What helps the cache most?", ["Spatial locality", "Temporal locality", "Write-through", "Branch prediction"]),
    ("A hit takes 1 cycle and a miss 50 more. One access in ten misses. What is the average?", ["6 cycles", "5 cycles", "11 cycles", "25.5 cycles"]),
    ("Half of a program is made infinitely fast. How much faster is the whole?", ["Twice as fast", "Half as fast again", "Four times as fast", "Infinitely faster"]),
];

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_question_comes_once_and_its_answer_follows_the_shuffle() {
        let (mut deck, mut random) = (Deck::default(), Random::new(1));
        let asked: Vec<Quiz> = QUESTIONS.iter().map(|_| deck.draw(&mut random)).collect();
        for (question, choices) in QUESTIONS {
            let quiz = asked.iter().find(|quiz| quiz.question == *question).unwrap();
            assert_eq!(quiz.choices[quiz.answer as usize - 1], choices[0]);
        }
        assert_eq!(asked.iter().map(|quiz| quiz.answer).collect::<BTreeSet<_>>().len(), 4);
    }
}
