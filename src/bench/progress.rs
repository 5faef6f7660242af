//! Progress on standard error: a bar on a terminal, and a line for each benchmark elsewhere.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::report::printable;
use crate::output;

pub struct Progress(ProgressBar);

impl Progress {
    pub fn start() -> Progress {
        let bar = ProgressBar::new_spinner().with_message("Compiling").with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(100));
        Progress(bar)
    }

    pub fn begin(&self, index: usize, count: usize, title: &str) {
        let message = format!("[{}/{count}] {}", index + 1, printable(title));
        if self.0.is_hidden() {
            output::note(&message);
        }
        // Drawing would take processor time from the benchmark.
        self.0.disable_steady_tick();
        self.0.set_style(ProgressStyle::with_template("{bar:28.cyan} {wide_msg}").expect("the template is valid"));
        self.0.set_length(count as u64);
        self.0.set_position(index as u64);
        self.0.set_message(message);
    }

    /// Prints a heading with text indented under it.
    pub fn note(&self, heading: &str, text: &str) {
        let body: String = text.trim_end().lines().map(|line| format!("\n    {line}")).collect();
        self.0.suspend(|| output::note(&format!("{}:{body}", console::style(printable(heading)).for_stderr().bold())));
    }
}
