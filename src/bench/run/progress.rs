//! Progress on standard error: a bar on a terminal, and a line for each benchmark elsewhere.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::output::{self, printable};

pub struct Progress {
    bar: ProgressBar,
}

impl Progress {
    pub fn start() -> Progress {
        let bar = ProgressBar::new_spinner().with_message("Compiling").with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(100));
        Progress { bar }
    }

    /// Announces the case with this index, of `count` in all.
    pub fn begin(&self, index: usize, count: usize, title: &str) {
        let message = format!("[{}/{count}] {}", index + 1, printable(title));
        if self.bar.is_hidden() {
            output::note(&message);
        }
        // Drawing would take processor time from the benchmark.
        self.bar.disable_steady_tick();
        self.bar.set_style(
            ProgressStyle::with_template("{bar:28.cyan} {eta:>3} {wide_msg}").expect("the template is valid"),
        );
        self.bar.set_length(count as u64);
        self.bar.set_position(index as u64);
        self.bar.set_message(message);
    }

    /// Prints a heading with text indented under it.
    pub fn note(&self, heading: &str, text: &str) {
        let body: String = text.trim_end().lines().map(|line| format!("\n    {line}")).collect();
        let heading = console::style(printable(heading)).for_stderr().bold();
        self.bar.suspend(|| output::note(&format!("{heading}:{body}")));
    }
}
