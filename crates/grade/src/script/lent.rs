//! Our own state, in a form that an evaluator can lend to the functions that a script calls.

use std::fmt;
use std::sync::Mutex;

use starlark::any::AnyLifetime;
use starlark::eval::Evaluator;
use starlark::values::any::StarlarkAny;

pub(crate) struct Lent<T: Send + 'static>(StarlarkAny<Opaque<T>>);

/// Starlark wants it `Sync` and `Debug`. It is never shared, and so never locked.
struct Opaque<T>(Mutex<T>);

impl<T> fmt::Debug for Opaque<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(std::any::type_name::<T>())
    }
}

impl<T> Opaque<T> {
    fn get(&mut self) -> &mut T {
        self.0.get_mut().expect("it is never locked")
    }
}

impl<T: Send + 'static> Lent<T> {
    pub fn new(value: T) -> Lent<T> {
        Lent(StarlarkAny::new(Opaque(Mutex::new(value))))
    }

    pub fn get(&mut self) -> &mut T {
        self.0.0.get()
    }

    pub fn into_inner(self) -> T {
        self.0.0.0.into_inner().expect("it is never locked")
    }

    pub(super) fn as_context<'a>(&mut self) -> &mut dyn AnyLifetime<'a> {
        &mut self.0
    }

    /// What the evaluator was lent, if that is a `T`.
    pub(super) fn within<'a>(evaluator: &'a mut Evaluator) -> Option<&'a mut T> {
        Some(evaluator.extra_mut.as_mut()?.downcast_mut::<StarlarkAny<Opaque<T>>>()?.0.get())
    }
}
