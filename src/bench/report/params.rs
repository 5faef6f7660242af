//! JMH's formats have no place for the engine, so it is written as one more parameter.

use std::collections::BTreeMap;

use crate::bench::plan::case::Case;
use crate::bench::plan::engine::Engine;

const ENGINE: &str = "engine";
/// What a benchmark's own parameter `engine` is renamed to.
const OWN_ENGINE: &str = "param.engine";

pub fn with_engine<'a>(case: &'a Case, engine: &'a Engine) -> BTreeMap<&'a str, &'a str> {
    let mut params = BTreeMap::from([(ENGINE, engine.name.as_str())]);
    for (name, value) in &case.params {
        params.insert(if name == ENGINE { OWN_ENGINE } else { name }, value);
    }
    params
}

/// Undoes [`with_engine`]: leaves the benchmark's own parameters, and returns the engine's name.
pub fn take_engine(params: &mut BTreeMap<String, String>) -> Option<String> {
    let engine = params.remove(ENGINE);
    if let Some(own) = params.remove(OWN_ENGINE) {
        params.insert(ENGINE.to_owned(), own);
    }
    engine
}
