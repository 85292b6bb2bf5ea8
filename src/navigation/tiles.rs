//! Letting walkers that keep to a grid set out for a tile, one at a time.

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use crate::{
    collision::{Ground, Standing},
    geometry::{Cast, Contact, Moving, Path, impact::first_of_pieces},
    movement::{Guide, Latecomers, QuantizedMovement},
    step::{hierarchy::Hierarchy, threads::OnMainThread},
};

/// For each walker that is on its way, from where it stands to the tile that it has set out for.
type Claims = EntityHashMap<Vec2>;

pub(super) fn guide(
    _: OnMainThread,
    (time, latecomers): (Res<Time>, Res<Latecomers>),
    mut walkers: Query<&mut QuantizedMovement>,
    (ground, hierarchy): (Ground, Hierarchy),
    (mut claims, mut queue): (Local<Claims>, Local<Vec<(u32, Entity)>>),
) {
    claims.clear();
    let mut longest = 0.0_f32;
    for entity in latecomers.assisted() {
        if let Ok(mut movement) = walkers.get_mut(entity)
            && let Some(cell) = movement.cell()
        {
            // One that no step has seen yet waits for that.
            movement.guide = if ground.is_pending(entity) { Guide::Wait } else { Guide::None };
            if let Some(own) = ground.collider(entity) {
                claims.insert(entity, movement.next_tile(own.at(), cell).as_vec2() * cell - own.at());
                longest =
                    longest.max(cell.max_element() + movement.reach(movement.speed(), time.delta_secs()));
                queue.push((own.rank(), entity));
            }
        }
    }
    queue.sort_unstable();
    for (_, entity) in queue.drain(..) {
        if let Ok(mut movement) = walkers.get_mut(entity)
            && let (Some(cell), Some(own), Some(at)) =
                (movement.cell(), ground.collider(entity), hierarchy.position(entity))
        {
            let goal = movement
                .quarry()
                .and_then(|quarry| hierarchy.position(quarry))
                .or(movement.errand().map(|it| it.goal));
            let onward = movement.onward(at, goal.unwrap_or(at), cell, time.delta_secs());
            let tile = at + onward.offset;
            // One that brakes must know of the next tile before it can claim it.
            let sight = onward.count.max(u32::from(movement.braking().is_some()));
            let free_run = |step: IVec2| {
                let by = step.as_vec2() * cell;
                (0..sight)
                    .take_while(|&done| is_free(&ground, own, tile + done as f32 * by, by, &claims, longest))
                    .count() as u32
            };
            let (step, count) = onward
                .steps
                .iter()
                .map(|&step| (step, free_run(step)))
                .find(|run| run.1 > 0)
                .unwrap_or_default();
            let count = count.min(onward.count);
            claims.insert(entity, tile + step.as_vec2() * cell * count as f32 - own.at());
            movement.guide = Guide::Tiles(step, count);
        }
    }
}

/// Whether a body could cross from one tile to the next. No claim is longer than `longest`.
fn is_free(ground: &Ground, own: Standing, from: Vec2, by: Vec2, claims: &Claims, longest: f32) -> bool {
    let (shape, tolerance) = (own.shape(), ground.tolerance().at(from));
    let moving = Moving { path: Path::still(from, shape.path.rotation).moving(by.as_dvec2()), ..shape };
    let (start, mut is_free) = (own.bounds().moved(from - own.at()), true);
    ground.solids(own, start.swept(by).grown(longest), |other| {
        is_free &= match claims.get(&other.body()) {
            Some(&claim) if claim.length() > tolerance => {
                !other.bounds().swept(claim).overlaps(start.swept(by).grown(-tolerance))
                    || other.bounds().swept(claim).overlaps(start.grown(-tolerance))
                        && (other.at() - from).dot(by) < 0.0
            }
            _ if own.can_shift(other) => true,
            _ => match first_of_pieces(&moving, &other.shape(), Contact::Pressing(tolerance)) {
                Cast::Meets(met) => {
                    met.deep_time > 1.0 || other.one_way().is_some_and(|open| open.dot(met.normal) <= 0.0)
                }
                Cast::Clear | Cast::Inside => true,
            },
        };
    });
    is_free
}
