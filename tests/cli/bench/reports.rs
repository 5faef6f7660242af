//! The files that a run writes.

use std::fs;

use serde_json::json;

use super::{ART, BRIEFLY, column, folder_with, results};
use crate::support::Folder;

#[test]
fn writes_jmhs_json() {
    let folder = Folder::new();
    folder
        .write("Sum.java", ART)
        .crease(&format!("bench Sum.java --engines hotspot-c1 -f 2 -bm thrpt -tu us {BRIEFLY}"))
        .exits(0);
    let [entry] = &results(&folder)[..] else { panic!("expected one entry") };
    let expected = json!({
        "benchmark": "Sum.timeSum", "mode": "thrpt", "threads": 1, "forks": 2, "warmupIterations": 1,
        "warmupTime": "1 ms", "measurementIterations": 3, "measurementBatchSize": 1,
        "params": {"engine": "hotspot-c1"},
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&entry[key], value, "{key}");
    }
    assert!(entry["jdkVersion"].as_str().unwrap().starts_with("17"));
    assert!(entry["jvmArgs"].as_array().unwrap().contains(&json!("-XX:TieredStopAtLevel=1")));
    let metric = &entry["primaryMetric"];
    let raw: [[f64; 3]; 2] = serde_json::from_value(metric["rawData"].clone()).unwrap();
    let mean = raw.as_flattened().iter().sum::<f64>() / 6.0;
    assert!((metric["score"].as_f64().unwrap() / mean - 1.0).abs() < 1e-9);
    assert!(metric["scoreConfidence"][0].as_f64().unwrap() < mean && metric["scorePercentiles"]["99.9999"].is_f64());
    assert_eq!(metric["scoreUnit"], "ops/us");
}

#[test]
fn a_parameter_stays_text_in_every_report() {
    let folder = folder_with("Hostile");
    let files = "--csv out.csv --markdown out.md --html out.html";
    let outcome = folder.crease(&format!("bench . --engines hotspot-int {BRIEFLY} {files}")).exits(1);
    assert!(!outcome.stdout.contains('\u{1b}') && !outcome.stderr.contains('\u{1b}'));
    let read = |name| fs::read_to_string(folder.path(name)).unwrap();

    let values = json!(["<script>document.title='run'</script>", "=1+1", "a|`b`,\"c\"\n\u{1b}[31m"]);
    assert_eq!(column(&results(&folder), "/params/text"), values);

    let csv = read("out.csv");
    let lines: Vec<&str> = csv.split("\r\n").filter(|line| !line.contains(":gc.alloc.rate.norm")).collect();
    let headings = r#""Benchmark","Mode","Threads","Samples","Score","Score Error (99.9%)","Unit""#;
    assert_eq!(lines[0], format!(r#"{headings},"Param: engine","Param: text""#));
    assert!(lines[2].starts_with(r#""Hostile.length","thrpt",1,3,"#), "{csv}");
    assert!(lines[2].ends_with(r#","ops/s",hotspot-int,'=1+1"#), "{csv}");
    assert!(lines[3].ends_with(",\"a|`b`,\"\"c\"\"\n\u{1b}[31m\"") && lines[4..] == [""], "{csv}");

    let markdown = read("out.md");
    for inert in
        ["| `<script>document.title='run'</script>` |", "| `` a\\|`b`,\"c\"  [31m `` |", "&lt;img src=x&gt; \\*"]
    {
        assert!(markdown.contains(inert), "no {inert} in\n{markdown}");
    }
    let page = read("out.html");
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script") && !page.contains("<img"));
}

#[test]
fn the_page_has_the_ir_of_what_each_row_timed() {
    let folder = folder_with("Strategies");
    let options = "--engines jit -p kind=scale,shift -bm avgt,thrpt -jvmArgs -Doffset=4321 --html out.html";
    folder.crease(&format!("bench Strategies.java {options} {BRIEFLY}")).exits(0);
    let page = fs::read_to_string(folder.path("out.html")).unwrap();
    let listings: Vec<&str> = page.split("<details").skip(1).collect();
    let [scale, shift] = listings[..] else { panic!("expected one listing for each kind:\n{page}") };
    assert!(scale.contains("kind = scale") && scale.contains("* 1234") && !scale.contains("&gt;&gt; 7"), "{scale}");
    assert!(shift.contains("kind = shift") && shift.contains("&gt;&gt; 7") && !shift.contains("* 1234"), "{shift}");
    assert!(scale.contains("+ 4321") && scale.contains("return step.apply(value) + OFFSET;"), "{scale}");
    for link in ["href=\"#ir-0\"", "href=\"#ir-1\""] {
        assert_eq!(page.matches(link).count(), 2, "each mode's card has {link}");
    }
}
