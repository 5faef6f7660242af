//! Makes random derivations.

use fastrand::Rng;

use super::grammar::{GRAMMAR, Hole, Production, is_statement};
use super::tree::{Node, Tree};

const TYPES: [&str; 10] = ["byte", "char", "short", "int", "int", "int", "long", "long", "float", "double"];
const MAX_EXPRESSION_SIZE: u32 = 5;

pub struct Deriver {
    pub random: Rng,
    /// A seed for the weights. Each program favours other productions, so that rare ones meet each other.
    taste: u64,
    favourite_type: &'static str,
    /// The kind and the spelling of each declared name, outermost first.
    scope: Vec<(&'static str, String)>,
    callees: &'static [&'static str],
    loops_left: u32,
}

impl Deriver {
    pub fn new(seed: u64) -> Deriver {
        let mut random = Rng::with_seed(seed);
        let taste = random.u64(..);
        let favourite_type = TYPES[random.usize(..TYPES.len())];
        Deriver { random, taste, favourite_type, scope: Vec::new(), callees: &[], loops_left: 0 }
    }

    /// Derives a method's body, which may call `callees` and nest so many `loops`.
    pub fn body(&mut self, symbol: &'static str, size: u32, loops: u32, callees: &'static [&'static str]) -> Tree {
        self.loops_left = loops;
        self.callees = callees;
        self.derive(symbol, size).expect("a body needs no name")
    }

    /// `None` if every production needs what is not in scope.
    fn derive(&mut self, symbol: &'static str, size: u32) -> Option<Tree> {
        let Some(productions) = GRAMMAR.productions(symbol) else { return self.name(symbol) };
        let mut weights: Vec<_> = productions.iter().map(|production| self.weight(symbol, production, size)).collect();
        loop {
            let chosen = self.choose(&weights)?;
            if let Some(tree) = self.apply(symbol, &productions[chosen], size) {
                return Some(tree);
            }
            weights[chosen] = 0;
        }
    }

    /// An index, with a chance in proportion to its weight. `None` if all are 0.
    fn choose(&mut self, weights: &[u64]) -> Option<usize> {
        let total: u64 = weights.iter().sum();
        let ticket = self.random.u64(..=total.checked_sub(1)?);
        let mut passed = 0;
        for (index, weight) in weights.iter().enumerate() {
            passed += weight;
            if passed > ticket {
                return Some(index);
            }
        }
        None
    }

    fn weight(&self, symbol: &str, production: &Production, size: u32) -> u64 {
        if production.is_loop() && self.loops_left == 0 {
            return 0;
        }
        let seed = production.line.bytes().fold(self.taste, |hash, byte| hash.wrapping_mul(31) ^ u64::from(byte));
        let taste = [1, 2, 2, 2, 2, 2, 4, 10][Rng::with_seed(seed).usize(..8)];
        let type_bias = match production.ty {
            ty if symbol.contains(ty) => 2,
            ty if ty == self.favourite_type => 6,
            _ => 1,
        };
        // Once the size is spent, a production that grows is the last resort.
        let fits = if size > 0 || GRAMMAR.growing_holes(symbol, production) == 0 { 1 << 20 } else { 1 };
        u64::from(production.weight) * taste * type_bias * fits
    }

    fn apply(&mut self, symbol: &'static str, production: &'static Production, size: u32) -> Option<Tree> {
        let outer = self.scope.len();
        let declared: Vec<_> =
            production.declares.iter().map(|kind| (kind.as_str(), format!("{kind}_{outer}"))).collect();
        let share = size.saturating_sub(1).div_ceil(GRAMMAR.growing_holes(symbol, production).max(1));
        self.loops_left -= u32::from(production.is_loop());
        let fill = |hole: &'static Hole| match hole {
            Hole::Number(range) => Some(Tree::Text(self.random.i64(range.clone()).to_string())),
            Hole::Symbol(inner, visible) => {
                let starts_expression = is_statement(symbol) && !is_statement(inner);
                let size = if starts_expression { self.random.u32(..=MAX_EXPRESSION_SIZE) } else { share };
                self.scope.extend_from_slice(&declared[..*visible]);
                let child = self.derive(inner, size);
                self.scope.truncate(outer);
                child
            }
        };
        let children: Option<_> = production.holes.iter().map(fill).collect();
        self.loops_left += u32::from(production.is_loop());
        let names = declared.into_iter().map(|(_, name)| name).collect();
        Some(Tree::Node(Node { symbol, production, names, children: children? }))
    }

    /// Mostly the innermost of its kind.
    fn name(&mut self, kind: &str) -> Option<Tree> {
        if self.callees.contains(&kind) {
            return Some(Tree::Text(kind.to_owned()));
        }
        let names: Vec<_> = self.scope.iter().filter(|(other, _)| *other == kind).map(|(_, name)| name).collect();
        let name = if self.random.bool() { names.last() } else { self.random.choice(&names) };
        name.map(|&name| Tree::Name(name.clone()))
    }
}
