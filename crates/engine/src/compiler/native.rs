//! Machine code for the host, and the calling of it.
#![allow(unsafe_code)]

use std::mem::offset_of;
use std::sync::{Mutex, OnceLock};

use asmlab_machine::{
    Access, Assist, Bus, Cell, Cells, Clock, Contents, Core, Geometry, Register, Wide, Width,
};
use cranelift_codegen::ir::AbiParam;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};

use super::emit::emit;
use super::plan::Plan;
use super::trace::Place;

/// What passes between the engine and compiled code, beside the registers and memory.
#[repr(C)]
pub struct Frame {
    /// As on entering, until the code leaves.
    fuel: i64,
    pc: u32,
    bus: *mut Bus,
}

impl Frame {
    pub const FUEL: i32 = offset_of!(Frame, fuel) as i32;
    pub const PC: i32 = offset_of!(Frame, pc) as i32;
    pub const BUS: i32 = offset_of!(Frame, bus) as i32;
}

/// What compiled code is told of a use of a device that it has to leave for.
pub const REFUSED: i64 = -1;

pub extern "C" fn read_quietly(bus: &mut Bus, bytes: u32, address: u32) -> i64 {
    bus.use_memory_quietly(Width::of(bytes), address, None).map_or(REFUSED, i64::from)
}

pub extern "C" fn write_quietly(bus: &mut Bus, bytes: u32, address: u32, value: u32) -> i64 {
    bus.use_memory_quietly(Width::of(bytes), address, Some(value)).map_or(REFUSED, i64::from)
}

/// `steps` have run that the clock has yet to count.
pub extern "C" fn input(bus: &mut Bus, bytes: u32, port: u32, next: u32, steps: u64) -> i64 {
    let access = Access { next, ..access_after(steps, bus, bytes, port) };
    bus.use_port_in_passing(access, None).map_or(REFUSED, i64::from)
}

pub extern "C" fn output(bus: &mut Bus, bytes: u32, port: u32, value: u32, steps: u64) -> i64 {
    let access = access_after(steps, bus, bytes, port);
    bus.use_port_in_passing(access, Some(value)).map_or(REFUSED, i64::from)
}

#[inline(always)]
fn access_after(steps: u64, bus: &Bus, bytes: u32, port: u32) -> Access {
    Access::new(Width::of(bytes), port, Clock { steps: bus.clock.steps + steps, ..bus.clock })
}

pub extern "C" fn fill(bus: &mut Bus, bytes: u32, address: u32, count: u32, value: u32) -> i64 {
    bus.store_block(Width::of(bytes), address, count, Contents::AllOf(value))
        .map_or(REFUSED, |()| 0)
}

pub extern "C" fn copy(bus: &mut Bus, bytes: u32, address: u32, count: u32, from: u32) -> i64 {
    bus.store_block(Width::of(bytes), address, count, Contents::From(from)).map_or(REFUSED, |()| 0)
}

pub extern "C" fn copy_from_last(bus: &mut Bus, bytes: u32, to: u32, count: u32, from: u32) -> i64 {
    bus.store_block(Width::of(bytes), to, count, Contents::FromLast(from)).map_or(REFUSED, |()| 0)
}

#[expect(improper_ctypes_definitions, reason = "compiled code only passes the pointer on")]
pub extern "C" fn assist(
    cells: &mut Cells,
    a: u64,
    a_top: u32,
    b: u64,
    b_top: u32,
    assist: Assist,
) -> u64 {
    assist(cells, Wide { bits: a, top: a_top }, Wide { bits: b, top: b_top })
}

type Function = unsafe extern "C" fn(*mut u32, *mut u8, *mut Frame, u32) -> u64;

pub struct Native {
    /// Only kept to be freed. The mutex lets it be shared.
    module: Option<Mutex<JITModule>>,
    function: Function,
    /// The code stays inside a memory of this size, and no smaller.
    memory_size: usize,
}

impl Native {
    /// `None` if this host cannot run generated code. The interpreter then carries on.
    pub fn compile(plan: &Plan, memory: &Geometry, cell: fn(Register) -> Cell) -> Option<Native> {
        let isa = host_isa()?;
        let mut module = JITModule::new(JITBuilder::with_isa(isa.clone(), default_libcall_names()));
        let mut context = module.make_context();
        context.func.signature.params = [I64, I64, I64, I32].map(AbiParam::new).into();
        context.func.signature.returns = vec![AbiParam::new(I64)];

        let mut scratch = FunctionBuilderContext::new();
        let mut builder = FunctionBuilder::new(&mut context.func, &mut scratch);
        emit(&mut builder, plan, memory, cell);
        builder.finalize(isa.frontend_config());

        let id = module.declare_anonymous_function(&context.func.signature).ok()?;
        let defined = module.define_function(id, &mut context);
        debug_assert!(defined.is_ok(), "{defined:?}\n{}", context.func);
        defined.ok()?;
        module.finalize_definitions().ok()?;
        // SAFETY: the function was given this signature above, in the host's C convention.
        let function = unsafe {
            std::mem::transmute::<*const u8, Function>(module.get_finalized_function(id))
        };
        Some(Native { module: Some(Mutex::new(module)), function, memory_size: memory.size })
    }

    /// Runs for at most `fuel` steps, and gives how many it took.
    #[inline(always)]
    pub fn call(&self, core: &mut Core, fuel: i64, entry: u32) -> (Place, u64) {
        let size = core.bus.memory.geometry().size;
        assert_eq!(size, self.memory_size, "an engine serves one machine");
        let (registers, buffer) =
            (core.registers.as_mut_ptr(), core.bus.memory.buffer_mut().as_mut_ptr());
        let mut frame = Frame { fuel, pc: 0, bus: &raw mut core.bus };
        // SAFETY: the code touches the frame, cells below MAX_CELLS, and offsets that
        // `emit::access` keeps inside a buffer of this size. All are borrowed for the call. It
        // lends the cells to assists, and the bus to the functions above, which leave the buffer
        // where it is.
        let place = unsafe { (self.function)(registers, buffer, &raw mut frame, entry) };
        core.pc = frame.pc;
        (Place::decode(place), (fuel - frame.fuel) as u64)
    }
}

impl Drop for Native {
    fn drop(&mut self) {
        if let Some(Ok(module)) = self.module.take().map(Mutex::into_inner) {
            // SAFETY: only `self` points into its code.
            unsafe { module.free_memory() }
        }
    }
}

fn host_isa() -> Option<&'static OwnedTargetIsa> {
    static ISA: OnceLock<Option<OwnedTargetIsa>> = OnceLock::new();
    let make = || {
        let mut flags = settings::builder();
        let verify = if cfg!(debug_assertions) { "true" } else { "false" };
        for (name, value) in [
            ("opt_level", "speed"),
            ("enable_verifier", verify),
            ("unwind_info", "false"),
            // A large frame must not step over the stack's guard page.
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
        ] {
            flags.set(name, value).expect("Cranelift has this setting");
        }
        let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        (isa.pointer_type() == I64).then_some(isa)
    };
    ISA.get_or_init(make).as_ref()
}
