//! From iced-x86's view of an instruction to ours.

use asmlab_machine::{Cpu, Decoded, Register, Width};
use iced_x86::{
    Code, ConditionCode, Decoder, DecoderOptions, Formatter, MasmFormatter, Mnemonic, OpKind,
    Register as Iced,
};

use crate::instruction::{
    Address, Adjustment, BitChange, Condition, Instruction, Loose, Native, Operand, Operation,
    Repeat, Shift, Sign, StringOperation,
};
use crate::registers::{AX, DS, DX, ES, FS, GS, SS, ZERO};
use crate::{SERVICE_OPCODE, X86, exception, far_pointer, handlers, x87};

const NO_ADDRESS: Address = Address {
    is_used: false,
    width: Width::W16,
    base: ZERO,
    index: ZERO,
    scale_shift: 0,
    displacement: 0,
    segment: DS,
    fixed_segment: 0,
};

pub fn decode(pc: u32, bytes: &[u8]) -> Decoded<Instruction> {
    let (byte_count, instruction) = match service_number(bytes) {
        Some(number) => (3, Instruction { immediate: number.into(), ..bare(Operation::Service) }),
        None => {
            let iced = read(pc, bytes);
            let known = convert(&iced, pc >> 16).or_else(|| coprocessor(&iced, bytes, pc >> 16));
            (iced.len() as u8, known.unwrap_or(bare(Operation::Invalid)))
        }
    };
    let next = far_pointer(pc >> 16, pc.wrapping_add(byte_count.into()));
    let handler = handlers::choose(&instruction);
    Decoded { instruction: Instruction { handler, next, ..instruction }, byte_count, next }
}

pub fn loosen(pc: u32, bytes: &[u8]) -> Option<(Instruction, u8)> {
    use Operation::*;
    let Decoded { instruction, byte_count, next } = decode(pc, bytes);
    let mut decoder = decoder(pc, bytes);
    let iced = decoder.decode();
    let numbers = decoder.get_constant_offsets(&iced);
    #[rustfmt::skip]
    let may_fetch = match instruction.operation {
        Move | Add | AddWithCarry | Subtract | SubtractWithBorrow | Compare | And | Or | Xor | Test
        | Push | MultiplyInto | Shift(_) => true,
        Invalid | Service => false,
        _ => !numbers.has_immediate(),
    };
    let sizes = [numbers.displacement_size(), numbers.immediate_size()].map(|size| size as u8);
    let [displacement, immediate] = sizes.map(|size| (size > 0).then(|| Width::of(size.into())));
    let loose = Loose { displacement, immediate };
    let wraps = next < pc;
    (may_fetch && loose != Loose::NONE && !wraps).then(|| {
        let instruction = Instruction { loose, handler: handlers::general, ..instruction };
        (instruction, byte_count - sizes[0] - sizes[1])
    })
}

pub fn disassemble(pc: u32, bytes: &[u8]) -> String {
    if let Some(number) = service_number(bytes) {
        return format!("service {number:02X}h");
    }
    let mut formatter = MasmFormatter::new();
    formatter.options_mut().set_space_after_operand_separator(true);
    let mut text = String::new();
    formatter.format(&read(pc, bytes), &mut text);
    text
}

fn service_number(bytes: &[u8]) -> Option<u8> {
    bytes.strip_prefix(&SERVICE_OPCODE)?.first().copied()
}

fn read(pc: u32, bytes: &[u8]) -> iced_x86::Instruction {
    decoder(pc, bytes).decode()
}

/// Lenient, since processors before the 386 take LOCK anywhere.
fn decoder(pc: u32, bytes: &[u8]) -> Decoder<'_> {
    Decoder::with_ip(16, bytes, (pc & 0xffff).into(), DecoderOptions::NO_INVALID_CHECK)
}

/// The first byte that is not a prefix.
pub fn opcode(bytes: &[u8]) -> Option<u8> {
    let is_prefix =
        |byte: &u8| matches!(byte, 0x26 | 0x2e | 0x36 | 0x3e | 0x64..=0x67 | 0xf0 | 0xf2 | 0xf3);
    bytes.iter().take(X86::MAX_LENGTH).copied().find(|byte| !is_prefix(byte))
}

fn coprocessor(
    iced: &iced_x86::Instruction,
    bytes: &[u8],
    code_segment: u32,
) -> Option<Instruction> {
    opcode(bytes).filter(|opcode| matches!(opcode, 0xd8..=0xdf))?;
    let uses_memory = iced.op_kinds().any(|kind| kind == OpKind::Memory);
    Some(Instruction {
        address: if uses_memory {
            address(iced, OpKind::Memory, code_segment)?
        } else {
            NO_ADDRESS
        },
        immediate: x87::Order::of(iced).0,
        ..bare(Operation::Coprocessor)
    })
}

pub const fn bare(operation: Operation) -> Instruction {
    Instruction {
        handler: handlers::general,
        operation,
        width: Width::W16,
        operands: [Operand::Immediate; 3],
        address: NO_ADDRESS,
        repeat: Repeat::Once,
        immediate: 0,
        next: 0,
        loose: Loose::NONE,
    }
}

fn convert(iced: &iced_x86::Instruction, code_segment: u32) -> Option<Instruction> {
    let mut instruction = bare(operation(iced)?);
    for index in 0..iced.op_count().min(3) {
        instruction.operands[index as usize] =
            operand(iced, index, code_segment, &mut instruction)?;
    }
    instruction.width = match instruction.operands[0] {
        Operand::Byte(..) => Width::W8,
        Operand::Word(_) | Operand::Immediate => Width::W16,
        Operand::Dword(_) => Width::W32,
        Operand::Memory(width) => width,
    };
    add_implied_details(iced, code_segment, &mut instruction)?;
    Some(instruction)
}

fn operand(
    iced: &iced_x86::Instruction,
    index: u32,
    code_segment: u32,
    into: &mut Instruction,
) -> Option<Operand> {
    let kind = iced.op_kind(index);
    into.immediate = match kind {
        OpKind::Register if iced.op_register(index) == Iced::CS => code_segment,
        OpKind::Register => return register_operand(iced.op_register(index)),
        OpKind::NearBranch16 | OpKind::NearBranch32 => {
            far_pointer(code_segment, iced.near_branch_target() as u32)
        }
        OpKind::FarBranch16 | OpKind::FarBranch32 => {
            far_pointer(iced.far_branch_selector().into(), iced.far_branch32())
        }
        OpKind::Immediate8_2nd => into.immediate,
        OpKind::Immediate8to16 => iced.immediate(index) as u32 & 0xffff,
        OpKind::Immediate8 | OpKind::Immediate16 | OpKind::Immediate32 | OpKind::Immediate8to32 => {
            iced.immediate(index) as u32
        }
        _ => {
            into.address = address(iced, kind, code_segment)?;
            let bytes = iced.memory_size().size();
            return Some(Operand::Memory(Width::of(bytes as u32)));
        }
    };
    Some(Operand::Immediate)
}

fn register_operand(register: Iced) -> Option<Operand> {
    let number = register.number() as u8;
    if register.is_gpr8() {
        Some(Operand::Byte(Register(number % 4), number / 4 * 8))
    } else if register.is_gpr32() {
        Some(Operand::Dword(Register(number)))
    } else {
        word_register(register).map(Operand::Word)
    }
}

fn word_register(register: Iced) -> Option<Register> {
    Some(match register {
        Iced::ES => ES,
        Iced::SS => SS,
        Iced::DS => DS,
        Iced::FS => FS,
        Iced::GS => GS,
        _ if register.is_gpr16() || register.is_gpr32() => Register(register.number() as u8),
        _ => return None,
    })
}

fn address(iced: &iced_x86::Instruction, kind: OpKind, code_segment: u32) -> Option<Address> {
    let (base, index) = (iced.memory_base(), iced.memory_index());
    let is_wide = matches!(kind, OpKind::MemorySegESI | OpKind::MemoryESEDI)
        || base.is_gpr32()
        || index.is_gpr32()
        || iced.memory_displ_size() == 4;
    let (segment, fixed_segment) = match iced.memory_segment() {
        Iced::CS => (ZERO, code_segment as u16),
        other => (word_register(other)?, 0),
    };
    Some(Address {
        is_used: kind == OpKind::Memory,
        width: if is_wide { Width::W32 } else { Width::W16 },
        base: word_register(base).unwrap_or(ZERO),
        index: word_register(index).unwrap_or(ZERO),
        scale_shift: iced.memory_index_scale().ilog2() as u8,
        displacement: iced.memory_displacement32(),
        segment,
        fixed_segment,
    })
}

/// Fills in the operands and sizes that the assembly language leaves unsaid.
fn add_implied_details(
    iced: &iced_x86::Instruction,
    code_segment: u32,
    into: &mut Instruction,
) -> Option<()> {
    use Operation::*;
    let pushed = |count: i32| Width::of((iced.stack_pointer_increment().abs() / count) as u32);
    match into.operation {
        Move if iced.op0_register() == Iced::CS => return None,
        Move if iced.op0_register().is_segment_register() && iced.op1_register().is_gpr32() => {
            into.operands[1] = Operand::Word(word_register(iced.op1_register())?);
        }
        Push | Pop | PushFlags | PopFlags | Call | CallIndirect => into.width = pushed(1),
        CallFar | CallFarIndirect => into.width = pushed(2),
        PushAll | PopAll => into.width = pushed(8),
        Return
        | ReturnFar
        | InterruptReturn
        | Leave
        | Native(self::Native::Enter { .. })
        | JumpFarIndirect => {
            use Code::*;
            let is_wide = matches!(
                iced.code(),
                Retnd
                    | Retnd_imm16
                    | Retfd
                    | Retfd_imm16
                    | Iretd
                    | Leaved
                    | Enterd_imm16_imm8
                    | Jmp_m1632
            );
            into.width = if is_wide { Width::W32 } else { Width::W16 };
        }
        Loop(_) | JumpIfCountZero => {
            use Code::*;
            let counts_in_ecx = iced.mnemonic() == Mnemonic::Jecxz
                || matches!(
                    iced.code(),
                    Loop_rel8_16_ECX
                        | Loop_rel8_32_ECX
                        | Loope_rel8_16_ECX
                        | Loope_rel8_32_ECX
                        | Loopne_rel8_16_ECX
                        | Loopne_rel8_32_ECX
                );
            into.width = if counts_in_ecx { Width::W32 } else { Width::W16 };
        }
        MoveSigned | SpreadSign if iced.op_count() == 0 => {
            (into.width, into.operands[0], into.operands[1]) = match iced.mnemonic() {
                Mnemonic::Cbw => (Width::W16, Operand::Word(AX), Operand::Byte(AX, 0)),
                Mnemonic::Cwde => (Width::W32, Operand::Dword(AX), Operand::Word(AX)),
                Mnemonic::Cwd => (Width::W16, Operand::Word(DX), Operand::Word(AX)),
                _ => (Width::W32, Operand::Dword(DX), Operand::Dword(AX)),
            };
        }
        MultiplyInto if iced.op_count() == 2 => into.operands[2] = into.operands[0],
        Shift(_) if iced.op_count() == 2 => into.operands[2] = into.operands[1],
        Interrupt if iced.mnemonic() == Mnemonic::Int3 => into.immediate = 3,
        Interrupt if iced.mnemonic() == Mnemonic::Int1 => {
            into.immediate = exception::SINGLE_STEP.into()
        }
        LoadAddress | Translate | BitTest(_) => into.address.is_used = false,
        String(_) => {
            into.width = Width::of(iced.memory_size().size() as u32);
            into.immediate = far_pointer(code_segment, iced.ip32());
            if iced.has_repne_prefix() {
                into.repeat = Repeat::WhileNotEqual;
            } else if iced.has_repe_prefix() {
                into.repeat = Repeat::WhileEqual;
            }
        }
        _ => {}
    }
    Some(())
}

fn condition(iced: &iced_x86::Instruction) -> Condition {
    Condition(iced.condition_code() as u8 - ConditionCode::o as u8)
}

fn operation(iced: &iced_x86::Instruction) -> Option<Operation> {
    use {self::Native as N, self::Shift as S, Mnemonic as M, Operation::*};
    if iced.is_string_instruction() {
        return Some(String(string_operation(iced.mnemonic())));
    }
    Some(match iced.mnemonic() {
        M::Mov | M::Movzx => Move,
        M::Movsx | M::Cbw | M::Cwde => MoveSigned,
        M::Cmovo
        | M::Cmovno
        | M::Cmovb
        | M::Cmovae
        | M::Cmove
        | M::Cmovne
        | M::Cmovbe
        | M::Cmova
        | M::Cmovs
        | M::Cmovns
        | M::Cmovp
        | M::Cmovnp
        | M::Cmovl
        | M::Cmovge
        | M::Cmovle
        | M::Cmovg => MoveIf(condition(iced)),
        M::Cwd | M::Cdq => SpreadSign,
        M::Lea => LoadAddress,
        M::Lds => LoadFarPointer(DS),
        M::Les => LoadFarPointer(ES),
        M::Lss => LoadFarPointer(SS),
        M::Lfs => LoadFarPointer(FS),
        M::Lgs => LoadFarPointer(GS),
        M::Xchg => Exchange,
        M::Xadd => ExchangeAndAdd,
        M::Cmpxchg => CompareAndExchange,
        M::Bswap => SwapBytes,
        M::Xlatb => Translate,
        M::Salc => SetFromCarry,
        M::Seto
        | M::Setno
        | M::Setb
        | M::Setae
        | M::Sete
        | M::Setne
        | M::Setbe
        | M::Seta
        | M::Sets
        | M::Setns
        | M::Setp
        | M::Setnp
        | M::Setl
        | M::Setge
        | M::Setle
        | M::Setg => SetIf(condition(iced)),

        M::Add => Add,
        M::Adc => AddWithCarry,
        M::Sub => Subtract,
        M::Sbb => SubtractWithBorrow,
        M::Cmp => Compare,
        M::And => And,
        M::Or => Or,
        M::Xor => Xor,
        M::Test => Test,
        M::Inc => Increment,
        M::Dec => Decrement,
        M::Neg => Negate,
        M::Not => Not,
        M::Mul => Multiply(Sign::Unsigned),
        M::Imul if iced.op_count() == 1 => Multiply(Sign::Signed),
        M::Imul => MultiplyInto,
        M::Div => Divide(Sign::Unsigned),
        M::Idiv => Divide(Sign::Signed),
        M::Shl | M::Sal => Shift(S::Left),
        M::Shr => Shift(S::Right),
        M::Sar => Shift(S::RightSigned),
        M::Shld => Shift(S::DoubleLeft),
        M::Shrd => Shift(S::DoubleRight),
        M::Rol => Shift(S::RotateLeft),
        M::Ror => Shift(S::RotateRight),
        M::Rcl => Shift(S::RotateLeftThroughCarry),
        M::Rcr => Shift(S::RotateRightThroughCarry),
        M::Bt => BitTest(BitChange::None),
        M::Bts => BitTest(BitChange::Set),
        M::Btr => BitTest(BitChange::Reset),
        M::Btc => BitTest(BitChange::Flip),

        M::Push => Push,
        M::Pop => Pop,
        M::Pusha | M::Pushad => PushAll,
        M::Popa | M::Popad => PopAll,
        M::Pushf | M::Pushfd => PushFlags,
        M::Popf | M::Popfd => PopFlags,
        M::Leave => Leave,

        M::Jmp if iced.is_jmp_near_indirect() => JumpIndirect,
        M::Jmp if iced.is_jmp_far_indirect() => JumpFarIndirect,
        M::Jmp => Jump,
        _ if iced.is_jcc_short_or_near() => JumpIf(condition(iced)),
        M::Jcxz | M::Jecxz => JumpIfCountZero,
        M::Loop => Loop(None),
        M::Loope => Loop(Some(true)),
        M::Loopne => Loop(Some(false)),
        M::Call if iced.is_call_near() => Call,
        M::Call if iced.is_call_near_indirect() => CallIndirect,
        M::Call if iced.is_call_far() => CallFar,
        M::Call => CallFarIndirect,
        M::Ret => Return,
        M::Retf => ReturnFar,
        M::Int | M::Int1 | M::Int3 => Interrupt,
        M::Iret | M::Iretd => InterruptReturn,

        M::Clc | M::Stc => SetCarry(iced.mnemonic() == M::Stc),
        M::Cmc => FlipCarry,
        M::Cld | M::Std => SetDirection(iced.mnemonic() == M::Std),
        M::Cli | M::Sti => SetInterrupts(iced.mnemonic() == M::Sti),
        M::Lahf => LoadFlags,
        M::Sahf => StoreFlags,
        M::Nop | M::Pause | M::Wait if iced.op_count() == 0 => Nothing,
        M::Hlt => Halt,

        M::Daa => Decimal(Adjustment::PackedSum),
        M::Das => Decimal(Adjustment::PackedDifference),
        M::Aaa => Decimal(Adjustment::UnpackedSum),
        M::Aas => Decimal(Adjustment::UnpackedDifference),
        M::Aam => Decimal(Adjustment::Split),
        M::Aad => Decimal(Adjustment::Join),
        M::Bsf | M::Tzcnt => Native(N::ScanForward),
        M::Bsr | M::Lzcnt => Native(N::ScanReverse),
        M::Enter => Native(N::Enter { level: iced.immediate8_2nd() % 32 }),
        M::Bound => Native(N::Bound),
        M::Into => Native(N::InterruptIfOverflow),
        M::Rdtsc => Native(N::ReadTimeStamp),
        M::Cpuid => Native(N::Identify),
        M::In => Input,
        M::Out => Output,
        _ => return None,
    })
}

fn string_operation(mnemonic: Mnemonic) -> StringOperation {
    use Mnemonic as M;
    match mnemonic {
        M::Movsb | M::Movsw | M::Movsd => StringOperation::Move,
        M::Cmpsb | M::Cmpsw | M::Cmpsd => StringOperation::Compare,
        M::Stosb | M::Stosw | M::Stosd => StringOperation::Store,
        M::Lodsb | M::Lodsw | M::Lodsd => StringOperation::Load,
        M::Scasb | M::Scasw | M::Scasd => StringOperation::Scan,
        M::Insb | M::Insw | M::Insd => StringOperation::Input,
        _ => StringOperation::Output,
    }
}
