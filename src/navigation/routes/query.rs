//! Asking for a route.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{Maps, Pathfinder};
use crate::{
    collision::{Ground, SweptCollider},
    geometry::{Directions, route::Footprint},
    step::space::WorldPos,
};

/// Finds routes round the walls, as the last step left them, for a game that wants to look before it walks.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_topdown::prelude::*;
/// fn is_exit_open(mut routes: RouteQuery, hero: Single<(&SweptCollider, &QuantizedMovement, &Transform)>) {
///     let (body, movement, transform) = *hero;
///     let from = WorldPos(transform.translation.xy());
///     let route = routes.find(body, movement.directions(), from, WorldPos::new(400.0, 0.0));
///     info!("open: {}, {} away", route.is_complete(), route.length());
/// }
/// # bevy::ecs::system::assert_is_system(is_exit_open);
/// ```
#[derive(SystemParam)]
pub struct RouteQuery<'w> {
    ground: Ground<'w>,
    maps: Res<'w, Maps>,
}

/// Straight legs along allowed directions, on which a body clears every wall.
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    corners: Vec<WorldPos>,
    is_complete: bool,
}

impl RouteQuery<'_> {
    /// The shortest route, to within 1%, for a body that is neither turned nor scaled.
    pub fn find(
        &mut self,
        body: &SweptCollider,
        directions: &Directions,
        from: WorldPos,
        to: WorldPos,
    ) -> Route {
        self.find_with(&Pathfinder::default(), body, directions, from, to)
    }

    /// As [`find`](Self::find), and round what the `pathfinder` is [`avoiding`](Pathfinder::avoiding).
    pub fn find_with(
        &mut self,
        pathfinder: &Pathfinder,
        body: &SweptCollider,
        directions: &Directions,
        from: WorldPos,
        to: WorldPos,
    ) -> Route {
        let footprint =
            Footprint::new(body.shape().form(), Some(Rot2::IDENTITY), self.ground.tolerance().length());
        let (mut shelf, barriers) = (self.maps.lock(), self.ground.barriers(body, None, pathfinder.avoids));
        let (map, search) = shelf.open(&self.ground, barriers, footprint, directions);
        let found = search.find(map, from.0, to.0, Vec2::ZERO);
        Route { corners: found.corners.into_iter().map(WorldPos).collect(), is_complete: found.is_complete }
    }
}

impl Route {
    /// Where it starts, turns and ends.
    pub fn corners(&self) -> &[WorldPos] {
        &self.corners
    }

    /// The sum of its legs.
    pub fn length(&self) -> f32 {
        self.corners.windows(2).map(|leg| (leg[1] - leg[0]).length()).sum()
    }

    /// Whether it reaches the goal. If not, it ends at the nearest place that can be reached.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }
}
