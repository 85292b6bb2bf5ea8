//! Drag two moving shapes about, and see when and where `sweep` says that they first touch.

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPlugin, EguiPrimaryContextPass, egui};
use bevy_topdown::{
    geometry::{Impact, Motion, ShapeError, sweep},
    prelude::*,
};

/// Dragging snaps to this, so that exact cases such as two points meeting can be set up.
const GRID: f32 = 10.0;
const REACH: f32 = 16.0;
const COLORS: [Color; 2] = [Color::srgb(0.26, 0.94, 0.88), Color::srgb(1.0, 0.76, 0.24)];
const CONTACT: Color = Color::srgb(1.0, 0.3, 0.4);

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, TopDownPlugins::default(), EguiPlugin::default()))
        .insert_resource(ClearColor(Color::srgb_u8(20, 26, 40)))
        .insert_resource(Lab {
            figures: [
                Figure::new(vec2(-380.0, -180.0), vec2(800.0, 200.0)),
                Figure::new(vec2(320.0, 220.0), vec2(-320.0, -440.0)),
            ],
            scrub: 0.25,
        })
        .add_systems(Startup, |mut commands: Commands| _ = commands.spawn(Camera2d))
        .add_systems(Update, (drag, draw).chain())
        .add_systems(EguiPrimaryContextPass, controls)
        .run();
}

#[derive(Resource)]
struct Lab {
    figures: [Figure; 2],
    /// The time at which the white poses are drawn.
    scrub: f32,
}

impl Lab {
    fn impact(&self) -> Result<Option<Impact>, ShapeError> {
        let [a, b] = &self.figures;
        Ok(sweep(&a.shape()?, a.motion(), &b.shape()?, b.motion()))
    }
}

struct Figure {
    /// Relative to `from`. One is a point, two are a segment, and more are a polygon.
    vertices: Vec<Vec2>,
    from: Vec2,
    by: Vec2,
    turn_degrees: f32,
}

/// What can be dragged. Of two that coincide, the earlier is taken.
#[derive(Clone, Copy)]
enum Grip {
    Origin,
    Arrow,
    Vertex(usize),
}

impl Figure {
    const POINT: &[Vec2] = &[Vec2::ZERO];
    const SEGMENT: &[Vec2] = &[vec2(-40.0, 70.0), vec2(40.0, -70.0)];
    const POLYGON: &[Vec2] =
        &[vec2(-70.0, -50.0), vec2(70.0, -70.0), vec2(30.0, 0.0), vec2(70.0, 60.0), vec2(-40.0, 70.0)];

    fn new(from: Vec2, by: Vec2) -> Self {
        Self { vertices: Self::POLYGON.to_vec(), from, by, turn_degrees: 0.0 }
    }

    fn shape(&self) -> Result<Shape, ShapeError> {
        match self.vertices[..] {
            [_] => Ok(Shape::point()),
            [a, b] => Ok(Shape::segment(a, b)),
            _ => Shape::polygon(self.vertices.iter().copied()),
        }
    }

    fn motion(&self) -> Motion {
        Motion::new(self.from, self.by).turning(self.turn_degrees.to_radians())
    }

    fn grips(&self) -> impl Iterator<Item = (Grip, Vec2)> {
        let vertices =
            self.vertices.iter().enumerate().map(|(index, &at)| (Grip::Vertex(index), self.from + at));
        [(Grip::Origin, self.from), (Grip::Arrow, self.from + self.by)].into_iter().chain(vertices)
    }

    fn drag(&mut self, grip: Grip, to: Vec2) {
        match grip {
            Grip::Origin => self.from = to,
            Grip::Arrow => self.by = to - self.from,
            Grip::Vertex(index) => self.vertices[index] = to - self.from,
        }
    }

    fn draw_at(&self, time: f32, color: Color, gizmos: &mut Gizmos) {
        let pose = Isometry2d::new(self.motion().position_at(time), self.motion().rotation_at(time));
        match self.vertices[..] {
            [_] => _ = gizmos.circle_2d(pose, 3.0, color),
            _ => gizmos.lineloop_2d(self.vertices.iter().map(|&vertex| pose * vertex), color),
        }
    }
}

fn drag(pointer: Res<WorldPointer>, mut lab: ResMut<Lab>, mut held: Local<Option<(usize, Grip)>>) {
    held.take_if(|_| !pointer.pressed(ClickButton::Primary));
    let Some(WorldPos(point)) = pointer.position() else { return };
    if pointer.just_pressed(ClickButton::Primary) {
        *held = (lab.figures.iter().enumerate())
            .flat_map(|(index, figure)| {
                figure.grips().map(move |(grip, at)| (at.distance(point), (index, grip)))
            })
            .filter(|&(distance, _)| distance < REACH)
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, nearest)| nearest);
    } else if let Some((index, grip)) = *held {
        lab.figures[index].drag(grip, (point / GRID).round() * GRID);
    }
}

fn draw(mut gizmos: Gizmos, lab: Res<Lab>) {
    let impact = lab.impact().ok().flatten();
    for (figure, color) in lab.figures.iter().zip(COLORS) {
        let color = if figure.shape().is_ok() { color } else { CONTACT };
        figure.draw_at(0.0, color.with_alpha(0.35), &mut gizmos);
        figure.draw_at(lab.scrub, Color::WHITE.with_alpha(0.5), &mut gizmos);
        gizmos.arrow_2d(figure.from, figure.from + figure.by, color.with_alpha(0.35)).with_tip_length(18.0);
        for (_, at) in figure.grips() {
            gizmos.circle_2d(at, 7.0, color);
        }
        if let Some(impact) = impact {
            figure.draw_at(impact.time, color, &mut gizmos);
        }
    }
    if let Some(impact) = impact {
        gizmos.circle_2d(impact.point, 5.0, CONTACT);
        gizmos.arrow_2d(impact.point, impact.point + impact.normal * 70.0, CONTACT).with_tip_length(14.0);
    }
}

fn controls(mut contexts: EguiContexts, mut lab: ResMut<Lab>) -> Result {
    egui::Window::new("Sweep").resizable(false).show(contexts.ctx_mut()?, |ui| {
        ui.label("Drag a vertex, an origin or the tip of an arrow.");
        for (figure, name) in lab.figures.iter_mut().zip(["A (cyan)", "B (amber)"]) {
            ui.separator();
            ui.horizontal(|ui| {
                ui.label(name);
                for (kind, vertices) in
                    [("Point", Figure::POINT), ("Segment", Figure::SEGMENT), ("Polygon", Figure::POLYGON)]
                {
                    if ui.selectable_label(figure.vertices.len() == vertices.len(), kind).clicked() {
                        figure.vertices = vertices.to_vec();
                    }
                }
            });
            ui.add(egui::Slider::new(&mut figure.turn_degrees, -360.0..=360.0).suffix("°").text("turn"));
        }
        ui.separator();
        ui.add(egui::Slider::new(&mut lab.scrub, 0.0..=1.0).text("scrub (white)"));
        ui.monospace(match lab.impact() {
            Ok(Some(Impact { time, point, normal, .. })) => {
                format!("time   {time:.5}\npoint  {point:.2}\nnormal {:.3}, from B to A", *normal)
            }
            Ok(None) => "no impact".into(),
            Err(error) => error.to_string(),
        });
    });
    Ok(())
}
