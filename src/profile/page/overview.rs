//! The flame graph and the tables, with their links into the dumps.

use crease_jit::profile::{Call, Label, Way};
use crease_vm::code::Pc;
use crease_vm::profiler::Activity;
use rustc_hash::FxHashMap;

use super::dumps::Dumps;
use crate::dump::explorer::overview::{Allocation, Deoptimisation, Flame, Frame, HotMethod, Link, Overview};
use crate::profile::findings::AllocationSite;
use crate::profile::names;
use crate::profile::summary::{Summary, commonest};

const MOST_ROWS: usize = 100;
/// The boxes of the flame graph are at least this part of the whole, which bounds the page's size.
const SMALLEST_BOX: u32 = 20_000;

pub fn of(command: &str, summary: &Summary, dumps: &Dumps) -> Overview {
    let mut frames = Frames { summary, dumps, all: Vec::new(), indices: FxHashMap::default() };
    let mut flames = Vec::new();
    for (call, depth) in summary.depth_first() {
        let call = &summary.tree.calls[call];
        if call.samples >= summary.samples / SMALLEST_BOX {
            flames.push(Flame { depth: depth as u32, frame: frames.of_call(call), samples: call.samples });
        }
    }
    let mut methods = Vec::new();
    for hot in summary.methods.iter().take(MOST_ROWS) {
        let frame = frames.of_method(hot.method, hot.pc().filter(|_| hot.mostly_calls()));
        methods.push(HotMethod { frame, own: hot.own, total: hot.total });
    }
    let allocations =
        summary.allocations.iter().take(MOST_ROWS).map(|&(site, bytes)| frames.allocation(site, bytes)).collect();
    let mut deoptimisations = Vec::new();
    for losses in summary.losses.iter().take(MOST_ROWS) {
        deoptimisations.push(Deoptimisation {
            frame: frames.of_method(Label::Method(losses.method), None),
            location: losses.cause.location.clone(),
            reason: losses.cause.reason().to_owned(),
            count: losses.count,
        });
    }
    Overview {
        command: command.to_owned(),
        samples: summary.samples,
        activities: summary.activities.iter().map(|&(it, samples)| (names::activity(it), samples)).collect(),
        frames: frames.all,
        flames,
        methods,
        allocations,
        deoptimisations,
    }
}

struct Frames<'a> {
    summary: &'a Summary<'a>,
    dumps: &'a Dumps,
    all: Vec<Frame>,
    indices: FxHashMap<(Label, &'static str, Option<Link>), usize>,
}

impl Frames<'_> {
    fn index(&mut self, label: Label, way: Option<Way>, link: Option<Link>) -> usize {
        let kind = kind(label, way);
        *self.indices.entry((label, kind, link)).or_insert_with(|| {
            self.all.push(Frame { name: names::full(label), kind, link });
            self.all.len() - 1
        })
    }

    /// What runs for a method, such as the interpreter, leads to that method.
    fn of_call(&mut self, call: &Call) -> usize {
        let caller = call.caller.map(|caller| &self.summary.tree.calls[caller]);
        let owner = caller.filter(|_| matches!(call.label, Label::Activity(_))).unwrap_or(call);
        let way = commonest(owner.visits.iter().map(|visit| (visit.way, visit.samples)));
        // Only a method's own instructions have shares, so one that mostly calls is opened at its hottest call.
        let mostly_calls = 2 * owner.own() < owner.samples;
        let visits = owner.visits.iter().filter(|visit| Some(visit.way) == way && mostly_calls);
        let pc = commonest(visits.filter_map(|visit| Some((visit.pc?, visit.samples))));
        self.index(call.label, way, self.place(owner.label, way, pc))
    }

    fn of_method(&mut self, label: Label, pc: Option<Pc>) -> usize {
        let way = self.summary.methods.iter().find(|hot| hot.method == label).and_then(|hot| hot.way());
        self.index(label, way, self.place(label, way, pc))
    }

    /// The code that it ran as, or else any other of its own.
    fn place(&self, label: Label, way: Option<Way>, pc: Option<Pc>) -> Option<Link> {
        let method = label.method()?;
        let line = pc.and_then(|pc| method.line_at(pc)).filter(|&line| names::borrowed_line(method, line).is_none());
        if let Some(code) = way.and_then(Way::code)
            && let Some(&dump) = self.dumps.of_code.get(&code)
        {
            return Some(Link { dump, method: self.summary.journal.method_index(code, method), line });
        }
        Some(Link { dump: *self.dumps.of_method.get(method)?, method: 0, line })
    }

    fn allocation(&mut self, site: &AllocationSite, bytes: u64) -> Allocation {
        let locations: Vec<&str> = site.places.iter().map(|place| place.location.as_str()).collect();
        Allocation {
            frame: self.of_method(site.places[0].method, Some(site.places[0].pc)),
            location: locations.join(" ← "),
            class: site.class.clone(),
            percent: 100.0 * bytes as f64 / self.summary.allocated as f64,
        }
    }
}

fn kind(label: Label, way: Option<Way>) -> &'static str {
    match (label, way) {
        (Label::Activity(Activity::Collector), _) => "collector",
        (Label::Activity(Activity::Compiler), _) => "compiler",
        (Label::Activity(Activity::Native), _) | (_, Some(Way::Native)) => "native",
        (Label::Activity(Activity::Interpreter), _) | (_, Some(Way::Interpreted)) => "interpreted",
        (_, Some(Way::Inlined(_))) => "inlined",
        (Label::Activity(Activity::Compiled) | Label::Method(_) | Label::Unloaded(_), _) => "compiled",
        (Label::Activity(_) | Label::Cut, _) => "vm",
    }
}
