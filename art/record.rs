//! Runs two small scenes with no window, and writes where everything went into the README's moving pictures.
//!
//! `cargo run --example record` rewrites `docs/images/route.svg` and `docs/images/crowd.svg`.

use std::{fs, io, time::Duration};

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_topdown::prelude::*;

const SIZE: Vec2 = vec2(400.0, 260.0);
const STEPS_A_SECOND: usize = 60;
/// How far a drawn body may be from its true place. It keeps the files small.
const SLACK: f32 = 0.7;
const FLOOR: &str = "#141a28";
const WALL: &str = "#45547a";
const OURS: &str = "#42f0e0";
const THEIRS: &str = "#ff9e3d";

fn main() -> io::Result<()> {
    let images = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/images");
    fs::write(format!("{images}/route.svg"), route())?;
    fs::write(format!("{images}/crowd.svg"), crowd())
}

/// A hero walks to one click after another. The last is where he began, so the picture loops.
fn route() -> String {
    let mut film = Film::new();
    film.wall(vec2(100.0, 95.0), Shape::rectangle(12.0, 190.0));
    film.wall(vec2(146.0, 184.0), Shape::rectangle(80.0, 12.0));
    film.wall(vec2(185.0, 95.0), Shape::circle(32.0));
    film.wall(vec2(280.0, 165.0), Shape::rectangle(12.0, 190.0));
    let rock = [vec2(-22.0, -14.0), vec2(14.0, -24.0), vec2(24.0, 10.0), vec2(-6.0, 22.0)];
    film.wall(vec2(338.0, 135.0), Shape::polygon(rock).unwrap());

    let home = vec2(45.0, 50.0);
    let hero = film.walker(home, 9.0, 210.0, OURS, ClickToMove::default());
    let mut walks = Vec::new();
    for click in [vec2(340.0, 220.0), vec2(130.0, 35.0), vec2(235.0, 228.0), home] {
        let began = film.now();
        let mut pointer = film.app.world_mut().resource_mut::<WorldPointer>();
        pointer.feed(Some(WorldPos(click)));
        pointer.press(ClickButton::Primary);
        pointer.release(ClickButton::Primary);
        film.run_until_idle();
        assert_eq!(film.place_of(hero), click);
        walks.push((click, began, film.now()));
    }

    for (click, began, ended) in walks {
        let way = &film.tracks[0].places[began..=ended];
        let (points, Vec2 { x, y }) = (points(keys(way).into_iter().map(|step| way[step])), click);
        let [from, to] = [began, ended].map(|step| step as f32 / film.now() as f32);
        let (opacity, seconds) = (u8::from(began == 0), film.seconds());
        film.scenery += &format!(
            r#"<g fill="none" stroke-width="2" opacity="{opacity}">
<animate attributeName="opacity" calcMode="discrete" values="0;1;0" keyTimes="0;{from:.4};{to:.4}" dur="{seconds}s" repeatCount="indefinite"/>
<polyline points="{points}" stroke="{OURS}" stroke-opacity=".6" stroke-dasharray="2 5" stroke-linecap="round"/>
<circle cx="{x}" cy="{y}" r="13" stroke="{THEIRS}"/>
<path transform="translate({x} {y})" d="M0 0v17l4.5-4 3 7 3-1.5-3-6.5h6z" fill="white" stroke="{FLOOR}" stroke-width="1"/>
</g>
"#
        );
    }
    film.svg()
}

/// Two crowds change rooms through one door.
fn crowd() -> String {
    let mut film = Film::new();
    film.wall(vec2(200.0, 51.0), Shape::rectangle(12.0, 102.0));
    film.wall(vec2(200.0, 209.0), Shape::rectangle(12.0, 102.0));
    for (count, front, side, color) in [(35, 130.0, -1.0, OURS), (14, 320.0, 1.0, THEIRS)] {
        let place = |i: i32| vec2(front + side * 22.0 * (i / 7) as f32, 64.0 + 22.0 * (i % 7) as f32);
        let walkers: Vec<_> =
            (0..count).map(|i| film.walker(place(i), 6.0, 85.0, color, Avoidance::default())).collect();
        let there = WorldPos(SIZE / 2.0 - side * vec2(135.0, 65.0));
        GroupOrder::new(walkers, there).apply(film.app.world_mut());
    }
    film.run_until_idle();
    (0..STEPS_A_SECOND / 2).for_each(|_| film.step());
    film.svg()
}

/// A room, and a record of it. The world's y is drawn downward, as SVG has it.
struct Film {
    app: App,
    scenery: String,
    tracks: Vec<Track>,
}

struct Track {
    entity: Entity,
    radius: f32,
    color: &'static str,
    /// One for the start, and one for each step.
    places: Vec<Vec2>,
}

impl Film {
    fn new() -> Self {
        let mut app = App::new();
        let step = Duration::from_secs(1) / STEPS_A_SECOND as u32;
        app.add_plugins((MinimalPlugins, TransformPlugin, TopDownPlugins::default()))
            .insert_resource(TimeUpdateStrategy::ManualDuration(step));
        let corners = [Vec2::ZERO, SIZE.with_y(0.0), SIZE, SIZE.with_x(0.0), Vec2::ZERO];
        app.world_mut().spawn(SweptCollider::new(Shape::polyline(corners).unwrap()));
        app.update();
        Self { app, scenery: String::new(), tracks: Vec::new() }
    }

    fn wall(&mut self, at: Vec2, shape: Shape) {
        self.scenery += &if shape.radius() > 0.0 {
            format!("<circle cx=\"{}\" cy=\"{}\" r=\"{}\"/>\n", at.x, at.y, shape.radius())
        } else {
            format!("<polygon points=\"{}\"/>\n", points(shape.vertices().iter().map(|&vertex| at + vertex)))
        };
        self.app.world_mut().spawn((SweptCollider::new(shape), Transform::from_translation(at.extend(0.0))));
    }

    fn walker(
        &mut self,
        at: Vec2,
        radius: f32,
        speed: f32,
        color: &'static str,
        more: impl Bundle,
    ) -> Entity {
        let walker = (
            Transform::from_translation(at.extend(0.0)),
            QuantizedMovement::new(Directions::eight(), speed),
            SweptCollider::new(Shape::circle(radius)),
            Pathfinder::default(),
        );
        let entity = self.app.world_mut().spawn((walker, more)).id();
        self.tracks.push(Track { entity, radius, color, places: vec![at] });
        entity
    }

    fn place_of(&self, entity: Entity) -> Vec2 {
        self.app.world().get::<Transform>(entity).unwrap().translation.xy()
    }

    fn now(&self) -> usize {
        self.tracks[0].places.len() - 1
    }

    fn seconds(&self) -> f32 {
        self.now() as f32 / STEPS_A_SECOND as f32
    }

    fn step(&mut self) {
        self.app.update();
        for index in 0..self.tracks.len() {
            let place = self.place_of(self.tracks[index].entity);
            self.tracks[index].places.push(place);
        }
    }

    /// Steps until everyone has stood for a moment.
    fn run_until_idle(&mut self) {
        let mut idle_for = 0;
        while idle_for < STEPS_A_SECOND / 3 {
            assert!(self.seconds() < 60.0, "somebody is still on the way");
            self.step();
            let is_idle =
                |track: &Track| self.app.world().get::<QuantizedMovement>(track.entity).unwrap().is_idle();
            idle_for = if self.tracks.iter().all(is_idle) { idle_for + 1 } else { 0 };
        }
    }

    fn svg(&self) -> String {
        let (Vec2 { x: width, y: height }, seconds, scenery) = (SIZE, self.seconds(), &self.scenery);
        let mut svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" fill="{WALL}">
<rect width="{width}" height="{height}" rx="8" fill="{FLOOR}"/>
{scenery}"#
        );
        for Track { radius, color, places, .. } in &self.tracks {
            let (keys, Vec2 { x, y }) = (keys(places), places[0]);
            let list = |text: &dyn Fn(usize) -> String| {
                keys.iter().map(|&step| text(step)).collect::<Vec<_>>().join(";")
            };
            let values = list(&|step| points([places[step]]));
            let times = list(&|step| ((1e4 * step as f32 / self.now() as f32).round() / 1e4).to_string());
            svg += &format!(
                r#"<circle r="{radius}" fill="{color}" transform="translate({x} {y})"><animateTransform attributeName="transform" type="translate" dur="{seconds}s" repeatCount="indefinite" values="{values}" keyTimes="{times}"/></circle>
"#
            );
        }
        svg + "</svg>\n"
    }
}

fn points(places: impl IntoIterator<Item = Vec2>) -> String {
    let text =
        places.into_iter().map(|place| (10.0 * place).round() / 10.0).map(|at| format!("{},{}", at.x, at.y));
    text.collect::<Vec<_>>().join(" ")
}

/// The steps to keep, so that going straight and steadily between them is right to within [`SLACK`].
fn keys(places: &[Vec2]) -> Vec<usize> {
    let mut keys = vec![0];
    for end in 2..places.len() {
        let start = keys[keys.len() - 1];
        let drawn = |step| places[start].lerp(places[end], (step - start) as f32 / (end - start) as f32);
        if (start..end).any(|step| drawn(step).distance(places[step]) > SLACK) {
            keys.push(end - 1);
        }
    }
    keys.push(places.len() - 1);
    keys
}
