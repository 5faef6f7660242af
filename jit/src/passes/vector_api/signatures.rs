//! The methods of `VectorSupport`, with a name for each parameter. A method has a row for each form that JDK 17, 21 or
//! 25 gives it. Its last parameter, the Java code to fall back on, is left out, and `_` is one that is not needed.

use super::call::{Call, Outcome};
use super::{arithmetic, masks, memory, shapes};
use crate::ir::{Graph, Op, Value};
use crate::passes::lanes::Built;

pub(super) struct Signature {
    pub name: &'static str,
    parameters: &'static str,
    pub build: fn(&mut Call) -> Built<Outcome>,
}

macro_rules! signatures {
    ($($name:literal $build:path, $parameters:literal;)*) => {
        const SIGNATURES: &[Signature] = &[$(Signature { name: $name, parameters: $parameters, build: $build },)*];
    };
}

signatures! {
    "unaryOp" arithmetic::lanewise, "operator class element length first";
    "unaryOp" arithmetic::lanewise, "operator class mask_class element length first mask";
    "binaryOp" arithmetic::lanewise, "operator class element length first second";
    "binaryOp" arithmetic::lanewise, "operator class mask_class element length first second mask";
    "ternaryOp" arithmetic::lanewise, "operator class element length first second third";
    "ternaryOp" arithmetic::lanewise, "operator class mask_class element length first second third mask";
    "broadcastInt" arithmetic::lanewise, "operator class element length first count";
    "broadcastInt" arithmetic::lanewise, "operator class mask_class element length first count mask";
    "libraryUnaryOp" arithmetic::library, "address class element length _ first";
    "libraryBinaryOp" arithmetic::library, "address class element length _ first second";
    "reductionCoerced" arithmetic::reduce, "operator class element length first";
    "reductionCoerced" arithmetic::reduce, "operator class mask_class element length first mask";

    "compare" masks::compare, "operator class mask_class element length first second";
    "compare" masks::compare, "operator class mask_class element length first second mask";
    "blend" masks::blend, "class mask_class element length first second mask";
    "test" masks::test, "operator class element length first _";
    "maskReductionCoerced" masks::query, "operator class element length first";
    "indexPartiallyInUpperRange" masks::in_range, "class element length offset limit";
    "compressExpandOp" masks::compress, "operator class mask_class element length first mask";

    "broadcastCoerced" shapes::broadcast, "class element length bits _";
    "fromBitsCoerced" shapes::broadcast, "class element length bits mode _";
    "indexVector" shapes::add_index, "class element length first step _";
    "extract" shapes::extract, "class element length first lane";
    "insert" shapes::insert, "class element length first lane bits";
    "convert" shapes::convert, "operator class element length to_class to_element to_length first _";
    "shuffleIota" shapes::iota, "element class _ length start step wraps";
    "shuffleToVector" shapes::shuffle_to_vector, "class element shuffle_class shuffle length";
    "rearrangeOp" shapes::rearrange, "class shuffle_class element length first shuffle";
    "rearrangeOp" shapes::rearrange, "class shuffle_class mask_class element length first shuffle mask";
    "selectFromOp" shapes::select_from, "class mask_class element length first second mask";
    "selectFromTwoVectorOp" shapes::select_from, "class element length first second third";

    "load" memory::load, "class element length base offset container index _";
    "load" memory::load, "class element length base offset _ container index _";
    "loadMasked" memory::load, "class mask_class element length base offset mask is_in_range container index _";
    "loadMasked" memory::load, "class mask_class element length base offset _ mask is_in_range container index _";
    "store" memory::store, "class element length base offset first container index";
    "store" memory::store, "class element length base offset _ first container index";
    "storeMasked" memory::store, "class mask_class element length base offset first mask container index";
    "storeMasked" memory::store, "class mask_class element length base offset _ first mask container index";
    "loadWithMap" memory::gather, "class element length index_class base _ indices _ index map map_index _";
    "loadWithMap" memory::gather, "class mask_class element length index_class base _ indices mask _ index map map_index _";
    "storeWithMap" memory::scatter, "class element length index_class base _ indices first _ _ _ _";
    "storeWithMap" memory::scatter, "class mask_class element length index_class base _ indices first mask _ _ _ _";
}

pub(super) fn find(graph: &Graph, call: Value) -> Option<&'static Signature> {
    let Op::Call(method, _) = graph[call].op else { return None };
    let method = graph.view.method(method);
    let fits =
        |row: &&Signature| row.name == method.name && row.parameters.split(' ').count() + 1 == method.parameters.len();
    SIGNATURES.iter().find(fits)
}

impl Signature {
    pub fn position(&self, parameter: &str) -> Option<usize> {
        self.parameters.split(' ').position(|name| name == parameter)
    }

    /// Whether the arguments that say what the operation is are constants.
    pub fn has_constants(&self, graph: &Graph, call: Value) -> bool {
        let describes = |name: &str| ["operator", "class", "element", "length"].iter().any(|end| name.ends_with(end));
        let mut arguments = self.parameters.split(' ').zip(&graph[call].args);
        arguments.all(|(name, &argument)| !describes(name) || graph[argument].op.is_constant())
    }
}
