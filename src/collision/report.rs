//! What a step found, and telling the game.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    contacts::Contacts,
    messages::{Crushed, Hit, Parted},
    registry::Registry,
    slot::Slot,
};
use crate::{geometry::cast::Meeting, step::space::WorldPos};

/// Something that happened to a pair. It is told to both sides.
#[derive(Clone, Copy, Debug)]
pub(super) enum Notice {
    Hit {
        hit: Hit,
        is_others_last: bool,
        /// They parted again at once, so no contact is ever recorded.
        bounced: bool,
    },
    Parted(Parted),
    /// With the body of the pusher that the squeeze blocks, or the crushed body if it blocks none.
    Crushed(Crushed, Entity),
    /// The body of a pusher that what it shoves has slowed, and the time. Nobody is told.
    Blocked(Entity, f32),
}

impl Notice {
    /// `is_last` says of each whether this uses up its hit limit.
    #[inline]
    pub fn hit([a, b]: [&Slot; 2], meeting: &Meeting, relative_velocity: Vec2, is_last: [bool; 2]) -> Self {
        let hit = Hit {
            entity: a.entity,
            other: b.entity,
            body: a.body(),
            other_body: b.body(),
            time: meeting.time as f32,
            point: WorldPos(meeting.point.as_vec2()),
            normal: meeting.direction().unwrap_or(Dir2::X),
            relative_velocity,
            is_last: is_last[0],
        };
        Self::Hit { hit, is_others_last: is_last[1], bounced: false }
    }

    pub fn parted(entity: Entity, other: Entity, time: f64) -> Self {
        Self::Parted(Parted { entity, other, time: time as f32 })
    }

    #[inline]
    pub fn time(&self) -> f32 {
        match self {
            Self::Hit { hit: Hit { time, .. }, .. }
            | Self::Parted(Parted { time, .. })
            | Self::Crushed(Crushed { time, .. }, _)
            | Self::Blocked(_, time) => *time,
        }
    }

    #[inline]
    fn tell(self, listener: &mut impl Listener) {
        let parted = match self {
            Self::Crushed(crushed, _) => return listener.crushed(crushed),
            Self::Blocked(..) => return,
            Self::Parted(parted) => parted,
            Self::Hit { hit, is_others_last, bounced } => {
                listener.hit(hit);
                listener.hit(hit.mirrored(is_others_last));
                if !bounced {
                    return;
                }
                Parted { entity: hit.entity, other: hit.other, time: hit.time }
            }
        };
        listener.parted(parted);
        listener.parted(Parted { entity: parted.other, other: parted.entity, ..parted });
    }
}

/// The step's notices, in time order, from `Collide` until `Notify` has run the observers.
#[derive(Resource, Default)]
pub(super) struct Report {
    notices: Vec<Notice>,
    were_crushed: Vec<[Entity; 2]>,
}

impl Report {
    /// `time_passes` is false in a paused step, which must not end a squeeze.
    pub fn begin_step(&mut self, contacts: &mut Contacts, time_passes: bool) {
        self.notices.clear();
        self.were_crushed.clone_from(&contacts.crushed);
        if time_passes {
            contacts.crushed.clear();
        }
    }

    /// Adds the next notice, and brings the contacts in line with it.
    #[inline]
    pub fn add(&mut self, notice: Notice, contacts: &mut Contacts, registry: &mut Registry) {
        let mut mark = |entity, may_touch| {
            if let Some(id) = registry.id(entity) {
                registry[id].may_touch = may_touch;
            }
        };
        match notice {
            Notice::Hit { bounced: true, .. } => {}
            Notice::Hit { hit: Hit { entity, other, .. }, .. } => {
                for (entity, other) in [(entity, other), (other, entity)] {
                    contacts.add(entity, other);
                    mark(entity, true);
                }
            }
            // Two bodies whose layers no longer meet are solved apart, and each finds the same parting.
            Notice::Parted(Parted { entity, other, .. }) if !contacts.between(entity, other) => return,
            Notice::Parted(Parted { entity, other, .. }) => {
                for (entity, other) in [(entity, other), (other, entity)] {
                    mark(entity, contacts.remove(entity, other));
                }
            }
            Notice::Blocked(pusher, _) => return self.keep_squeezes(pusher, contacts),
            Notice::Crushed(Crushed { entity, .. }, pusher) => {
                if !self.squeeze(entity, pusher, contacts) {
                    return;
                }
            }
        }
        self.notices.push(notice);
    }

    /// Which bodies bear the load changes from step to step. All stay squeezed while the pusher is blocked.
    fn keep_squeezes(&mut self, pusher: Entity, contacts: &mut Contacts) {
        if contacts.crushed.iter().all(|squeeze| squeeze[1] != pusher) {
            contacts.crushed.extend(self.were_crushed.iter().filter(|squeeze| squeeze[1] == pusher));
        }
    }

    /// Notes that a pusher pins a body, and says whether that is news.
    fn squeeze(&mut self, body: Entity, pusher: Entity, contacts: &mut Contacts) -> bool {
        let is_new = contacts.crushed.iter().chain(&self.were_crushed).all(|squeeze| squeeze[0] != body);
        if !contacts.crushed.contains(&[body, pusher]) {
            contacts.crushed.push([body, pusher]);
        }
        is_new
    }

    pub fn tell(&self, listener: &mut impl Listener) {
        for notice in &self.notices {
            notice.tell(listener);
        }
    }
}

pub(super) trait Listener {
    fn hit(&mut self, hit: Hit);
    fn parted(&mut self, parted: Parted);
    fn crushed(&mut self, crushed: Crushed);
}

#[derive(SystemParam)]
pub(super) struct Writers<'w> {
    hits: MessageWriter<'w, Hit>,
    partings: MessageWriter<'w, Parted>,
    crushes: MessageWriter<'w, Crushed>,
}

impl Listener for Writers<'_> {
    fn hit(&mut self, hit: Hit) {
        self.hits.write(hit);
    }

    fn parted(&mut self, parted: Parted) {
        self.partings.write(parted);
    }

    fn crushed(&mut self, crushed: Crushed) {
        self.crushes.write(crushed);
    }
}

/// Each observer's commands are applied before the next event, so none acts on what another has despawned.
impl Listener for World {
    fn hit(&mut self, hit: Hit) {
        self.trigger(hit);
        self.flush();
    }

    fn parted(&mut self, parted: Parted) {
        self.trigger(parted);
        self.flush();
    }

    fn crushed(&mut self, crushed: Crushed) {
        self.trigger(crushed);
        self.flush();
    }
}

pub(super) fn run_observers(world: &mut World) {
    let Some(mut report) = world.get_resource_mut::<Report>() else { return };
    let mut notices = core::mem::take(&mut report.notices);
    if is_observed::<Hit>(world) || is_observed::<Parted>(world) || is_observed::<Crushed>(world) {
        notices.iter().for_each(|notice| notice.tell(world));
    }
    notices.clear();
    if let Some(mut report) = world.get_resource_mut::<Report>() {
        report.notices = notices;
    }
}

fn is_observed<E: Event>(world: &World) -> bool {
    let observers = world.event_key::<E>().and_then(|key| world.observers().try_get_observers(key));
    observers.is_some_and(|all| !all.global_observers().is_empty() || !all.entity_observers().is_empty())
}
