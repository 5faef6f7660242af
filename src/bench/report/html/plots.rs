//! The plots. Marks are SVG that stretches to any width, and labels are HTML, so that they keep their size.

use maud::{Markup, html};

use crate::bench::engine::Engine;
use crate::bench::report::figures;
use crate::bench::results::{Metric, Row, score_of};

/// As many as `style.css` has.
const COLOURS: usize = 8;

/// A bar for each engine, from zero. Interpreters are drawn to a scale of their own, or they would flatten the rest.
pub fn intervals(engines: &[Engine], row: &Row) -> Markup {
    let metrics: Vec<(usize, Metric)> = (0..engines.len()).filter_map(|it| Some((it, row.primary(it)?))).collect();
    let group = |compiles: bool| {
        let members = || metrics.iter().filter(|(engine, _)| engines[*engine].compiles == compiles);
        let reach = |metric: &Metric| (metric.score + metric.error).max(metric.score).min(2.0 * metric.score);
        let end = round_up(members().map(|(_, metric)| reach(metric)).fold(0.0, f64::max));
        html! {
            @for (engine, metric) in members() {
                @let score = figures::score(metric.score, metric.error);
                .label { span { (engines[*engine].name) } span.figure { (score.main) " " span.hint { (score.range) } } }
                (bar(metric, end, *engine))
            }
            @if members().next().is_some() { .axis { span { "0" } span { (label(end)) } } }
        }
    };
    html! { .intervals { (group(true)) (group(false)) } }
}

fn bar(metric: &Metric, end: f64, engine: usize) -> Markup {
    let at = |score: f64| format!("{:.2}", (score / end * 100.0).clamp(0.0, 100.0));
    let ticks: String =
        metric.forks.iter().flatten().filter(|&&it| it <= end).map(|&it| format!("M{} 15v5", at(it))).collect();
    let (low, high) = (at(metric.score - metric.error), at(metric.score + metric.error));
    html! {
        svg class=(colour(engine)) viewBox="0 0 100 20" preserveAspectRatio="none" aria-hidden="true" {
            rect width=(at(metric.score)) y="1" height="12" {}
            path.ticks d=(ticks) {}
            @if metric.error.is_finite() { path.whisker d={ "M" (low) " 3v8m0 -4H" (high) "m0 -4v8" } {} }
        }
    }
}

/// The score of each iteration against the time that the engine has run, on a logarithmic scale.
pub fn warm_up(engines: &[Engine], row: &Row) -> Markup {
    let curve = |engine: usize| {
        let trial = row.cells[engine].trials.first().filter(|trial| !trial.samples.is_empty())?;
        let points = trial.warm_up.iter().chain(&trial.samples).scan(0.0, |seconds, iteration| {
            *seconds += iteration.elapsed.as_secs_f64();
            Some((*seconds, score_of(row.case.scale, iteration.work.iter()).log10()))
        });
        Some((engine, points.collect::<Vec<_>>(), trial.warm_up.len()))
    };
    let curves: Vec<_> = (0..engines.len()).filter(|&engine| !engines[engine].is_swept()).filter_map(curve).collect();
    if curves.is_empty() {
        return html! {};
    }
    let all = || curves.iter().flat_map(|(_, points, _)| points);
    let duration = round_up(all().map(|&(seconds, _)| seconds).fold(0.0, f64::max));
    let bottom = all().map(|&(_, power)| power).fold(f64::INFINITY, f64::min).floor();
    let top = all().map(|&(_, power)| power).fold(bottom + 1.0, f64::max).ceil();
    let height = |power: f64| (top - power) / (top - bottom) * 100.0;
    let line = |points: &[(f64, f64)]| {
        let point = |&(seconds, power): &(f64, f64)| format!("{:.1} {:.1}", seconds / duration * 100.0, height(power));
        format!("M{}h0", points.iter().map(point).collect::<Vec<_>>().join("L"))
    };
    let powers = || (bottom as i32..=top as i32).rev();
    html! {
        .curves {
            .scale { @for power in powers() { span { (label(10f64.powi(power))) } } }
            svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="Warm-up curves" {
                @for power in powers() { path.grid d={ "M0 " (format!("{:.1}", height(power.into()))) "h100" } {} }
                @for (engine, points, warm_up) in &curves {
                    g class=(colour(*engine)) {
                        path.warming d=(line(points)) {}
                        path.measured d=(line(&points[*warm_up..])) {}
                    }
                }
            }
            .axis { span { "0" } span { (label(duration)) " s" } }
        }
        p.legend { @for (engine, ..) in &curves { span { i class=(colour(*engine)) {} (engines[*engine].name) } " " } }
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
