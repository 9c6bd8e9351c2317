//! How much time and memory the script on this thread has used, and where it has got to.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use anyhow::{anyhow, ensure};
use starlark::codemap::{FileSpan, FileSpanRef};
use starlark::eval::{BeforeStmtFunc, BeforeStmtFuncDyn, Evaluator};

use super::source::Source;

/// A tick is a call, or a turn of a loop.
const MOST_TICKS: u64 = 2_000_000;
/// Starlark's own count, which includes the guards' calls. It is all that stops a comprehension that
/// calls nothing and keeps nothing.
const MOST_TICKS_WITH_GUARDS: u64 = 20 * MOST_TICKS;
const MOST_BYTES: usize = 128 << 20;
/// A statement that is not charged adds at most an entry to a dictionary or a set.
const LOOKS_PER_CENSUS: u64 = 1 << 21;
const DEEPEST_CALL: usize = 500;

thread_local! {
    /// A thread's first use of the two below allocates, which a signal's handler must not.
    static IS_RUNNING: Cell<bool> = const { Cell::new(false) };
    static SOURCE: RefCell<Option<Arc<Source>>> = const { RefCell::new(None) };
    static STATEMENT: RefCell<Option<FileSpan>> = const { RefCell::new(None) };
    static BYTES_OFF_HEAP: Cell<usize> = const { Cell::new(0) };
    static FREE_TICKS: Cell<u64> = const { Cell::new(0) };
}

/// Measures one run of a file or of a test's function, until it is dropped.
pub(super) struct Meter(());

impl Meter {
    pub fn start(source: &Arc<Source>) -> Meter {
        SOURCE.set(Some(source.clone()));
        STATEMENT.set(None);
        IS_RUNNING.set(true);
        BYTES_OFF_HEAP.set(0);
        FREE_TICKS.set(0);
        Meter(())
    }

    pub fn watch(&self, evaluator: &mut Evaluator) {
        // The collector recurses as deeply as values nest.
        evaluator.disable_gc();
        (evaluator.set_max_tick_count(MOST_TICKS_WITH_GUARDS))
            .and(evaluator.set_max_heap_size(MOST_BYTES))
            .and(evaluator.set_max_callstack_size(DEEPEST_CALL))
            .expect("each limit is set once");
        evaluator.before_stmt_for_dap(BeforeStmtFunc::from_dyn(Box::new(Watcher::default())));
    }

    pub fn take_statement(&self) -> Option<FileSpan> {
        STATEMENT.take()
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        IS_RUNNING.set(false);
        SOURCE.take();
        STATEMENT.take();
    }
}

/// Starlark looks at its limits only now and then, which is too late for a string that doubles in
/// a loop, and it does not say where it was. This is called before each statement and after each call.
#[derive(Default)]
struct Watcher {
    looks: u64,
}

impl<'e> BeforeStmtFuncDyn<'e> for Watcher {
    fn call<'v>(
        &mut self,
        at: FileSpanRef,
        _is_after_call: bool,
        evaluator: &mut Evaluator<'v, '_, 'e>,
    ) -> starlark::Result<()> {
        self.looks += 1;
        if self.looks.is_multiple_of(LOOKS_PER_CENSUS) {
            take_census(evaluator);
        }
        check(evaluator)?;
        STATEMENT.with_borrow_mut(|statement| match statement {
            Some(last) if last.file == *at.file => last.span = at.span,
            _ => *statement = Some(at.to_file_span()),
        });
        Ok(())
    }
}

/// Finds all the memory that values hold, which takes a visit to each.
fn take_census(evaluator: &Evaluator) {
    let heap = evaluator.heap();
    let held = heap.allocated_summary().total_allocated_bytes();
    BYTES_OFF_HEAP.set(BYTES_OFF_HEAP.get().max(held.saturating_sub(heap.allocated_bytes())));
}

pub(super) fn check(evaluator: &Evaluator) -> anyhow::Result<()> {
    let ticks = evaluator.get_total_tick_count();
    ensure!(
        ticks <= MOST_TICKS_WITH_GUARDS.min(MOST_TICKS + FREE_TICKS.get()),
        "this script ran for too long, and was stopped here\ncheck how far its loops go"
    );
    if used_bytes(evaluator) > MOST_BYTES { Err(out_of_memory()) } else { Ok(()) }
}

pub(super) fn out_of_memory() -> anyhow::Error {
    anyhow!(
        "this script needs too much memory, and was stopped here\n\
         all that it makes may take {} MB: check how far its loops go, and how large this gets",
        MOST_BYTES >> 20
    )
}

pub(super) fn free_bytes(evaluator: &Evaluator) -> usize {
    MOST_BYTES.saturating_sub(used_bytes(evaluator))
}

fn used_bytes(evaluator: &Evaluator) -> usize {
    let on_heaps = evaluator.heap().allocated_bytes() + evaluator.frozen_heap().allocated_bytes();
    on_heaps + BYTES_OFF_HEAP.get()
}

/// For memory that Starlark does not count, such as a dictionary's entries.
pub(super) fn charge(bytes: usize) {
    BYTES_OFF_HEAP.set(BYTES_OFF_HEAP.get() + bytes);
}

/// For a call that the script's author did not write.
pub(super) fn refund_tick() {
    FREE_TICKS.set(FREE_TICKS.get() + 1);
}

pub(super) fn source() -> Arc<Source> {
    SOURCE.with_borrow(Clone::clone).expect("a script is running")
}

/// Gives `tell` the name of the script that this thread is running, if any, and the line if it is
/// known. It allocates nothing, so it still works when memory has run out.
pub fn with_running_script(tell: impl FnOnce(&str, Option<usize>)) {
    if !IS_RUNNING.get() {
        return;
    }
    let statement = STATEMENT.with(|at| at.try_borrow().ok()?.clone());
    let source = SOURCE.with(|source| source.try_borrow().ok()?.clone());
    match (statement, source) {
        (Some(at), _) => tell(at.filename(), Some(at.file.find_line(at.span.begin()) + 1)),
        (None, Some(source)) => tell(&source.name, None),
        (None, None) => {}
    }
}
