//! The IR as text. It uses names and never addresses, and leaves out frame states.

use crease_classfile::BasicType;
use crease_classfile::ops::{BinaryOp, UnaryOp};

use super::{
    Block, Cond, Constant, Dispatch, Flow, Graph, LeafCall, Lookup, Null, Op, Order, Place, RemovedObject, Test, Trap,
    Type, Value,
};

pub(crate) const OPERATORS: [(BinaryOp, &str); 13] = [
    (BinaryOp::Add, "+"),
    (BinaryOp::Sub, "-"),
    (BinaryOp::Mul, "*"),
    (BinaryOp::Div, "/"),
    (BinaryOp::Rem, "%"),
    (BinaryOp::And, "&"),
    (BinaryOp::Or, "|"),
    (BinaryOp::Xor, "^"),
    (BinaryOp::Shl, "<<"),
    (BinaryOp::Shr, ">>"),
    (BinaryOp::Ushr, ">>>"),
    (BinaryOp::Compare, "cmp"),
    (BinaryOp::CompareNanGreater, "cmpg"),
];

/// `BitCount` as `bit_count`.
pub(crate) fn word(name: impl std::fmt::Debug) -> String {
    let mut word = String::new();
    for letter in format!("{name:?}").chars() {
        if letter.is_uppercase() && !word.is_empty() {
            word.push('_');
        }
        word.push(letter.to_ascii_lowercase());
    }
    word
}

pub(crate) struct PrintedBlock {
    pub block: Block,
    pub header: String,
    pub nodes: Vec<(Value, String)>,
    /// Among the blocks that are printed.
    pub successors: Vec<Block>,
}

impl Graph {
    pub fn text(&self) -> String {
        let lines = |block: PrintedBlock| [block.header].into_iter().chain(block.nodes.into_iter().map(|line| line.1));
        self.printed().into_iter().flat_map(lines).map(|line| line + "\n").collect()
    }

    pub fn printed(&self) -> Vec<PrintedBlock> {
        let flow = self.flow();
        let print = |&block: &Block| {
            let data = &self.blocks[block];
            let params: Vec<_> = data.params.iter().map(|&param| format!("{param}: {}", self[param].ty)).collect();
            let params = if params.is_empty() { String::new() } else { format!("({})", params.join(", ")) };
            let line = |&node: &Value| {
                let edges = if self[node].op.is_terminator() { self.edges(block, &flow) } else { String::new() };
                match self[node].ty {
                    Type::Void => (node, format!("  {}{edges}", self.describe(node))),
                    ty => (node, format!("  {node}: {ty} = {}", self.describe(node))),
                }
            };
            let shown = |&to: &Block| if self.only_forwards(to, &flow) { self.blocks[to].successors[0] } else { to };
            PrintedBlock {
                block,
                header: format!("{block}{params}:{}", if data.is_cold() { "  // cold" } else { "" }),
                nodes: data.nodes.iter().map(line).collect(),
                successors: data.successors.iter().map(shown).collect(),
            }
        };
        flow.order.iter().filter(|&&block| !self.only_forwards(block, &flow)).map(print).collect()
    }

    /// As `removed0 = Point(v1, 0) locked 1`.
    pub fn removed_object_text(&self, object: &RemovedObject) -> String {
        let name = |value| self.operand(value, &|_| false);
        let class = self.view().class_name(self.blueprint(object.marker).class(self.view()));
        let slots = self.operands(&object.slots, &|_| false).join(", ");
        let locks = object.lock_count.map_or(String::new(), |count| format!(" locked {}", name(count)));
        format!("{} = {class}({slots}){locks}", name(object.marker))
    }

    /// A block that only splits an edge is shown as that edge.
    fn only_forwards(&self, block: Block, flow: &Flow<Block>) -> bool {
        matches!(self.blocks[block].nodes[..], [only] if self[only].op == Op::Jump)
            && matches!(flow.predecessors(block), &[from] if self[self.terminator(from)].op != Op::Jump)
    }

    fn edges(&self, block: Block, flow: &Flow<Block>) -> String {
        let jump = |from: Block| match &self[self.terminator(from)].args[..] {
            [] => self.blocks[from].successors[0].to_string(),
            args => format!("{}({})", self.blocks[from].successors[0], self.operands(args, &|_| false).join(", ")),
        };
        let edge = |index: usize| {
            let to = self.blocks[block].successors[index];
            if self.only_forwards(to, flow) { jump(to) } else { to.to_string() }
        };
        match self[self.terminator(block)].op {
            Op::Jump => format!(" {}", jump(block)),
            Op::Branch(_) => format!(" then {} else {}", edge(0), edge(1)),
            Op::Catch => format!(" in {} else {}", edge(1), edge(0)),
            Op::Switch(cases) => {
                let cases: String =
                    self.cases[cases].iter().map(|&(key, index)| format!(" {key}: {},", edge(index))).collect();
                format!("{cases} else {}", edge(0))
            }
            _ => String::new(),
        }
    }

    /// What a node does, with its operands by name.
    pub fn describe(&self, node: Value) -> String {
        self.expression(node, &|_| false)
    }

    /// A value by name, or as its expression if `expand` chooses it.
    pub fn operand(&self, value: Value, expand: &dyn Fn(Value) -> bool) -> String {
        let value = self.resolve(value);
        if self[value].op.is_constant() || expand(value) { self.expression(value, expand) } else { value.to_string() }
    }

    fn operands(&self, values: &[Value], expand: &dyn Fn(Value) -> bool) -> Vec<String> {
        let nested = |value: Value| expand(value) && !self[value].op.is_constant();
        let text = |&value: &Value| {
            let text = self.operand(value, expand);
            if nested(self.resolve(value)) { format!("({text})") } else { text }
        };
        values.iter().map(text).collect()
    }

    /// What a node does, with the operands that `expand` chooses written out.
    pub fn expression(&self, value: Value, expand: &dyn Fn(Value) -> bool) -> String {
        let node = &self[value];
        let view = self.view();
        let args = self.operands(&node.args, expand);
        let all = args.join(", ");
        let keyword = |keyword: &str| format!("{keyword} {all}").trim_end().to_owned();
        match node.op {
            Op::Const(bits) => number(node.ty, bits),
            Op::Object(object) => view.object_name(object),
            Op::Class(class) => view.class_name(class),
            Op::Param => value.to_string(),
            Op::Removed(id) => id.to_string(),
            Op::Mismatch => keyword("mismatch"),
            Op::Failure(class) => format!("failure {}({all})", view.class_name(class)),
            Op::Leaf(LeafCall::Method(method), _) => format!("leaf {}({all})", view.method_name(method)),
            Op::Leaf(function, _) => format!("leaf {}({all})", word(function)),
            Op::OsrRegister(register) => format!("interpreter_register {register}"),
            Op::Unary(UnaryOp::Convert(_)) => keyword("convert"),
            Op::Unary(op) => keyword(&word(op)),
            Op::Binary(op) => {
                let (_, symbol) = OPERATORS.iter().find(|entry| entry.0 == op).expect("each operator has a symbol");
                format!("{} {symbol} {}", args[0], args[1])
            }
            Op::Intrinsic(intrinsic) => keyword(&word(intrinsic)),
            Op::Test(cond) => self.condition(cond, &node.args, &args),
            Op::Select(cond) => format!("{} ? {} : {}", self.condition(cond, &node.args, &args), args[2], args[3]),
            Op::Property(property) => keyword(&word(property)),
            Op::CurrentThread => keyword("current_thread"),
            Op::MountedThread => keyword("mounted_thread"),
            Op::CarrierThread => keyword("carrier_thread"),
            Op::Literal(class, index) => match view.literal(class, index) {
                Some(Constant::Object(object)) => format!("literal {}", view.object_name(object)),
                _ => format!("literal #{index}"),
            },
            Op::Load(place, order) => format!("load {}{}", order_text(order), self.place_text(place, &args)),
            Op::Store(place, order) => {
                let (stored, address) = args.split_last().expect("a store has a value");
                format!("store {}{} = {stored}", order_text(order), self.place_text(place, address))
            }
            Op::CompareAndSwap(ty) => {
                format!("compare_and_swap {}, {}, {}", self.place_text(Place::Raw(ty), &args), args[2], args[3])
            }
            Op::GetAndAdd(ty) => format!("get_and_add {}, {}", self.place_text(Place::Raw(ty), &args), args[2]),
            Op::GetAndSet(ty) => format!("get_and_set {}, {}", self.place_text(Place::Raw(ty), &args), args[2]),
            Op::Fence(fence) => format!("{}_fence", word(fence)),
            Op::Lanes(op) => format!("lanes {} {all}", op.name()),
            Op::LoadLanes(place) => format!("load_lanes {}{}", self.place_text(place, &args), mask_text(args.get(2))),
            Op::StoreLanes(place) => {
                format!("store_lanes {} = {}{}", self.place_text(place, &args), args[2], mask_text(args.get(3)))
            }
            Op::Box(id) => format!("box {}({all})", view.class_name(self.removed[id].class(view))),
            Op::Unbox(payload) => format!("unbox {all}[{}]", payload.first),
            Op::Address => keyword("address"),
            Op::Blackhole => keyword("blackhole"),
            Op::KeepAlive => keyword("keep_alive"),
            Op::Copy(ty) => keyword(&format!("copy {}", ty.java_name())),
            Op::Sample => keyword("sample"),
            Op::Anchor => keyword("anchor"),
            Op::Guard(cond, Trap::Exception) => format!("guard {}", self.condition(cond, &node.args, &args)),
            Op::Guard(cond, trap) => format!("guard {} else {}", self.condition(cond, &node.args, &args), word(trap)),
            Op::CheckStack => keyword("check_stack"),
            Op::Poll => keyword("poll"),
            Op::New(class) => format!("new {}", view.class_name(class)),
            Op::NewArray(class) => format!("new {}({all})", view.class_name(class)),
            Op::MonitorEnter => keyword("monitor_enter"),
            Op::MonitorExit => keyword("monitor_exit"),
            Op::Call(method, kind) => {
                let how = match kind {
                    Dispatch::Direct => "call",
                    Dispatch::Virtual => "call_virtual",
                    Dispatch::Interface => "call_interface",
                    Dispatch::Foreign => "call_foreign",
                };
                format!("{how} {}({})", view.method_name(method), args[..self.arguments(value).len()].join(", "))
            }
            Op::Execute => {
                format!("execute {}({all})", view.instruction_name(self.site(node.pos)))
            }
            Op::TakeException => keyword("take_exception"),
            Op::Jump => "jump".to_owned(),
            Op::Branch(cond) => format!("if {}", self.condition(cond, &node.args, &args)),
            Op::Switch(_) => keyword("switch"),
            Op::Catch => keyword("catch"),
            Op::Return => keyword("return"),
            Op::Throw => keyword("throw"),
            Op::Deopt(trap) => format!("deoptimise {}", word(trap)),
            Op::DeoptThrowing(_) => keyword("deoptimise_throwing"),
            Op::Unreachable => keyword("unreachable"),
        }
    }

    fn place_text(&self, place: Place, args: &[String]) -> String {
        let element = |ty: BasicType| if ty == BasicType::Reference { word(Type::Ref) } else { word(ty) };
        match (place, args) {
            (Place::Field(field), []) => self.view().field_name(field),
            (Place::Field(field), _) => format!("{}.{}", args[0], self.view.field(field).name),
            (Place::Element(ty), _) => format!("{} {}[{}]", element(ty), args[0], args[1]),
            (Place::Raw(ty), _) => format!("{} at {} + {}", element(ty), args[0], args[1]),
        }
    }

    fn condition(&self, cond: Cond, operands: &[Value], args: &[String]) -> String {
        let pick = |holds, fails| if cond.negated { fails } else { holds };
        let (a, b) = (&args[0], &args[1]);
        let is_float = self[operands[0]].ty.is_float();
        let symbol = match cond.test {
            Test::Equal => pick("==", "!="),
            Test::Less if is_float => pick("<", "!<"),
            Test::Less if self[operands[0]].op.is_constant() => return format!("{b} {} {a}", pick(">", "<=")),
            Test::Less => pick("<", ">="),
            Test::LessOrEqual => pick("<=", "!<="),
            Test::Below => pick("<u", ">=u"),
            Test::Subtype => pick("subtype_of", "!subtype_of"),
            Test::Instance(null, lookup) => {
                let test = match lookup {
                    Lookup::General => "instanceof",
                    Lookup::Probe => "has_supertype",
                    Lookup::Exact => "has_class",
                };
                let null = match null {
                    Null::Fails => " non_null and",
                    Null::Passes => " null or",
                    Null::Impossible => "",
                };
                return format!("{}{a}{null} {test} {b}", pick("", "not "));
            }
        };
        format!("{a} {symbol} {b}")
    }
}

fn number(ty: Type, bits: i64) -> String {
    match ty {
        Type::Long => format!("{bits}L"),
        Type::Float => format!("{:?}f", f32::from_bits(bits as u32)),
        Type::Double => format!("{:?}d", f64::from_bits(bits as u64)),
        Type::Ref | Type::Class => "null".to_owned(),
        Type::Int | Type::Void | Type::Vector(_) => bits.to_string(),
    }
}

fn mask_text(mask: Option<&String>) -> String {
    mask.map_or(String::new(), |mask| format!(" under {mask}"))
}

/// A field's declaration shows that it is final, so that order needs no word.
fn order_text(order: Order) -> String {
    if order.is_plain() { String::new() } else { word(order) + " " }
}
