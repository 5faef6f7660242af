//! Shows Kotlin's inline functions as if the JIT had inlined them: each copy is a scope, with its real file and lines.

use std::collections::BTreeMap;

use super::{BorrowedLine, Compilation, Inlining, MethodOutline, Original, Position};

impl Compilation {
    /// Moves every position on a [`BorrowedLine`] to where its code was written.
    pub fn separate_inline_functions(&mut self) {
        if self.methods.iter().all(|method| method.borrowed.is_empty()) {
            return;
        }
        let mut separator = Separator::new(&mut self.methods, std::mem::take(&mut self.scopes));
        for scope in 0..separator.scopes.len() {
            separator.scopes[scope].caller = separator.scopes[scope].caller.map(|at| separator.real(at));
        }
        let ir = self.steps.iter_mut().flat_map(|step| &mut step.lines);
        for line in ir.chain(&mut self.clif).chain(&mut self.asm) {
            line.at = line.at.map(|at| separator.real(at));
        }
        for remark in &mut self.remarks {
            remark.at = remark.at.map(|at| separator.real(at));
        }
        self.scopes = separator.scopes;
        for index in 0..self.remarks.len() {
            if let Some(at) = self.remarks[index].at {
                self.remarks[index].location = self.location(at);
            }
        }
    }
}

/// What a borrowed line becomes.
#[derive(Clone, Copy)]
struct Move {
    call: Option<u16>,
    /// The index of its function among the methods, and its line there.
    to: Option<(usize, u16)>,
}

struct Separator {
    /// By the method that borrows, and the number that it uses.
    moves: BTreeMap<(usize, u16), Move>,
    scopes: Vec<Inlining>,
}

impl Separator {
    /// Adds each inline function to the `methods`.
    fn new(methods: &mut Vec<MethodOutline>, scopes: Vec<Inlining>) -> Separator {
        let mut moves = BTreeMap::new();
        for host in 0..methods.len() {
            let borrowed = std::mem::take(&mut methods[host].borrowed);
            let first_function = methods.len();
            for line in &borrowed {
                let to = line.original.as_ref().map(|it| (add_line(methods, first_function, it), it.line));
                moves.insert((host, line.number), Move { call: line.call, to });
            }
            share_bytecode(methods, host, &moves);
            add_calls(&mut methods[host], &borrowed);
        }
        let mut separator = Separator { moves, scopes };
        // A function whose code has all been folded away is still a part of its caller.
        for scope in 0..separator.scopes.len() {
            let host = separator.scopes[scope].method;
            let of_host = separator.moves.range((host, 0)..=(host, u16::MAX));
            for number in of_host.map(|(&(_, number), _)| number).collect::<Vec<_>>() {
                separator.real(Position { scope, offset: None, line: Some(number) });
            }
        }
        separator
    }

    fn real(&mut self, at: Position) -> Position {
        let host = self.scopes[at.scope].method;
        let Some(&Move { call, to }) = at.line.and_then(|number| self.moves.get(&(host, number))) else { return at };
        let Some((method, line)) = to else { return Position { line: call, ..at } };
        let caller = Some(Position { scope: at.scope, offset: None, line: call });
        let known = self.scopes.iter().position(|scope| scope.method == method && scope.caller == caller);
        let scope = known.unwrap_or_else(|| {
            self.scopes.push(Inlining { method, caller });
            self.scopes.len() - 1
        });
        Position { scope, offset: at.offset, line: Some(line) }
    }
}

/// Returns the index of the line's function, which is added unless it is among the methods from `first` on.
fn add_line(methods: &mut Vec<MethodOutline>, first: usize, original: &Original) -> usize {
    let Original { function, package, file, line } = original.clone();
    let known = (first..methods.len()).find(|&index| methods[index].name == function && methods[index].file == file);
    let index = known.unwrap_or_else(|| {
        methods.push(MethodOutline { name: function, package, file, ..MethodOutline::default() });
        methods.len() - 1
    });
    insert_line(&mut methods[index], line);
    index
}

/// The line of a call may have no code but the function's.
fn add_calls(host: &mut MethodOutline, borrowed: &[BorrowedLine]) {
    for call in borrowed.iter().filter_map(|line| line.call) {
        insert_line(host, call);
    }
}

fn insert_line(method: &mut MethodOutline, line: u16) {
    if let Err(index) = method.lines.binary_search(&line) {
        method.lines.insert(index, line);
    }
}

/// Gives each function its part of the host's listing. The host keeps all of it, under the lines of the calls.
fn share_bytecode(methods: &mut [MethodOutline], host: usize, moves: &BTreeMap<(usize, u16), Move>) {
    let listing = std::mem::take(&mut methods[host].bytecode);
    let mut function = None;
    for text in listing.lines() {
        let number = text.strip_prefix("line ").and_then(|number| number.parse().ok());
        let Some(number) = number else {
            for method in function.into_iter().chain([host]) {
                methods[method].bytecode += &format!("{text}\n");
            }
            continue;
        };
        let Move { call, to } = moves.get(&(host, number)).copied().unwrap_or(Move { call: Some(number), to: None });
        function = to.map(|(method, _)| method);
        for (method, line) in to.into_iter().chain(call.map(|line| (host, line))) {
            methods[method].bytecode += &format!("line {line}\n");
        }
    }
}
