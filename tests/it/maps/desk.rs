//! Writing small maps to a folder, and asking a real `App` what is solid in them.

use std::{fmt::Display, fs, path::PathBuf, time::Duration};

use bevy::{ecs::system::RunSystemOnce, prelude::*, time::TimeUpdateStrategy};
use bevy_topdown::prelude::*;
use tempfile::TempDir;

use crate::observe::warnings_during;

pub const ORTHOGONAL: &str = r#"orientation="orthogonal" tilewidth="16" tileheight="16""#;

pub struct Desk(pub TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    /// The result, and the warnings on the way.
    pub fn try_read(&self, name: &str, rules: &MapRules) -> (Result<CollisionMap, MapError>, Vec<String>) {
        let mut map = None;
        let warnings =
            warnings_during(|| map = Some(CollisionMap::from_file(self.0.path().join(name), rules)));
        (map.unwrap(), warnings)
    }

    #[track_caller]
    pub fn read(&self, name: &str, rules: &MapRules) -> CollisionMap {
        let (map, warnings) = self.try_read(name, rules);
        assert_eq!(warnings, [""; 0]);
        map.unwrap()
    }

    /// The message, which has no warning beside it and starts with the map's name.
    #[track_caller]
    pub fn refusal(&self, name: &str) -> String {
        let (map, warnings) = self.try_read(name, &default());
        let error = map.unwrap_err();
        assert_eq!((error.file(), warnings), (&*self.0.path().join(name), vec![]));
        assert!(error.to_string().starts_with(error.file().to_str().unwrap()), "{error}");
        error.to_string()
    }
}

/// A map that is all in one file, and that gives no warning.
#[track_caller]
pub fn read(text: &str) -> CollisionMap {
    let desk = Desk::new();
    desk.write("map", text);
    desk.read("map", &default())
}

pub fn read_with_warnings(text: &str) -> (CollisionMap, Vec<String>) {
    let desk = Desk::new();
    desk.write("map.tmx", text);
    let (map, warnings) = desk.try_read("map.tmx", &default());
    (map.unwrap(), warnings)
}

#[track_caller]
pub fn assert_says(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in: {message}");
    }
}

/// An orthogonal map of 16-pixel cells.
pub fn tmx(inside: &str) -> String {
    tmx_with(ORTHOGONAL, inside)
}

pub fn tmx_with(attributes: &str, inside: &str) -> String {
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<map width=\"4\" height=\"4\" {attributes}>\n{inside}\n</map>\n"
    )
}

pub fn tileset(tiles: &str) -> String {
    format!(
        r#"<tileset firstgid="1" name="stone" tilewidth="16" tileheight="16" tilecount="9">{tiles}</tileset>"#
    )
}

pub fn shaped_tile(id: u32, shapes: &str) -> String {
    format!(r#"<tile id="{id}"><objectgroup>{shapes}</objectgroup></tile>"#)
}

pub fn csv(cells: &[impl Display]) -> String {
    cells.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
}

pub fn layer(name: &str, columns: usize, gids: &[u32]) -> String {
    let (rows, cells) = (gids.len() / columns, csv(gids));
    format!(
        "<layer name=\"{name}\" width=\"{columns}\" height=\"{rows}\"><data encoding=\"csv\">\n{cells}\n</data></layer>"
    )
}

pub fn objects(name: &str, objects: &str) -> String {
    format!("<objectgroup name=\"{name}\">\n{objects}\n</objectgroup>")
}

pub fn properties(all: &[(&str, &str)]) -> String {
    let each = all.iter().map(|(name, value)| format!(r#"<property name="{name}" value="{value}"/>"#));
    format!("<properties>{}</properties>", each.collect::<Vec<_>>().concat())
}

/// An app with a map in it. Places are the editor's pixels, with y running down.
#[derive(Deref, DerefMut)]
pub struct Floor(pub App);

impl Floor {
    pub fn with(plugins: impl FnOnce(&mut App)) -> Self {
        let mut app = App::new();
        plugins(app.add_plugins((MinimalPlugins, TransformPlugin)));
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)));
        Self(app)
    }

    pub fn of(map: &CollisionMap) -> Self {
        let mut floor = Self::with(|app| _ = app.add_plugins(TopDownPlugins::default()));
        floor.world_mut().commands().spawn_batch(map.colliders());
        floor.world_mut().flush();
        floor.update();
        floor
    }

    /// The colliders at each place, sensors and ledges too.
    pub fn under(&mut self, places: Vec<Vec2>) -> Vec<Vec<Entity>> {
        let ask = move |query: SweptQuery| -> Vec<Vec<Entity>> {
            let filter = CastFilter::default().with_sensors().with_one_way();
            places.iter().map(|at| query.overlap_point(WorldPos::new(at.x, -at.y), &filter)).collect()
        };
        self.world_mut().run_system_once(ask).unwrap()
    }

    pub fn covers(&mut self, x: f32, y: f32) -> bool {
        !self.under(vec![vec2(x, y)])[0].is_empty()
    }

    /// The one collider there.
    #[track_caller]
    pub fn at(&mut self, x: f32, y: f32) -> (SweptCollider, MapSource) {
        let found = self.under(vec![vec2(x, y)]).remove(0);
        assert_eq!(found.len(), 1, "colliders at {x}, {y}");
        let entity = self.world().entity(found[0]);
        (entity.get::<SweptCollider>().unwrap().clone(), entity.get::<MapSource>().unwrap().clone())
    }

    /// Where a ball of radius 2 ends that is moved between two places in one step.
    pub fn roll(&mut self, from: Vec2, to: Vec2) -> Vec2 {
        let at = |place: Vec2| Transform::from_xyz(place.x, -place.y, 0.0);
        let ball = self
            .world_mut()
            .spawn((SweptCollider::new(Shape::circle(2.0)), Velocity::default(), at(from)))
            .id();
        self.update();
        self.world_mut().entity_mut(ball).insert(at(to));
        self.update();
        let end = self.world().get::<Transform>(ball).unwrap().translation;
        self.world_mut().despawn(ball);
        vec2(end.x, -end.y)
    }
}

#[track_caller]
pub fn assert_near(found: Vec2, expected: Vec2) {
    assert!(found.distance(expected) <= 0.05, "{found} is not {expected}");
}

/// All that a map spawns, in order.
pub fn spawned(map: &CollisionMap) -> Vec<(SweptCollider, Vec2, MapSource)> {
    let mut world = World::new();
    let entities: Vec<_> = world.spawn_batch(map.colliders()).collect();
    let parts = |entity: Entity| {
        let (collider, at, source) =
            world.entity(entity).components::<(&SweptCollider, &Transform, &MapSource)>();
        (collider.clone(), at.translation.xy(), source.clone())
    };
    entities.into_iter().map(parts).collect()
}
