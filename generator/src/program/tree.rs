//! A derivation in the grammar: its Java text, and the smaller derivations that are still valid Java.

use super::grammar::{GRAMMAR, Hole, Part, Production, is_statement};

#[derive(Clone)]
pub enum Tree {
    /// A number, the name of a method, or nothing.
    Text(String),
    /// A use of a name that an enclosing node declares.
    Name(String),
    Node(Node),
}

#[derive(Clone)]
pub struct Node {
    pub symbol: &'static str,
    pub production: &'static Production,
    /// One for each kind that the production declares.
    pub names: Vec<String>,
    /// One for each of its holes.
    pub children: Vec<Tree>,
}

impl Tree {
    pub fn text(&self) -> String {
        match self {
            Tree::Text(text) | Tree::Name(text) => text.clone(),
            Tree::Node(node) => (node.production.parts.iter())
                .map(|part| match part {
                    Part::Text(text) => text.clone(),
                    Part::Hole(index) => node.children[*index].text(),
                    Part::Name(index) => node.names[*index].clone(),
                })
                .collect(),
        }
    }

    /// Itself and all the nodes below it.
    pub fn nodes(&self) -> Vec<&Node> {
        let Tree::Node(node) = self else { return Vec::new() };
        [node].into_iter().chain(node.children.iter().flat_map(Tree::nodes)).collect()
    }

    pub fn loop_depth(&self) -> u32 {
        let Tree::Node(node) = self else { return 0 };
        u32::from(node.production.is_loop()) + node.children.iter().map(Tree::loop_depth).max().unwrap_or(0)
    }

    /// Every tree that one replacement below the root gives.
    pub fn reductions(&self) -> Vec<Tree> {
        let mut all = self.edits();
        all.retain(|tree| tree.is_closed(&[]));
        all
    }

    fn edits(&self) -> Vec<Tree> {
        let Tree::Node(node) = self else { return Vec::new() };
        let mut edits = Vec::new();
        for (index, child) in node.children.iter().enumerate() {
            for replacement in child.replacements().into_iter().chain(child.edits()) {
                let mut edited = node.clone();
                edited.children[index] = replacement;
                edits.push(Tree::Node(edited));
            }
        }
        edits
    }

    /// A statement gives way to nothing or to one inside it, and an expression to one of the same symbol.
    fn replacements(&self) -> Vec<Tree> {
        let Tree::Node(node) = self else { return Vec::new() };
        let inner = self.nodes().into_iter().skip(1);
        let copy = |node: &Node| Tree::Node(node.clone());
        if is_statement(node.symbol) {
            inner.filter(|inner| is_statement(inner.symbol)).map(copy).chain([Tree::Text(String::new())]).collect()
        } else {
            inner.filter(|inner| inner.symbol == node.symbol).map(copy).chain(simplest(node.symbol, 4)).collect()
        }
    }

    /// Whether every name that it uses is declared in it, or is in `scope`.
    fn is_closed(&self, scope: &[String]) -> bool {
        match self {
            Tree::Text(_) => true,
            Tree::Name(name) => scope.contains(name),
            Tree::Node(node) => node.children.iter().all(|child| child.is_closed(&[scope, &node.names].concat())),
        }
    }
}

/// What first productions give, if that needs no name and no more than `depth` levels.
fn simplest(symbol: &'static str, depth: u32) -> Option<Tree> {
    let production = GRAMMAR.productions(symbol)?.first()?;
    let fill = |hole: &'static Hole| match hole {
        Hole::Symbol(inner, _) => simplest(inner, depth.checked_sub(1)?),
        Hole::Number(range) => Some(Tree::Text(range.end().min(range.start().max(&1)).to_string())),
    };
    let children = production.holes.iter().map(fill).collect::<Option<_>>()?;
    Some(Tree::Node(Node { symbol, production, names: Vec::new(), children }))
}
