/// An operation on two 32-bit values. Each is total, so that no back end can crash on one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Add,
    Sub,
    Mul,
    /// The upper half of the 64-bit product.
    MulHigh,
    MulHighSigned,
    /// Dividing by zero divides by one instead. So do the other three divisions.
    Div,
    DivSigned,
    Rem,
    RemSigned,
    And,
    Or,
    Xor,
    /// Shifts use the low five bits of the count.
    Shl,
    Shr,
    ShrSigned,
    /// Comparisons give 0 or 1.
    Equal,
    NotEqual,
    Less,
    LessSigned,
}

impl Op {
    #[inline(always)]
    pub fn apply(self, a: u32, b: u32) -> u32 {
        let (signed_a, signed_b) = (a as i32, b as i32);
        match self {
            Op::Add => a.wrapping_add(b),
            Op::Sub => a.wrapping_sub(b),
            Op::Mul => a.wrapping_mul(b),
            Op::MulHigh => ((u64::from(a) * u64::from(b)) >> 32) as u32,
            Op::MulHighSigned => ((i64::from(signed_a) * i64::from(signed_b)) >> 32) as u32,
            Op::Div => a / b.max(1),
            Op::DivSigned => signed_a.wrapping_div(b.max(1) as i32) as u32,
            Op::Rem => a % b.max(1),
            Op::RemSigned => signed_a.wrapping_rem(b.max(1) as i32) as u32,
            Op::And => a & b,
            Op::Or => a | b,
            Op::Xor => a ^ b,
            Op::Shl => a.wrapping_shl(b),
            Op::Shr => a.wrapping_shr(b),
            Op::ShrSigned => signed_a.wrapping_shr(b) as u32,
            Op::Equal => u32::from(a == b),
            Op::NotEqual => u32::from(a != b),
            Op::Less => u32::from(a < b),
            Op::LessSigned => u32::from(signed_a < signed_b),
        }
    }
}
