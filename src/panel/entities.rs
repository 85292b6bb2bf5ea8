//! The searchable list of entities.

use bevy::prelude::*;
use bevy_egui::egui::{TextEdit, Ui};

use super::{
    TuningPanel,
    subject::Tunable,
    tools::{Tool, Tools},
    widgets::{label_of, list_area, toggle},
};
use crate::{FaceTarget, QuantizedMovement};

/// A search is spread over frames, so that no frame pays for a large world.
const SEARCHED_A_FRAME: usize = 4096;
/// More matches than this stay in the world's order.
const MOST_SORTED: usize = 1024;
/// Seconds from the start of one search to the next.
const REFRESH_INTERVAL: f64 = 0.5;

#[derive(Default)]
pub(super) struct EntityList {
    filter: String,
    /// The result of the last search that ended.
    matches: Vec<Entity>,
    search: Option<Search>,
    next_search: f64,
}

struct Search {
    unseen: std::vec::IntoIter<Entity>,
    /// Those that face or walk, which are listed first, and those that only collide.
    found: [Vec<Entity>; 2],
}

impl EntityList {
    pub fn show(&mut self, ui: &mut Ui, world: &mut World, tools: &mut Tools) {
        ui.horizontal(|ui| {
            let field = TextEdit::singleline(&mut self.filter).hint_text("Search by name or id");
            if ui.add(field.desired_width(ui.available_width() - 116.0)).changed() {
                (self.search, self.next_search) = (None, 0.0);
            }
            let is_picking = tools.tool() == Some(Tool::Pick);
            let pick = toggle(ui, is_picking, "Pick");
            if pick.on_hover_text("Then click an entity in the game.").clicked() {
                tools.set_tool((!is_picking).then_some(Tool::Pick), world);
            }
            ui.weak(format!("{} found", self.matches.len()));
        });
        self.search(world);

        let selected = world.resource::<TuningPanel>().selected();
        list_area(ui, "entities", self.matches.len(), 5, |ui, row| {
            let entity = self.matches[row];
            if ui.selectable_label(selected == Some(entity), label_of(entity, world.get(entity))).clicked() {
                world.resource_mut::<TuningPanel>().select(entity);
            }
        });
    }

    fn search(&mut self, world: &mut World) {
        let now = world.resource::<Time<Real>>().elapsed_secs_f64();
        if self.search.is_none() && now >= self.next_search {
            let all: Vec<_> = world.query_filtered::<Entity, Tunable>().iter(world).collect();
            self.search = Some(Search { unseen: all.into_iter(), found: default() });
            self.next_search = now + REFRESH_INTERVAL;
        }
        let Some(search) = &mut self.search else { return };

        let filter = self.filter.to_lowercase();
        for entity in search.unseen.by_ref().take(SEARCHED_A_FRAME).filter_map(|id| world.get_entity(id).ok())
        {
            let label = || label_of(entity.id(), entity.get()).to_lowercase();
            if filter.is_empty() || contains_words(&label(), &filter) {
                let only_collides =
                    !entity.contains::<FaceTarget>() && !entity.contains::<QuantizedMovement>();
                search.found[usize::from(only_collides)].push(entity.id());
            }
        }
        if let Some(mut search) = self.search.take_if(|search| search.unseen.len() == 0) {
            for group in search.found.iter_mut().filter(|group| group.len() <= MOST_SORTED) {
                group.sort_by_cached_key(|&entity| {
                    let name = world.get::<Name>(entity).map(Name::as_str);
                    (name.is_none(), name, entity.index())
                });
            }
            self.matches = search.found.concat();
        }
    }
}

fn contains_words(text: &str, words: &str) -> bool {
    words.split_whitespace().all(|word| text.contains(word))
}
