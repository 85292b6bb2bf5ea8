//! The figures that the crate aims for, each a ratio within one run.

use super::measure::Timing;

/// Prints a ratio and whether it meets its target.
fn verdict(what: &str, value: f64, target: String, met: bool) {
    println!("  {} {what}: {value:.2} (target {target})", if met { "met   " } else { "MISSED" });
}

pub fn at_least(what: &str, value: f64, target: f64) {
    verdict(what, value, format!("at least {target}"), value >= target);
}

pub fn at_most(what: &str, value: f64, target: f64) {
    verdict(what, value, format!("at most {target}"), value <= target);
}

/// A scene as this crate and bare Bevy ran it.
pub struct Figures {
    pub ours: Timing,
    pub bare: Timing,
    /// Box2D in its faster set-up.
    pub box2d_ms: Option<f64>,
    /// What this crate holds beyond bare Bevy, walls included, over the number of movers.
    pub bytes_a_mover: f64,
}

impl Figures {
    /// Our whole frame, less that of bare Bevy.
    pub fn added_ms(&self) -> f64 {
        self.ours.median_ms - self.bare.median_ms
    }

    pub fn report(&self, scene: &str, added_ms_in_bullets: Option<f64>) {
        let Self { ours, bare, box2d_ms, bytes_a_mover } = *self;
        println!(
            "  added: {:.3} ms, {bytes_a_mover:.0} bytes a mover; allocations a step: {} (bare Bevy: {})",
            self.added_ms(),
            ours.allocations,
            bare.allocations,
        );
        let lead = match scene {
            "bullets" => Some(10.0),
            "bullets-x10" => Some(15.0),
            "crossfire" => Some(3.0),
            "head-on" => Some(2.0),
            "horde" => Some(1.5),
            _ => None,
        };
        if let Some((box2d_ms, lead)) = box2d_ms.zip(lead) {
            at_least("Box2D's step over our added cost", box2d_ms / self.added_ms().max(0.0), lead);
        }
        if scene == "big-map" {
            at_most("our frame over bare Bevy's", ours.median_ms / bare.median_ms, 1.15);
        }
        if scene == "bullets-x10" {
            at_most("bytes a mover", bytes_a_mover, 1000.0);
            if let Some(small) = added_ms_in_bullets {
                at_most("added cost over that in bullets", self.added_ms() / small, 15.0);
            }
        }
        at_most("99th-percentile step over the median", ours.spike, 3.0);
    }
}
