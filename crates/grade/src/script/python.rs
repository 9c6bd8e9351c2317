//! What people who know Python will reach for, and Starlark lacks.

use std::mem::discriminant;

use anyhow::{anyhow, ensure};
use starlark::codemap::CodeMap;
use starlark::environment::GlobalsBuilder;
use starlark::eval::Evaluator;
use starlark::starlark_module;
use starlark::syntax::Dialect;
use starlark::values::float::UnpackFloat;
use starlark::values::{Heap, UnpackValue, Value};
use starlark_syntax::lexer::{Lexer, Token};

use super::guards::made;
use super::meter;
use super::percent::percent;

/// The text with spaces for the tabs between its tokens, which Starlark refuses. `None` if it has
/// none, or if its blocks depend on how wide a tab is.
pub(super) fn without_tabs(text: &str, dialect: &Dialect) -> Option<String> {
    let tokens = |text: &str| {
        let map = CodeMap::new(String::new(), text.to_owned());
        Lexer::new(text, dialect, map).collect::<Result<Vec<_>, _>>().ok()
    };
    let narrow = tokens(&text.contains('\t').then(|| text.replace('\t', " "))?)?;
    let (mut wide, mut done) = (String::new(), 0);
    for &(start, ref token, end) in &narrow {
        if start >= done && !matches!(token, Token::Indent | Token::Dedent | Token::Newline) {
            wide += &text[done..start].replace('\t', "    ");
            wide += &text[start..end];
            done = end;
        }
    }
    wide += &text[done..].replace('\t', "    ");
    let kind = |(_, token, _): &(usize, Token, usize)| discriminant(token);
    tokens(&wide)?.iter().map(kind).eq(narrow.iter().map(kind)).then_some(wide)
}

#[starlark_module]
pub(super) fn functions(builder: &mut GlobalsBuilder) {
    fn sum<'v>(
        items: Value<'v>,
        start: Option<Value<'v>>,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> starlark::Result<Value<'v>> {
        let heap = evaluator.heap();
        items.iterate(heap)?.try_fold(start.unwrap_or(heap.alloc(0)), |total, item| {
            let item = item.unpack_bool().map_or(item, |truth| heap.alloc(i32::from(truth)));
            if item.unpack_i32().is_none() {
                meter::check(evaluator)?;
            }
            made(total.add(item, heap)?)
        })
    }

    /// Starlark's own takes out only `None` when it is given no function.
    fn filter<'v>(
        #[starlark(require = pos)] function: Value<'v>,
        #[starlark(require = pos)] items: Value<'v>,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> starlark::Result<Vec<Value<'v>>> {
        let mut kept = Vec::new();
        for item in items.iterate(evaluator.heap())? {
            let verdict = if function.is_none() {
                item
            } else {
                evaluator.eval_function(function, &[item], &[])?
            };
            kept.extend(verdict.to_bool().then_some(item));
            meter::check(evaluator)?;
        }
        Ok(kept)
    }

    fn pow<'v>(
        base: Value<'v>,
        exponent: Value<'v>,
        modulus: Option<Value<'v>>,
        heap: Heap<'v>,
    ) -> starlark::Result<Value<'v>> {
        let whole = u64::unpack_value(exponent).ok().flatten().filter(|_| base.get_type() == "int");
        let Some(exponent) = whole else {
            let [base, exponent] = [base, exponent].map(UnpackFloat::unpack_value_err);
            return Ok(heap.alloc(fractional_power(base?.0, exponent?.0, modulus.is_some())?));
        };
        let reduced =
            |value: Value<'v>| made(modulus.map_or(Ok(value), |by| value.percent(by, heap))?);
        (0..u64::BITS - exponent.leading_zeros()).try_rfold(
            reduced(heap.alloc(1))?,
            |power, bit| {
                let square = power.mul(power, heap)?;
                reduced(if exponent >> bit & 1 == 1 { square.mul(base, heap)? } else { square })
            },
        )
    }

    fn divmod<'v>(
        a: Value<'v>,
        b: Value<'v>,
        heap: Heap<'v>,
    ) -> starlark::Result<(Value<'v>, Value<'v>)> {
        Ok((a.floor_div(b, heap)?, a.percent(b, heap)?))
    }

    fn round<'v>(
        number: Value<'v>,
        places: Option<u32>,
        heap: Heap<'v>,
    ) -> anyhow::Result<Value<'v>> {
        let UnpackFloat(float) =
            UnpackFloat::unpack_value_err(number).map_err(starlark::Error::into_anyhow)?;
        Ok(match places {
            _ if number.get_type() == "int" => number,
            Some(places) => {
                heap.alloc(format!("{float:.*}", places.min(400) as usize).parse::<f64>()?)
            }
            None => {
                ensure!(float.abs() < i64::MAX as f64, "{float} cannot be made a whole number");
                heap.alloc(float.round_ties_even() as i64)
            }
        })
    }

    fn hex<'v>(
        number: Value<'v>,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> starlark::Result<String> {
        in_base("%#x", number, evaluator)
    }

    fn oct<'v>(
        number: Value<'v>,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> starlark::Result<String> {
        in_base("%#o", number, evaluator)
    }

    fn bin<'v>(
        number: Value<'v>,
        evaluator: &mut Evaluator<'v, '_, '_>,
    ) -> starlark::Result<String> {
        in_base("%#b", number, evaluator)
    }
}

fn fractional_power(base: f64, exponent: f64, has_modulus: bool) -> anyhow::Result<f64> {
    ensure!(!has_modulus, "with a modulus, `pow` takes whole numbers, and no negative exponent");
    let power = libm::pow(base, exponent);
    ensure!(power.is_finite(), "{base} to the power {exponent} is too large, or not a real number");
    Ok(power)
}

fn in_base<'v>(
    format: &str,
    number: Value<'v>,
    evaluator: &Evaluator<'v, '_, '_>,
) -> starlark::Result<String> {
    if !matches!(number.get_type(), "int" | "bool") {
        return Err(anyhow!("this takes a whole number, not a {}", number.get_type()).into());
    }
    percent(format, number, evaluator)
}
