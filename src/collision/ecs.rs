//! The systems of a step, which carry colliders from the ECS to the registry and back.

mod filing;
mod nodes;
mod placement;
mod ranks;
mod recall;
mod refresh;
mod scan;
mod starts;
mod strays;
pub(super) mod watch;
mod write_back;

use bevy::{
    ecs::system::{SystemChangeTick, SystemParam},
    platform::time::Instant,
    prelude::*,
};

use self::{
    filing::Filer,
    nodes::Nodes,
    refresh::{Refresher, Work},
    scan::{Edits, Scanner},
    starts::Starts,
};
use super::{
    SweptColliderPlugin,
    changes::{Changes, HoldsColliders},
    contacts::Contacts,
    query::QueryIndex,
    registry::Registry,
    report::{Report, Writers},
    scene::Scene,
    slot::Rare,
    state::SweptFrom,
    sweeper::Sweeper,
};
use crate::step::{diagnostics::Stats, teleport::Teleport, threads::OnMainThread, tolerance::Tolerance};

/// What the steps share.
#[derive(SystemParam)]
pub(super) struct Shared<'w> {
    registry: ResMut<'w, Registry>,
    changes: ResMut<'w, Changes>,
    contacts: ResMut<'w, Contacts>,
}

/// Where a step's results go.
#[derive(SystemParam)]
pub(super) struct Outputs<'w, 's> {
    report: ResMut<'w, Report>,
    writers: Writers<'w>,
    queries: ResMut<'w, QueryIndex>,
    stats: Stats<'w>,
    commands: Commands<'w, 's>,
}

/// What comes before a step's moves.
#[derive(SystemParam)]
pub(super) struct Preparer<'w, 's> {
    shared: Shared<'w>,
    queries: ResMut<'w, QueryIndex>,
    tolerance: Res<'w, Tolerance>,
    ecs: ParamSet<'w, 's, (Nodes<'static, 'static>, Edits<'static, 'static>)>,
    ticks: SystemChangeTick,
    spare: Local<'s, Option<Box<Rare>>>,
}

impl Preparer<'_, '_> {
    /// Brings the registry in line with whatever has been set or restored since it last was.
    ///
    /// Finding what has been set takes a look at every collider, so unless `is_wanted` that is left to the sweep.
    pub(super) fn catch_up(&mut self, is_wanted: bool) {
        let (Shared { registry, changes, contacts }, now) = (&mut self.shared, self.ticks.this_run());
        let was_restored = contacts.last_changed().is_newer_than(changes.caught_up_at, now);
        let contacts = contacts.bypass_change_detection();
        if is_wanted || was_restored {
            self.ecs.p1().find(changes, now);
            changes.caught_up_at = now;
        }

        let nodes = &mut self.ecs.p0();
        if was_restored {
            if registry.is_empty() {
                ranks::resume_saved_game(changes, nodes, contacts);
            }
            // A collider that was not rolled back keeps its rank.
            contacts.last_rank = nodes.ranks().map(|(_, rank)| rank).fold(contacts.last_rank, u32::max);
        }
        ranks::renew_copies(changes, nodes);
        let filer = &mut Filer { registry, contacts, spare: &mut self.spare, tolerance: *self.tolerance };
        if recall::recall_outdated(filer, changes, nodes) {
            self.queries.invalidate();
        }
    }
}

/// Takes the start poses of new, teleported and reparented colliders, before anything moves them.
pub(super) fn prepare(_: OnMainThread, mut preparer: Preparer, starts: Starts) {
    let is_wanted = core::mem::take(&mut preparer.shared.changes.are_wanted);
    preparer.catch_up(is_wanted);
    starts.take(&mut preparer.shared, &mut preparer.ecs.p0());
}

pub(super) fn collide(
    (time, tolerance, _): (Res<Time>, Res<Tolerance>, OnMainThread),
    mut shared: Shared,
    mut outputs: Outputs,
    mut ecs: ParamSet<(Nodes, Scanner, write_back::Movers)>,
    starts: Starts,
    (mut work, mut sweeper): (Local<Work>, Local<Sweeper>),
) {
    let (began, seconds) = (Instant::now(), time.delta_secs());
    let was_restored = shared.contacts.is_changed();
    starts.take(&mut shared, &mut ecs.p0());
    let Shared { registry, changes, contacts } = &mut shared;
    let (registry, changes, contacts) = (&mut **registry, &mut **changes, &mut **contacts);
    let Outputs { report, writers, queries, stats, commands } = &mut outputs;
    (changes.collided_at, changes.caught_up_at) = (starts.now(), starts.now());
    changes.stale.append(&mut changes.outdated);
    changes.stale_trees.append(&mut changes.outdated_trees);
    registry.open_chart(&mut contacts.chart, was_restored);
    registry.begin_step();
    report.begin_step(contacts, seconds > 0.0);
    queries.invalidate();

    let mut refresher = Refresher { registry, contacts, report, work: &mut work, tolerance: *tolerance };
    refresher.part_the_gone(was_restored, &ecs.p0());
    ecs.p1().find_reconfigured(changes);
    changes.stale_trees.extend(starts.swept_from());
    refresher.refresh(changes, &mut ecs.p0());
    ecs.p1().gather_moves(refresher.registry, changes);
    refresher.refresh(changes, &mut ecs.p0());
    refresher.finish();

    sweeper.sweep(&Scene { registry, contacts, tolerance: *tolerance, seconds });

    for notice in sweeper.notices() {
        report.add(notice, contacts, registry);
    }
    report.tell(writers);
    write_back::correct_plain(&mut sweeper, registry, &mut work, &mut ecs.p2());
    let impacts = write_back::finish(&mut sweeper, registry, changes, &mut work, &mut ecs.p0());
    registry.close_chart(&mut contacts.chart);
    for entity in work.new_ancestors.drain(..) {
        commands.entity(entity).try_insert(HoldsColliders);
    }
    for entity in starts.used() {
        commands.entity(entity).try_remove::<(Teleport, SweptFrom)>();
    }
    stats.record(SweptColliderPlugin::COLLIDE_TIME, "ms", began.elapsed().as_secs_f64() * 1e3);
    stats.record(SweptColliderPlugin::AWAKE_COLLIDERS, "", registry.awake().len() as f64);
    stats.record(SweptColliderPlugin::IMPACTS, "", impacts as f64);
}
