//! The panel's frame: time and gizmos at the top, then tabs.

use bevy::prelude::*;
use bevy_egui::{
    EguiContext, PrimaryEguiContext,
    egui::{self, Align2, Ui},
};

use super::{
    TuningPanel, clock, editor::Editor, entities::EntityList, hits, input::Claim, overlay::Overlay,
    preset_list, timing, tools::Tools, widgets::toggle,
};
use crate::gizmos::TopDownGizmos;

const WIDTH: f32 = 310.0;
const MARGIN: f32 = 8.0;
/// In a narrower or lower window, such as a phone's, the panel starts folded to its title.
const ROOMY: egui::Vec2 = egui::vec2(3.0 * WIDTH, 480.0);

/// Everything that the panel remembers. It is not in egui's memory, so it outlives the camera.
#[derive(Resource, Default)]
pub(super) struct PanelState {
    tab: Tab,
    entities: EntityList,
    editor: Editor,
    tools: Tools,
    overlay: Overlay,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Entities,
    Presets,
    Hits,
    Timing,
}

pub(super) fn show(world: &mut World) {
    let mut primary = world.query_filtered::<&mut EguiContext, With<PrimaryEguiContext>>();
    let Ok(ctx) = primary.single_mut(world).map(|mut context| context.get_mut().clone()) else { return };
    world.resource_scope(|world, mut state: Mut<PanelState>| {
        let layers = state.show(&ctx, world);
        let mut claim = world.resource_mut::<Claim>();
        claim.layers = layers;
        claim.note_focus(&ctx);
    });
}

impl PanelState {
    /// Returns the layers that take input.
    fn show(&mut self, ctx: &egui::Context, world: &mut World) -> Vec<egui::LayerId> {
        let TuningPanel { is_open, toggle_key, .. } = *world.resource();
        if !is_open {
            self.tools.set_tool(None, world);
            return Vec::new();
        }
        let screen = ctx.content_rect();
        let is_roomy = screen.width() >= ROOMY.x && screen.height() >= ROOMY.y;
        let named_key = toggle_key.filter(|_| is_roomy);
        let title = named_key.map_or("Tuning".to_owned(), |key| format!("Tuning  ({key:?} hides)"));
        let window = egui::Window::new(egui::RichText::new(title).size(14.0))
            // A browser gives the canvas its size only after the first frames, too late for one shared default.
            .id(egui::Id::new(("bevy_topdown panel", is_roomy)))
            .default_open(is_roomy)
            .pivot(Align2::RIGHT_TOP)
            .default_pos(screen.right_top() + egui::vec2(-MARGIN, MARGIN))
            .default_size([WIDTH, 200.0])
            .resizable(false)
            .show(ctx, |ui| self.contents(ui, world));
        let overlay = self.overlay.show(ctx, world, &mut self.tools, &mut self.editor);
        window.map(|window| window.response.layer_id).into_iter().chain(overlay).collect()
    }

    fn contents(&mut self, ui: &mut Ui, world: &mut World) {
        ui.set_width(WIDTH);
        ui.style_mut().interaction.selectable_labels = false;
        ui.spacing_mut().item_spacing = egui::vec2(6.0, 4.0);
        let visuals = ui.visuals_mut();
        visuals.widgets.noninteractive.fg_stroke.color = visuals.widgets.inactive.fg_stroke.color;
        visuals.collapsing_header_frame = true;
        if visuals.dark_mode {
            visuals.error_fg_color = egui::Color32::from_rgb(255, 135, 125);
        }
        clock::show(ui, world);
        show_gizmo_switches(ui, world);
        ui.separator();
        self.show_tabs(ui);
        match self.tab {
            Tab::Entities => self.entities.show(ui, world, &mut self.tools),
            Tab::Presets => preset_list::show(ui, world),
            Tab::Hits => {
                if let Some(entity) = hits::show(ui, world) {
                    world.resource_mut::<TuningPanel>().select(entity);
                    self.tab = Tab::Entities;
                }
                return;
            }
            Tab::Timing => return timing::show(ui, world),
        }
        ui.separator();
        self.editor.show(ui, world, &mut self.tools);
    }

    fn show_tabs(&mut self, ui: &mut Ui) {
        let tabs = [
            (Tab::Entities, "Entities"),
            (Tab::Presets, "Presets"),
            (Tab::Hits, "Hits"),
            (Tab::Timing, "Timing"),
        ];
        ui.columns(tabs.len(), |columns| {
            for (ui, (tab, name)) in columns.iter_mut().zip(tabs) {
                if ui.vertical_centered_justified(|ui| toggle(ui, self.tab == tab, name)).inner.clicked() {
                    self.tab = tab;
                }
            }
        });
    }
}

fn show_gizmo_switches(ui: &mut Ui, world: &mut World) {
    let mut shown = *world.resource::<TopDownGizmos>();
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.weak("Draw");
        for (is_on, name, tip) in [
            (&mut shown.outlines, "outlines", "The shape of every collider."),
            (&mut shown.paths, "paths", "The way that each body went in the last steps."),
            (&mut shown.hits, "hits", "The point and the normal of each hit."),
            (&mut shown.facing, "facing", "Where each entity faces: green once it is on target."),
            (&mut shown.legs, "legs", "The legs still to walk to a destination."),
        ] {
            *is_on ^= toggle(ui, *is_on, name).on_hover_text(tip).clicked();
        }
    });
    world.resource_mut::<TopDownGizmos>().set_if_neq(shown);
}
