//! Whether egui is under the pointer.
//!
//! egui's own answer is for where the pointer was a frame ago, which a finger never was, and it leaves out docked
//! panels. So the pointer's present place is tested against the last layout.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_egui::{
    EguiContext,
    egui::{AreaState, Context, Order, Pos2, WidgetRect},
};

use super::{camera::Cameras, sight::Spot};

#[derive(SystemParam)]
pub(super) struct Egui<'w, 's> {
    contexts: Query<'w, 's, (Entity, &'static mut EguiContext)>,
}

impl Egui<'_, '_> {
    pub(super) fn covers(&mut self, spot: Spot, cameras: &Cameras) -> bool {
        self.contexts.iter_mut().any(|(camera, mut context)| {
            let context = context.bypass_change_detection().get_mut();
            let point = spot.position.0 / context.zoom_factor();
            !cameras.draws_elsewhere(camera, spot.window) && takes_press(context, Pos2::new(point.x, point.y))
        })
    }
}

fn takes_press(context: &Context, point: Pos2) -> bool {
    // A press anywhere closes a menu.
    let has_menu = context
        .viewport(|viewport| viewport.prev_pass.layers.values().any(|layer| !layer.open_popups.is_empty()));
    if has_menu || context.layer_id_at(point).is_some_and(|layer| layer.order != Order::Background) {
        return true;
    }
    let grab_radius = context.global_style().interaction.interact_radius;
    let is_hit = |widget: &WidgetRect| {
        if widget.sense.interactive() {
            return widget.interact_rect.expand(grab_radius).contains(point);
        }
        // A panel is a child of a top-level `Ui`, whose own rectangle spans the gap between its panels.
        widget.layer_id.order == Order::Background
            && widget.parent_id != widget.id
            && widget.interact_rect.contains(point)
    };
    let hit_layers: Vec<_> = context.viewport(|viewport| {
        let layers = viewport.prev_pass.widgets.layers();
        layers.filter(|(_, widgets)| widgets.iter().any(is_hit)).map(|(layer, _)| layer.id).collect()
    });
    // egui passes over the widgets of an area that is not interactable.
    hit_layers.into_iter().any(|layer| AreaState::load(context, layer).is_none_or(|area| area.interactable))
}
