//! The settings of a collider.

use bevy::prelude::*;
use bevy_egui::egui::{self, Button, DragValue, Ui};

use super::{
    sprite,
    tools::{Tool, Tools},
    vertices::Draft,
    widgets::{self, Scale, choice, optional, row, slider, unit},
};
use crate::{
    Layers, Response,
    geometry::{Shape, ShapeKind},
    presets::{ColliderSettings, rectangle_size},
};

pub(super) struct Section {
    /// The most vertices of a traced outline.
    budget: usize,
    trace_error: Option<String>,
}

impl Default for Section {
    fn default() -> Self {
        Self { budget: 12, trace_error: None }
    }
}

impl Section {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        world: &mut World,
        tools: &mut Tools,
        draft: &mut Draft,
        collider: &mut ColliderSettings,
    ) {
        let unit = unit(world);
        let shape = &mut collider.shape;
        row(ui, "Shape", "A new kind of shape starts at about the size of the old one.", |ui| {
            choose_shape(ui, shape, unit);
            let is_editing = tools.tool() == Some(Tool::Vertices);
            let edit = Button::selectable(is_editing, "Edit in world").frame_when_inactive(true);
            let edit = ui.add_enabled(draft.follow(shape).is_some(), edit);
            if edit.on_hover_text("Pauses the game, and lets you drag, add and remove vertices.").clicked() {
                tools.set_tool((!is_editing).then_some(Tool::Vertices), world);
            }
        });
        show_size(ui, shape, unit);
        draft.show_error(ui);
        if draft.follow(shape).is_some() {
            let title = format!("{} vertices", shape.vertices().len());
            let list = egui::CollapsingHeader::new(title).id_salt("vertices");
            list.show_unindented(ui, |ui| draft.edit_as_numbers(ui, shape, unit));
        }
        self.show_tracer(ui, world, tools, shape);
        show_response(ui, &mut collider.response);
        row(
            ui,
            "Weight",
            "Who gives way, between two that slide or two that push, if both have one.",
            |ui| {
                let scale = Scale::up_to(100.0).logarithmic_from(0.1).positive();
                optional(ui, &mut collider.weight, 1.0, |ui, weight| slider(ui, weight, scale));
            },
        );

        show_layers(ui, "Member of", "The layers that it is on.", &mut collider.member);
        show_layers(
            ui,
            "Meets",
            "The layers that it collides with. A pair must meet both ways.",
            &mut collider.meets,
        );
        show_layers(
            ui,
            "Passes",
            "Layers that it reports and passes through. All makes a sensor.",
            &mut collider.passes,
        );
        row(ui, "Hit limit", "At this many hits it stops, and meets nothing more.", |ui| {
            optional(ui, &mut collider.hit_limit, 1, |ui, limit| widgets::count(ui, limit, 1..=16, u32::MAX));
        });
        row(ui, "One way", "The direction, in its own space, in which things may cross it.", |ui| {
            optional(ui, &mut collider.one_way, Dir2::Y, widgets::direction);
        });
    }

    fn show_tracer(&mut self, ui: &mut Ui, world: &mut World, tools: &mut Tools, shape: &mut Shape) {
        row(ui, "From sprite", "Makes a polygon of the pixels that are at least half opaque.", |ui| {
            ui.add(
                DragValue::new(&mut self.budget)
                    .range(3..=256)
                    .speed(0.2)
                    .prefix("up to ")
                    .suffix(" vertices"),
            );
            if ui.button("Trace").clicked() {
                let entity = tools.stand_in(world).ok_or("No entity is bound to the preset.".to_owned());
                let traced = entity.and_then(|entity| sprite::trace(world, entity, self.budget));
                self.trace_error = traced.map(|traced| *shape = traced).err();
            }
        });
        if let Some(error) = &self.trace_error {
            widgets::error(ui, error);
        }
    }
}

fn choose_shape(ui: &mut Ui, shape: &mut Shape, unit: f32) {
    let present = match shape.kind() {
        ShapeKind::Point => "Point",
        ShapeKind::Segment => "Segment",
        ShapeKind::Circle => "Circle",
        ShapeKind::Capsule => "Capsule",
        ShapeKind::Polygon if rectangle_size(shape).is_some() => "Rectangle",
        ShapeKind::Polygon => "Polygon",
        ShapeKind::Polyline => "Polyline",
    };
    // Each is made from half the size of the old shape.
    let kinds: [(_, fn(Vec2) -> Option<Shape>); 7] = [
        ("Point", |_| Some(Shape::point())),
        ("Segment", |half| Some(Shape::segment(-half.with_y(0.0), half.with_y(0.0)))),
        ("Circle", |half| Some(Shape::circle(half.max_element()))),
        ("Capsule", |half| {
            Some(Shape::capsule(half * Vec2::new(-0.5, 0.0), half * Vec2::new(0.5, 0.0), half.x / 2.0))
        }),
        ("Rectangle", |half| Some(Shape::rectangle(2.0 * half.x, 2.0 * half.y))),
        ("Polygon", |half| Shape::polygon(arrowhead(half)).ok()),
        ("Polyline", |half| Shape::polyline(arrowhead(half)).ok()),
    ];
    if let Some(make) = choice(ui, present, kinds) {
        let half = shape.extent();
        let fallback = Some(half.max_element()).filter(|size| size.is_normal()).unwrap_or(8.0 * unit);
        if let Some(made) = make(half.map(|side| if side.is_normal() { side } else { fallback })) {
            *shape = made;
        }
    }
}

fn arrowhead(half: Vec2) -> [Vec2; 5] {
    [(-1.0, -1.0), (0.5, -1.0), (1.0, 0.0), (0.5, 1.0), (-1.0, 1.0)].map(|corner| Vec2::from(corner) * half)
}

fn show_size(ui: &mut Ui, shape: &mut Shape, unit: f32) {
    let mut length = |name, tip, before: f32| {
        let mut value = before;
        row(ui, name, tip, |ui| slider(ui, &mut value, Scale::up_to(512.0 * unit).logarithmic_from(unit)));
        // At zero it would become another kind of shape, and lose this slider.
        if value > 0.0 { value } else { before }
    };
    if let Some(size) = rectangle_size(shape) {
        let edited = Vec2::new(
            length("Width", "Along its own X.", size.x),
            length("Height", "Along its own Y.", size.y),
        );
        if edited != size {
            *shape = Shape::rectangle(edited.x, edited.y);
        }
    } else if matches!(shape.kind(), ShapeKind::Circle | ShapeKind::Capsule) {
        let radius = length("Radius", "In its own units, before its scale.", shape.radius());
        if radius != shape.radius() {
            *shape = match *shape.vertices() {
                [a, b] => Shape::capsule(a, b, radius),
                _ => Shape::circle(radius),
            };
        }
    }
}

fn show_response(ui: &mut Ui, response: &mut Response) {
    let responses = [
        ("Slide", Response::Slide),
        ("Stop", Response::Stop),
        ("Bounce", Response::Bounce(1.0)),
        ("Push", Response::Push),
    ];
    row(ui, "Response", "What it does when it hits something solid.", |ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        for (name, option) in responses {
            let is_present = core::mem::discriminant(response) == core::mem::discriminant(&option);
            if widgets::toggle(ui, is_present, name).clicked() && !is_present {
                *response = option;
            }
        }
    });
    if let Response::Bounce(restitution) = response {
        row(ui, "Restitution", "How much of its speed into a surface comes back.", |ui| {
            slider(ui, restitution, Scale::up_to(1.0));
        });
    }
}

pub(super) fn show_layers(ui: &mut Ui, name: &str, tip: &str, layers: &mut Layers) {
    let listed = |layers: Layers| layers.numbers().map(|bit| bit.to_string()).collect::<Vec<_>>().join(", ");
    let summary = match *layers {
        Layers::ALL => "all".to_owned(),
        Layers::NONE => "none".to_owned(),
        most if most.0.count_ones() > 16 => format!("all but {}", listed(!most)),
        some => listed(some),
    };
    let grid = |ui: &mut Ui| {
        egui::Grid::new("bits").min_col_width(0.0).spacing([2.0, 2.0]).show(ui, |ui| {
            for bit in 0..u32::BITS {
                let button = Button::selectable(layers.intersects(Layers::bit(bit)), bit.to_string());
                if ui.add(button.frame_when_inactive(true).min_size([26.0, 20.0].into())).clicked() {
                    layers.0 ^= 1 << bit;
                }
                if bit % 8 == 7 {
                    ui.end_row();
                }
            }
        });
        ui.horizontal(|ui| {
            ui.selectable_value(layers, Layers::ALL, "All");
            ui.selectable_value(layers, Layers::NONE, "None");
        });
    };
    row(ui, name, tip, |ui| {
        let list = egui::ComboBox::from_id_salt("layers").selected_text(summary).truncate();
        list.close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside).show_ui(ui, grid);
    });
}
