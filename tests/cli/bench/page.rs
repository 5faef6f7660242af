//! The HTML report, in a browser.

use super::folder_with;
use crate::browser::Browser;

#[test]
fn reads_in_light_and_dark_and_on_a_phone() {
    let folder = folder_with("Hostile");
    folder.crease("bench . --engines jit,hotspot-int -wi 3 -w 5ms -i 3 -r 5ms --html out.html").exits(1);
    let mut browser = Browser::start();
    for (width, scheme, background) in
        [(1280, "light", "rgb(255, 255, 255)"), (1280, "dark", "rgb(17, 21, 27)"), (360, "light", "rgb(255, 255, 255)")]
    {
        browser.open(&folder.path("out.html"), width, scheme);
        let mut check =
            |expression: &str| assert_eq!(browser.evaluate(expression), true, "{width} {scheme}: {expression}");
        check(&format!("getComputedStyle(document.body).backgroundColor == '{background}'"));
        check("performance.getEntriesByType('resource').length == 0");

        // Users' text is shown, and makes no element.
        check("document.title == 'Benchmark results' && !document.querySelector('script, img')");
        check("document.querySelector('tbody').innerText.includes('<script>')");

        // Three rows ran on two engines, and the fourth shows its exception.
        check("[...document.querySelectorAll('.intervals rect')].filter(bar => bar.getBBox().width > 0).length == 6");
        check("document.querySelectorAll('.measured').length == 6");
        check("document.querySelector('#row-3 pre').innerText.includes('Hostile.length(Hostile.java:')");

        check("[...document.links].every(link => document.querySelector(link.hash))");
        check("document.querySelector('#row-1 a').click(), document.querySelector('details').open");
        check("document.querySelector(':target').innerText.includes('shifts')");
        check("document.documentElement.scrollWidth <= innerWidth");
    }
}
