//! The plots. Marks are SVG that stretches to any width, and labels are HTML, so that they keep their size.

use maud::{Markup, html};

use crate::bench::plan::engine::Engine;
use crate::bench::report::figures;
use crate::bench::summarise::metric::{Metric, score_of};
use crate::bench::summarise::row::Row;

/// As many as `style.css` has.
const COLOURS: usize = 8;

/// A bar for each engine, from zero. Interpreters are drawn to a scale of their own, or they would flatten the rest.
pub fn intervals(engines: &[Engine], row: &Row) -> Markup {
    let scores = (0..engines.len()).filter_map(|engine| Some((engine, row.primary(engine)?)));
    let (compilers, interpreters): (Vec<_>, Vec<_>) = scores.partition(|&(engine, _)| engines[engine].compiles);
    html! { .intervals { (bars(engines, &compilers)) (bars(engines, &interpreters)) } }
}

/// The scores of some engines, over one axis.
fn bars(engines: &[Engine], scores: &[(usize, Metric)]) -> Markup {
    // The axis has room for an interval, unless that is wider than the score itself.
    let reach = |metric: &Metric| (metric.score + metric.error).max(metric.score).min(2.0 * metric.score);
    let end = round_up(scores.iter().map(|(_, metric)| reach(metric)).fold(0.0, f64::max));
    html! {
        @for (engine, metric) in scores {
            @let score = figures::score(metric.score, metric.error);
            .label { span { (engines[*engine].name) } span.figure { (score.main) " " span.hint { (score.range) } } }
            (bar(metric, end, *engine))
        }
        @if !scores.is_empty() { .axis { span { "0" } span { (label(end)) } } }
    }
}

fn bar(metric: &Metric, end: f64, engine: usize) -> Markup {
    let x = |score: f64| format!("{:.2}", (score / end * 100.0).clamp(0.0, 100.0));
    let samples = metric.forks.iter().flatten().copied().filter(|&sample| sample <= end);
    let ticks: String = samples.map(|sample| format!("M{} 15v5", x(sample))).collect();
    let low = x(metric.score - metric.error);
    let high = x(metric.score + metric.error);
    html! {
        svg class=(colour(engine)) viewBox="0 0 100 20" preserveAspectRatio="none" aria-hidden="true" {
            rect width=(x(metric.score)) y="1" height="12" {}
            path.ticks d=(ticks) {}
            @if metric.error.is_finite() { path.whisker d={ "M" (low) " 3v8m0 -4H" (high) "m0 -4v8" } {} }
        }
    }
}

/// The iterations of an engine's first fork.
struct Curve {
    engine: usize,
    points: Vec<Point>,
    /// How many of the points are warm-up.
    warm_up: usize,
}

struct Point {
    /// How long the engine had run when the iteration ended.
    seconds: f64,
    /// The score's logarithm, to base ten.
    power: f64,
}

impl Curve {
    fn of(row: &Row, engine: usize) -> Option<Curve> {
        let trial = row.cells[engine].trials.first().filter(|trial| !trial.samples.is_empty())?;
        let mut points = Vec::new();
        let mut seconds = 0.0;
        for iteration in trial.warm_up.iter().chain(&trial.samples) {
            seconds += iteration.elapsed.as_secs_f64();
            points.push(Point { seconds, power: score_of(row.case_of(engine).scale, iteration.work.iter()).log10() });
        }
        Some(Curve { engine, points, warm_up: trial.warm_up.len() })
    }
}

/// The score of each iteration against the time that the engine has run, on a logarithmic scale.
pub fn warm_up(engines: &[Engine], row: &Row) -> Markup {
    let shown = (0..engines.len()).filter(|&engine| !engines[engine].is_swept());
    let curves: Vec<Curve> = shown.filter_map(|engine| Curve::of(row, engine)).collect();
    if curves.is_empty() {
        return html! {};
    }
    let points = || curves.iter().flat_map(|curve| &curve.points);
    let duration = round_up(points().map(|point| point.seconds).fold(0.0, f64::max));
    let bottom = points().map(|point| point.power).fold(f64::INFINITY, f64::min).floor();
    let top = points().map(|point| point.power).fold(bottom + 1.0, f64::max).ceil();
    let x = |seconds: f64| seconds / duration * 100.0;
    let y = |power: f64| (top - power) / (top - bottom) * 100.0;
    let path = |points: &[Point]| {
        let coordinates = points.iter().map(|point| format!("{:.1} {:.1}", x(point.seconds), y(point.power)));
        format!("M{}h0", coordinates.collect::<Vec<_>>().join("L"))
    };
    let powers = || (bottom as i32..=top as i32).rev();
    html! {
        .curves {
            .scale { @for power in powers() { span { (label(10f64.powi(power))) } } }
            svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="Warm-up curves" {
                @for power in powers() { path.grid d={ "M0 " (format!("{:.1}", y(power.into()))) "h100" } {} }
                @for curve in &curves {
                    g class=(colour(curve.engine)) {
                        path.warming d=(path(&curve.points)) {}
                        path.measured d=(path(&curve.points[curve.warm_up..])) {}
                    }
                }
            }
            .axis { span { "0" } span { (label(duration)) " s" } }
        }
        p.legend {
            @for curve in &curves { span { i class=(colour(curve.engine)) {} (engines[curve.engine].name) } " " }
        }
    }
}

fn colour(engine: usize) -> String {
    format!("engine-{}", engine % COLOURS)
}

/// The next round number.
fn round_up(value: f64) -> f64 {
    let decade = 10f64.powf(value.log10().floor());
    let mut steps = [1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0].into_iter();
    steps.find(|step| step * decade >= value).unwrap_or(10.0) * decade
}

fn label(round: f64) -> String {
    let short: f64 = format!("{round:.1e}").parse().unwrap_or(round);
    if (1e-3..1e4).contains(&short) { short.to_string() } else { format!("{short:e}") }
}
