//! Carrying out instructions.

use arbitree_agent::script::MOST_OPERATIONS;
use arbitree_agent::{Context, Value};
use arbitree_ir::live::Sample;

use crate::codec::Memory;
use crate::program::{Address, Instruction, OfTexts, Program, Question};

/// Two floats that differ by more than this, also relative to their size, compare alike with any tolerance of a script's.
const FAR_APART: f64 = 1e-9;

/// One thread's registers for one program. Between calls, only the observation in them counts.
pub(crate) struct Machine {
    pub(crate) program: u64,
    pub(crate) memory: Memory,
    /// The view of the observation that was last loaded from, in all and by field.
    pub(crate) view: u64,
    pub(crate) loaded: Vec<u64>,
    /// The fields that are loaded from that view.
    pub(crate) loaded_bits: u64,
    /// The registers of `this` before the call.
    pub(crate) before: Vec<u64>,
    /// The command or the reason that the call gives.
    pub(crate) answer: Value,
    /// They are kept once the call has succeeded.
    pub(crate) notes: Vec<String>,
    pub(crate) misfit: Option<Sample>,
}

impl Machine {
    pub(crate) fn new(program: &Program) -> Option<Self> {
        let mut machine = Self {
            program: program.id,
            memory: Memory { registers: program.registers.clone(), texts: program.texts.clone() },
            view: 0,
            loaded: vec![0; program.observed.len()],
            loaded_bits: 0,
            before: Vec::new(),
            answer: Value::Unit,
            notes: Vec::new(),
            misfit: None,
        };
        machine.run(program, program.setup, 0, &mut Context::default()).map(|()| machine)
    }

    /// `None` if the call is for the interpreter to make.
    #[inline(never)]
    pub(crate) fn run(
        &mut self,
        program: &Program,
        start: Address,
        operations: u32,
        ctx: &mut Context,
    ) -> Option<()> {
        self.run_here(program, start, operations, ctx)
    }

    /// As [`Self::run`], for a loop over many short calls.
    #[inline(always)]
    pub(crate) fn run_here(
        &mut self,
        program: &Program,
        start: Address,
        operations: u32,
        ctx: &mut Context,
    ) -> Option<()> {
        let (mut next, mut operations) = (start as usize, operations);
        loop {
            match compute(&program.code, &mut self.memory.registers, &mut next, &mut operations)? {
                Instruction::End => return Some(()),
                instruction => self.reach_out(*instruction, program, ctx)?,
            }
        }
    }

    #[inline(never)]
    fn reach_out(&mut self, instruction: Instruction, program: &Program, ctx: &mut Context) -> Option<()> {
        let (to, bits) = match instruction {
            Instruction::Door(door) => return self.pass(&program.doors[door as usize], program, ctx),
            Instruction::Ask(to, Question::Agent) => (to, ctx.agent() as u64),
            Instruction::Ask(to, Question::Tick) => (to, ctx.tick()),
            Instruction::Ask(to, Question::Time) => (to, ctx.time().to_bits()),
            Instruction::Ask(to, Question::Random) => (to, ctx.random().to_bits()),
            // The command that a verifier or an estimator is asked about counts as the one at position 0.
            Instruction::Ask(to, Question::Mark) => (to, ctx.emitted() as u64 + 1),
            Instruction::OfTexts(to, one, other, function) => {
                let Memory { registers, texts } = &self.memory;
                let (text, second) =
                    (&*texts[registers[one as usize] as usize], registers[other as usize] as usize);
                let bits = match function {
                    OfTexts::AreSame => u64::from(*text == *texts[second]),
                    OfTexts::Length => text.chars().count() as u64,
                    OfTexts::LetterAt => text.chars().nth(second)?.into(),
                    OfTexts::StartsWith => text.starts_with(&*texts[second]).into(),
                    OfTexts::EndsWith => text.ends_with(&*texts[second]).into(),
                    OfTexts::Contains => text.contains(&*texts[second]).into(),
                    OfTexts::ToChoice => program.texts.iter().position(|known| **known == *text)? as u64,
                };
                (to, bits)
            }
            _ => return None,
        };
        self.memory.registers[to as usize] = bits;
        Some(())
    }
}

/// Goes on up to an instruction that needs more than the registers, and returns that.
#[inline(always)]
fn compute<'a>(
    code: &'a [Instruction],
    registers: &mut [u64],
    next: &mut usize,
    operations: &mut u32,
) -> Option<&'a Instruction> {
    macro_rules! bits {
        ($register:expr) => {
            registers[$register as usize]
        };
    }
    macro_rules! float {
        ($register:expr) => {
            f64::from_bits(bits!($register))
        };
    }
    macro_rules! int {
        ($register:expr) => {
            (bits!($register) as i64)
        };
    }
    macro_rules! jump_if {
        ($holds:expr, $to:expr) => {
            if $holds {
                // This keeps it a branch. After a conditional move, all later instructions would wait for the test.
                std::hint::black_box(());
                *next = $to as usize
            }
        };
    }
    let copy = |registers: &mut [u64], to: usize, from: usize, count: u32| match count {
        1 => registers[to] = registers[from],
        2 => (registers[to], registers[to + 1]) = (registers[from], registers[from + 1]),
        _ => registers.copy_within(from..from + count as usize, to),
    };
    loop {
        let instruction = &code[*next];
        *next += 1;
        match *instruction {
            Instruction::Move(to, from) => bits!(to) = bits!(from),
            Instruction::Copy { to, from, count } => copy(registers, to as usize, from as usize, count),
            Instruction::Load { to, from, offset, count: 1 } => {
                bits!(to) = registers[from as usize + bits!(offset) as usize]
            }
            Instruction::Load { to, from, offset, count } => {
                copy(registers, to as usize, from as usize + bits!(offset) as usize, count)
            }
            Instruction::Store { to, offset, from, count } => {
                copy(registers, to as usize + bits!(offset) as usize, from as usize, count)
            }
            Instruction::Offset { to, index, size, earlier } => {
                bits!(to) = bits!(index) * u64::from(size) + bits!(earlier)
            }
            Instruction::AddFloats(to, one, other) => bits!(to) = (float!(one) + float!(other)).to_bits(),
            Instruction::SubtractFloats(to, one, other) => {
                bits!(to) = (float!(one) - float!(other)).to_bits()
            }
            Instruction::MultiplyFloats(to, one, other) => {
                bits!(to) = (float!(one) * float!(other)).to_bits()
            }
            Instruction::DivideFloats(to, one, other) => bits!(to) = (float!(one) / float!(other)).to_bits(),
            Instruction::MultiplyAndAddFloats { to, one, other, added } => {
                bits!(to) = (float!(one) * float!(other) + float!(added)).to_bits()
            }
            Instruction::Add(to, one, other) => bits!(to) = int!(one).checked_add(int!(other))? as u64,
            Instruction::Subtract(to, one, other) => bits!(to) = int!(one).checked_sub(int!(other))? as u64,
            Instruction::Multiply(to, one, other) => bits!(to) = int!(one).checked_mul(int!(other))? as u64,
            Instruction::ToFloat(to, from) => bits!(to) = (int!(from) as f64).to_bits(),
            Instruction::Apply(to, one, other, function) => bits!(to) = function(bits!(one), bits!(other))?,
            Instruction::Jump(to) => *next = to as usize,
            Instruction::JumpIfEqual(one, other, to) => jump_if!(bits!(one) == bits!(other), to),
            Instruction::JumpIfNotEqual(one, other, to) => jump_if!(bits!(one) != bits!(other), to),
            Instruction::JumpIfLess(one, other, to) => jump_if!(int!(one) < int!(other), to),
            Instruction::JumpIfAtMost(one, other, to) => jump_if!(int!(one) <= int!(other), to),
            Instruction::NextRound { next: counter, end, number, operations: count, to } => {
                let reached = int!(counter);
                if reached < int!(end) {
                    *operations = operations.checked_add(count).filter(|all| *all <= MOST_OPERATIONS)?;
                    bits!(number) = reached as u64;
                    bits!(counter) = (reached + 1) as u64;
                    *next = to as usize;
                }
            }
            Instruction::TakeIndex { to, index, length, then } => {
                if bits!(index) < bits!(length) {
                    bits!(to) = bits!(index);
                    *next = then as usize;
                }
            }
            Instruction::JumpIfFloatLess { one, other, is, to } => {
                jump_if!((float!(one) < float!(other)) == is, to)
            }
            Instruction::JumpIfFloatAtMost { one, other, is, to } => {
                jump_if!((float!(one) <= float!(other)) == is, to)
            }
            Instruction::JumpIfFloatEqual { one, other, is, to } => {
                jump_if!((float!(one) == float!(other)) == is, to)
            }
            Instruction::JumpIfApart { one, other, less, greater } => {
                let (one, other) = (float!(one), float!(other));
                let margin = FAR_APART * (1.0 + one.abs() + other.abs());
                jump_if!(other - one > margin, less);
                jump_if!(one - other > margin, greater);
            }
            Instruction::Call { to, link } => bits!(link) = std::mem::replace(next, to as usize) as u64,
            Instruction::Return(link) => *next = bits!(link) as usize,
            Instruction::Give { to, from, link } => {
                bits!(to) = bits!(from);
                *next = bits!(link) as usize;
                if *next == 0 {
                    return Some(&Instruction::End);
                }
            }
            Instruction::Spend(count) => {
                *operations = operations.checked_add(count).filter(|all| *all <= MOST_OPERATIONS)?
            }
            Instruction::Fail => return None,
            Instruction::OfTexts(..) | Instruction::Ask(..) | Instruction::Door(_) | Instruction::End => {
                return Some(instruction);
            }
        }
    }
}
