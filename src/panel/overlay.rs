//! What the panel draws over the game, and the tools that take clicks there.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, CursorIcon, LayerId, Order, Painter, Response, Sense};

use super::{
    TuningPanel,
    editor::Editor,
    pick,
    tools::{Tool, Tools},
    view::{View, first_camera},
    widgets::ACCENT,
};
use crate::{
    LocalPos, SweptCollider, WorldPointer,
    gizmos::{Canvas, outline},
};

/// How far from a collider a click may land, in points.
const PICK_REACH: f32 = 6.0;

#[derive(Default)]
pub(super) struct Overlay {
    camera: Option<Entity>,
}

impl Overlay {
    /// Returns the layer that takes clicks, while a tool is in use.
    pub fn show(
        &mut self,
        ctx: &egui::Context,
        world: &mut World,
        tools: &mut Tools,
        editor: &mut Editor,
    ) -> Option<LayerId> {
        let tool = tools.tool()?;
        let camera = self.choose_camera(ctx, world)?;
        let id = egui::Id::new("bevy_topdown overlay");
        let layer = LayerId::new(Order::Background, id);

        let screen = ctx.content_rect();
        egui::Area::new(id).order(layer.order).fixed_pos(screen.min).show(ctx, |ui| {
            let (response, painter) = ui.allocate_painter(screen.size(), Sense::CLICK | Sense::DRAG);
            let goes_on = match tool {
                Tool::Pick => pick_entity(&response, &painter, world, camera),
                Tool::Vertices => Self::edit_vertices(tools, &response, &painter, world, camera, editor),
            };
            if goes_on.is_none() || ui.input(|input| input.key_pressed(egui::Key::Escape)) {
                tools.set_tool(None, world);
            }
        });
        Some(layer)
    }

    /// The camera under the pointer, kept through a drag.
    fn choose_camera(&mut self, ctx: &egui::Context, world: &mut World) -> Option<Entity> {
        let hovered = world.get_resource::<WorldPointer>().and_then(WorldPointer::camera);
        let hovered = hovered.filter(|_| !ctx.input(|input| input.pointer.any_down()));
        let kept =
            self.camera.filter(|&camera| world.get::<Camera>(camera).is_some_and(|camera| camera.is_active));
        self.camera = hovered.or(kept).or_else(|| first_camera(world));
        self.camera
    }

    /// `None` once there are no vertices to edit.
    fn edit_vertices(
        tools: &mut Tools,
        response: &Response,
        painter: &Painter,
        world: &mut World,
        camera: Entity,
        editor: &mut Editor,
    ) -> Option<()> {
        let stand_in = tools.stand_in(world);
        let subject = world.resource::<TuningPanel>().subject.clone()?;
        let mut settings = subject.read(world)?;
        let shape = &mut settings.collider.as_mut()?.shape;
        editor.draft.follow(shape)?;

        // A preset that nothing is bound to is edited in the middle of the view.
        let middle = GlobalTransform::from_translation(
            world.get::<GlobalTransform>(camera)?.translation().with_z(0.0),
        );
        let pose = stand_in.and_then(|entity| world.get(entity)).copied().unwrap_or(middle);
        let view = View::new(&response.ctx, world, camera)?.of(pose);
        editor.draft.edit_in_world(response, painter, view, shape);
        hint(painter, editor.draft.hint());
        editor.commit(&response.ctx, world, &subject, settings);
        Some(())
    }
}

/// `None` once an entity is picked.
fn pick_entity(response: &Response, painter: &Painter, world: &mut World, camera: Entity) -> Option<()> {
    hint(painter, "Click an entity. Esc cancels.");
    if response.hovered() {
        response.ctx.set_cursor_icon(CursorIcon::Crosshair);
    }
    let is_released = response.clicked() || response.drag_stopped();
    let Some(click) = response.interact_pointer_pos().filter(|_| is_released) else { return Some(()) };
    let view = View::new(&response.ctx, world, camera)?;
    let point = view.to_world(click)?;
    let reach = point.distance(view.to_world(click + egui::Vec2::X * PICK_REACH)?);
    let Some(entity) = pick::entity_at(world, point, reach) else { return Some(()) };
    world.resource_mut::<TuningPanel>().select(entity);
    None
}

/// Drawn as a gizmo, after propagation: egui's pass may come before the step, and would lag a frame.
pub(super) fn mark_selected(
    panel: Res<TuningPanel>,
    entities: Query<(&GlobalTransform, Option<&SweptCollider>)>,
    mut canvas: Canvas,
) {
    let selected = panel.selected().filter(|_| panel.is_open);
    let Some((pose, collider)) = selected.and_then(|entity| entities.get(entity).ok()) else { return };
    let (color, radius) = (Color::srgb_u8(ACCENT.r(), ACCENT.g(), ACCENT.b()), 4.0 * canvas.pixel());
    canvas.gizmos.circle_2d(pose.translation().xy(), radius, color);
    if let Some(collider) = collider {
        let points = outline(collider.shape()).map(|point| LocalPos(point).to_world(pose).0);
        canvas.gizmos.linestrip_2d(points, color);
    }
}

fn hint(painter: &Painter, text: &str) {
    let text = painter.layout_no_wrap(text.to_owned(), egui::FontId::proportional(14.0), Color32::WHITE);
    let place =
        Align2::CENTER_TOP.anchor_size(painter.clip_rect().center_top() + egui::vec2(0.0, 16.0), text.size());
    painter.rect_filled(place.expand(6.0), 4.0, Color32::from_black_alpha(210));
    painter.galley(place.min, text, Color32::WHITE);
}
