//! The log of recent hits.

use std::collections::VecDeque;

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};

use super::{
    TuningPanel,
    widgets::{brief, label_of, list_area},
};
use crate::{Hit, TopDownSystems, Velocity, step::add_to_step};

const MOST_ENTRIES: usize = 100;

pub(super) fn plugin(app: &mut App) {
    use TopDownSystems::{Collide, Notify, Step};

    app.init_resource::<HitLog>();
    // Here both sides of a hit are still alive, and have their names.
    add_to_step(app, || record.in_set(Step).after(Collide).before(Notify));
}

#[derive(Resource, Default)]
struct HitLog {
    /// The latest comes first.
    entries: VecDeque<Entry>,
    only_selected: bool,
    is_frozen: bool,
}

struct Entry {
    seconds: f32,
    hit: Hit,
    names: [Option<Name>; 2],
}

fn record(
    mut hits: If<MessageReader<Hit>>,
    mut log: ResMut<HitLog>,
    panel: Res<TuningPanel>,
    names: Query<&Name>,
    movers: Query<(), With<Velocity>>,
    time: Res<Time>,
) {
    if !panel.is_open || log.is_frozen {
        return hits.clear();
    }
    // Each hit is told from both sides, and logged from one: a bullet hits a wall, not a wall a bullet.
    let only_selected = log.only_selected;
    let wanted = hits.read().filter(|hit| match only_selected {
        true => panel.selected().is_some_and(|selected| selected == hit.entity || selected == hit.body),
        false => (movers.contains(hit.other_body), hit.entity) < (movers.contains(hit.body), hit.other),
    });
    let wanted: Vec<_> = wanted.collect();
    for &&hit in &wanted[wanted.len().saturating_sub(MOST_ENTRIES)..] {
        let names = [hit.entity, hit.other].map(|entity| names.get(entity).ok().cloned());
        let seconds = time.elapsed_secs() - time.delta_secs() * (1.0 - hit.time);
        log.entries.push_front(Entry { seconds, hit, names });
    }
    log.entries.truncate(MOST_ENTRIES);
}

/// Returns the entity to edit, if a row was clicked.
pub(super) fn show(ui: &mut Ui, world: &mut World) -> Option<Entity> {
    let has_selected = world.resource::<TuningPanel>().selected().is_some();
    let mut log = world.resource_mut::<HitLog>();
    ui.horizontal(|ui| {
        let filter = ui.checkbox(&mut log.only_selected, "Only the selected entity").changed();
        ui.checkbox(&mut log.is_frozen, "Freeze").on_hover_text("Logs nothing more, so that it can be read.");
        if ui.button("Clear").clicked() || filter {
            log.entries.clear();
        }
    });
    if log.entries.is_empty() {
        ui.weak(match log.only_selected && !has_selected {
            true => "No entity is selected. Choose one under Entities.",
            false => "No hits yet.",
        });
        return None;
    }
    let log = world.resource::<HitLog>();
    let mut clicked = None;
    list_area(ui, "hits", log.entries.len(), 14, |ui, row| {
        let Entry { seconds, hit, names: [name, other_name] } = &log.entries[row];
        let (one, other) = (label_of(hit.entity, name.as_ref()), label_of(hit.other, other_name.as_ref()));
        let speed = brief(hit.relative_velocity.length());
        let line = ui.selectable_label(false, format!("{seconds:.2} s   {one} hit {other} at {speed}/s"));
        // A bullet is often gone by the time that its row is read.
        let alive = [(hit.entity, &one), (hit.other, &other)]
            .into_iter()
            .find(|(entity, _)| world.get_entity(*entity).is_ok());
        let details = |ui: &mut egui::Ui| {
            let (point, normal) = (hit.point.0, hit.normal.to_angle().to_degrees());
            let (x, y, normal) = (brief(point.x), brief(point.y), brief(normal));
            ui.label(format!("At ({x}, {y}), normal {normal}°, relative speed {speed}/s."));
            ui.weak(
                alive.map_or("Both were despawned.".to_owned(), |(_, name)| format!("Click to edit {name}.")),
            );
        };
        if line.on_hover_ui(details).clicked() {
            clicked = alive.map(|(entity, _)| entity);
        }
    });
    clicked
}
