//! What the first release wrote and accepted still works.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{BRIEFLY, results};
use crate::support::Folder;

/// Crease 0.1.0 wrote this for [`SUM`], with `--engines jit -bm thrpt,sample -f 2 -wi 1 -w 2ms -i 2 -r 3ms`. Only the
/// path in `jvm` has been shortened since.
const RESULTS: &str = include_str!("released/0.1.0.json");

const SUM: &str = "import org.openjdk.jmh.annotations.*;
@State(Scope.Thread)
@OutputTimeUnit(java.util.concurrent.TimeUnit.MICROSECONDS)
public class Sum {
    @Param(\"diesel\") public String engine;
    @Benchmark public void sleep() throws InterruptedException { Thread.sleep(1); }
}";

#[test]
fn its_results_open_with_the_figures_that_it_printed() {
    let folder = Folder::new();
    let printed = folder.write("old.json", RESULTS).crease("compare old.json old.json --fail-over 0").exits(0).stdout;
    let table = printed.split_whitespace().collect::<Vec<_>>().join(" ");
    for line in [
        "Sum.sleep diesel jit thrpt ops/us 0.0008744 ± 0.0000607 0.0008744 ± 0.0000607 1.00 (0.97–1.03) no diff",
        "Sum.sleep diesel jit sample us/op 1131 ± 31 1131 ± 31 1.00 (0.94–1.06) no diff",
    ] {
        assert!(table.contains(line), "no {line} in\n{printed}");
    }
}

#[test]
fn a_new_run_has_the_same_keys_and_pairs_with_its_results() {
    let folder = Folder::new();
    folder.write("Sum.java", SUM).write("old.json", RESULTS);
    folder.crease(&format!("bench Sum.java --engines jit -bm thrpt,sample {BRIEFLY}")).exits(0);
    let comparison = folder.crease("compare old.json out.json").exits(0).stdout;
    assert!(!comparison.contains("Only in"), "{comparison}");

    let old: Vec<Value> = serde_json::from_str(RESULTS).unwrap();
    for (old, new) in old.iter().zip(&results(&folder)) {
        let new_keys = keys(new);
        let lost: Vec<String> = keys(old).into_iter().filter(|key| !new_keys.contains(key)).collect();
        assert!(lost.is_empty(), "{lost:?}");
    }
}

/// The path of every key, through nested objects.
fn keys(value: &Value) -> BTreeSet<String> {
    let mut paths = BTreeSet::new();
    for (key, inner) in value.as_object().into_iter().flatten() {
        paths.insert(key.clone());
        paths.extend(keys(inner).iter().map(|path| format!("{key}/{path}")));
    }
    paths
}

#[test]
fn every_option_of_bench_in_its_manual_is_accepted() {
    let options = "--include sleep --exclude nothing --engines interp,jit,hotspot,hotspot-c1,hotspot-int \
        --ablate shifts,shifts:right-left,all --json a --csv b --markdown c --html d --precision 2 --budget 1200ms \
        --as-annotated -f 1 -wi 1 -w 1s -i 1 -r 200ms -p engine=a,b -bm thrpt,avgt,sample,ss,all -tu us -t halfmax \
        -to 30s -jvmArgs -Da=b -jvmArgsAppend -Dc=d -cp . --disable gvn --stats --cache-slots 2048 --perf-map";
    let folder = Folder::new();
    let listed = folder.write("Sum.java", SUM).crease(&format!("bench Sum.java {options} --list")).exits(0);
    assert_eq!(listed.stdout, "Sum.sleep\n");
}
