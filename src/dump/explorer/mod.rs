//! The explorer: one offline page that shows a method's source, IR, assembly and remarks together, and for
//! `crease profile` a flame graph that leads there.

mod method;
pub mod overview;
mod places;
mod samples;

use serde::Serialize;

use self::method::{Method, Stages};
use self::overview::Overview;
use super::Dumped;

const STYLES: [&str; 3] =
    [include_str!("page/page.css"), include_str!("page/explorer.css"), include_str!("page/overview.css")];

/// They share one scope, and the last starts the page.
const SCRIPTS: [&str; 18] = [
    include_str!("page/dom.js"),
    include_str!("page/address.js"),
    include_str!("page/method.js"),
    include_str!("page/choice.js"),
    include_str!("page/absence.js"),
    include_str!("page/pane.js"),
    include_str!("page/row.js"),
    include_str!("page/listing.js"),
    include_str!("page/layout.js"),
    include_str!("page/graph.js"),
    include_str!("page/stage-picker.js"),
    include_str!("page/workspace.js"),
    include_str!("page/search.js"),
    include_str!("page/explorer.js"),
    include_str!("page/call-tree.js"),
    include_str!("page/flame-graph.js"),
    include_str!("page/overview.js"),
    include_str!("page/page.js"),
];

/// All that the page reads before a method is opened.
#[derive(Serialize)]
struct Contents<'a> {
    names: Vec<&'a str>,
    overview: Option<&'a Overview>,
}

pub fn page(dumps: &[Dumped], overview: Option<&Overview>) -> String {
    let names = dumps.iter().map(|dump| dump.name.as_str()).collect();
    let mut data = data_element("contents", &Contents { names, overview });
    // A profile keeps only the IR as built, folded and final.
    let stages = if overview.is_some() { Stages::Plain } else { Stages::WithChanges };
    for (index, dump) in dumps.iter().enumerate() {
        data += &data_element(&format!("method-{index}"), &Method::new(dump, stages));
    }
    format!(include_str!("page/page.html"), style = STYLES.concat(), script = SCRIPTS.concat(), data = data)
}

fn data_element(id: &str, data: &impl Serialize) -> String {
    let json = serde_json::to_string(data).expect("it is plain data");
    // With no `<` in it, no text in the data can end its element.
    format!("<script id=\"{id}\" type=\"application/json\">{}</script>\n", json.replace('<', "\\u003c"))
}
