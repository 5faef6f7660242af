//! The back end emits a fence exactly where the processor does not keep an order by itself.

use crate::backend;
use crate::backend::processor::{Options, Processor};
use crate::passes::{Context, Switches};
use crate::target::AccessOrder;
use crate::text::read;

/// How many fences the line's code has, on a processor that keeps `free_orders`.
fn fences(line: &str, free_orders: &'static [AccessOrder]) -> usize {
    let mut processor = Processor::named("x86-64", Options::default()).unwrap();
    processor.target.free_orders = free_orders;
    let text = format!("class A\nfield A.x I\nfield A.fixed I final\nb0(v0: ref):\n{line}\nreturn");
    let mut unit = read(&text).unwrap();
    let mut context = Context::new(true, processor.target, Switches::default());
    let code = backend::assembly(&processor, &mut unit.graph, &*unit.table, &mut context).unwrap();
    code.matches("lock ").count()
}

#[test]
fn only_the_orders_that_are_not_free_take_an_instruction() {
    let x86 = Processor::named("x86-64", Options::default()).unwrap().target.free_orders;
    for (line, on_x86, with_nothing_free) in [
        ("store v0.x = 1", 0, 0),
        ("store opaque v0.x = 1", 0, 0),
        ("store release v0.x = 1", 0, 1),
        ("store volatile v0.x = 1", 1, 2),
        ("store v0.fixed = 1", 0, 1),
        ("v1: int = load v0.x", 0, 0),
        ("v1: int = load acquire v0.x", 0, 1),
        ("v1: int = load volatile v0.x", 0, 1),
        ("v1: ref = new A", 0, 1),
        ("store_store_fence", 0, 1),
        ("full_fence", 1, 1),
    ] {
        assert_eq!(fences(line, x86), on_x86, "{line}");
        assert_eq!(fences(line, &[]), with_nothing_free, "{line}");
    }
}
