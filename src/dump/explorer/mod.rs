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

const STYLES: [&str; 3] = [include_str!("page.css"), include_str!("explorer.css"), include_str!("overview.css")];

/// They share one scope, and the last starts the page.
const SCRIPTS: [&str; 18] = [
    include_str!("dom.js"),
    include_str!("address.js"),
    include_str!("method.js"),
    include_str!("choice.js"),
    include_str!("absence.js"),
    include_str!("pane.js"),
    include_str!("row.js"),
    include_str!("listing.js"),
    include_str!("layout.js"),
    include_str!("graph.js"),
    include_str!("stage-picker.js"),
    include_str!("workspace.js"),
    include_str!("search.js"),
    include_str!("explorer.js"),
    include_str!("call-tree.js"),
    include_str!("flame-graph.js"),
    include_str!("overview.js"),
    include_str!("page.js"),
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
    format!(include_str!("page.html"), style = STYLES.concat(), script = SCRIPTS.concat(), data = data)
}

fn data_element(id: &str, data: &impl Serialize) -> String {
    let json = serde_json::to_string(data).expect("it is plain data");
    // With no `<` in it, no text in the data can end its element.
    format!("<script id=\"{id}\" type=\"application/json\">{}</script>\n", json.replace('<', "\\u003c"))
}
