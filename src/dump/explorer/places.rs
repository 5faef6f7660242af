//! Numbers the methods and positions of a page's compilations, so that Crease's code and C2's refer to the same source.

use std::collections::HashMap;

use crease_jit::watch::{Compilation, MethodOutline, Position};
use serde::Serialize;

/// An index of the outlines, a bytecode offset, a line, and the place of the call that the code was inlined at.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct Place(usize, Option<u16>, Option<u16>, Option<usize>);

#[derive(Default)]
pub struct Places {
    pub all: Vec<Place>,
    numbers: HashMap<Place, usize>,
}

/// What a compilation's scopes are on the page: for each, its outline and the place of its call.
pub struct Scopes(Vec<(usize, Option<usize>)>);

impl Places {
    /// `outlines` has the page's number for each of the compilation's methods.
    pub fn scopes(&mut self, compilation: &Compilation, outlines: &[usize]) -> Scopes {
        let scope = |index| self.scope(compilation, outlines, index);
        Scopes((0..compilation.scopes.len()).map(scope).collect())
    }

    fn scope(&mut self, compilation: &Compilation, outlines: &[usize], index: usize) -> (usize, Option<usize>) {
        let scope = &compilation.scopes[index];
        let call = scope.caller.map(|at| {
            let (outline, caller) = self.scope(compilation, outlines, at.scope);
            self.number(Place(outline, at.offset, at.line, caller))
        });
        (outlines[scope.method], call)
    }

    pub fn in_code(&mut self, scopes: &Scopes, at: Position) -> usize {
        let (outline, caller) = scopes.0[at.scope];
        self.number(Place(outline, at.offset, at.line, caller))
    }

    /// A place in a method itself, and not in one of its inlined copies.
    pub fn in_outline(&mut self, outline: usize, offset: Option<u16>, line: Option<u16>) -> usize {
        self.number(Place(outline, offset, line, None))
    }

    fn number(&mut self, place: Place) -> usize {
        *self.numbers.entry(place).or_insert_with(|| {
            self.all.push(place);
            self.all.len() - 1
        })
    }
}

/// The page's number for each of `theirs`. Those that are not among `ours` are numbered on from its end.
pub fn match_outlines(ours: &[MethodOutline], theirs: &[MethodOutline]) -> Vec<usize> {
    let ours: Vec<_> = ours.iter().map(identity).collect();
    number_after(&ours, theirs.iter().map(identity))
}

/// An outline has no descriptor. Its lines tell overloads apart, and the versions of a method in two JDKs.
fn identity(method: &MethodOutline) -> (&str, &str, &str, &[u16]) {
    (&method.name, &method.package, &method.file, &method.lines)
}

fn number_after<T: PartialEq>(ours: &[T], theirs: impl IntoIterator<Item = T>) -> Vec<usize> {
    let mut count = ours.len();
    let mut numbers = Vec::new();
    for item in theirs {
        let known = ours.iter().position(|own| *own == item);
        numbers.push(known.unwrap_or(count));
        count += usize::from(known.is_none());
    }
    numbers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_method_that_both_compilers_inlined_has_one_number() {
        assert_eq!(number_after(&["run", "add", "get"], ["run", "size", "get", "put"]), [0, 3, 2, 4]);
    }
}
