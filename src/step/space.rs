//! Positions that say which space they are in.

use core::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use bevy::{math::Affine2, prelude::*};

/// A position in the world, y up. An offset in the world is a plain `Vec2`.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_topdown::prelude::*;
/// let (hero, door) = (WorldPos::new(1.0, 2.0), WorldPos::new(4.0, 6.0));
/// let offset: Vec2 = door - hero;
/// assert_eq!(hero + offset, door);
/// ```
///
/// Positions in different spaces do not mix,
///
/// ```compile_fail,E0277
/// # use bevy_topdown::prelude::*;
/// let _ = WorldPos::new(1.0, 2.0) - ScreenPos::new(1.0, 2.0);
/// ```
///
/// ```compile_fail,E0308
/// # use bevy_topdown::prelude::*;
/// FaceTarget::point(LocalPos::new(1.0, 2.0));
/// ```
///
/// nor does an offset on the screen move a position in the world,
///
/// ```compile_fail,E0277
/// # use bevy_topdown::prelude::*;
/// let _ = WorldPos::new(1.0, 2.0) + (ScreenPos::new(5.0, 5.0) - ScreenPos::new(1.0, 2.0));
/// ```
///
/// two positions have no sum,
///
/// ```compile_fail,E0308
/// # use bevy_topdown::prelude::*;
/// let _ = WorldPos::new(1.0, 2.0) + WorldPos::new(1.0, 2.0);
/// ```
///
/// and a bare vector never turns into a position unnoticed.
///
/// ```compile_fail,E0277
/// # use bevy_topdown::prelude::*;
/// let _: WorldPos = bevy::math::Vec2::ONE.into();
/// ```
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[type_path = "bevy_topdown"]
#[reflect(Default, Clone, Debug, PartialEq)]
pub struct WorldPos(pub Vec2);

/// A position in logical pixels from the window's top left, y down.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[type_path = "bevy_topdown"]
#[reflect(Default, Clone, Debug, PartialEq)]
pub struct ScreenPos(pub Vec2);

/// The difference of two [`ScreenPos`], in logical pixels, y down.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[type_path = "bevy_topdown"]
#[reflect(Default, Clone, Debug, PartialEq)]
pub struct ScreenOffset(pub Vec2);

/// A position relative to an entity.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[type_path = "bevy_topdown"]
#[reflect(Default, Clone, Debug, PartialEq)]
pub struct LocalPos(pub Vec2);

impl WorldPos {
    /// This position as seen by the entity with that transform. `None` if its scale is zero.
    pub fn to_local(self, entity: &GlobalTransform) -> Option<LocalPos> {
        let to_world = in_plane(entity);
        let local = to_world.matrix2.inverse() * (self.0 - to_world.translation);
        local.is_finite().then_some(LocalPos(local))
    }

    /// Where the camera last drew this position, which may be outside its viewport.
    ///
    /// `None` until the camera knows its size, or if the plane z = 0 is out of its range.
    #[cfg(feature = "pointer")]
    pub fn to_screen(self, camera: &Camera, transform: &GlobalTransform) -> Option<ScreenPos> {
        camera.world_to_viewport(transform, self.0.extend(0.0)).ok().map(ScreenPos)
    }
}

impl LocalPos {
    /// Where this position on the entity with that transform is in the world.
    pub fn to_world(self, entity: &GlobalTransform) -> WorldPos {
        WorldPos(in_plane(entity).transform_point2(self.0))
    }
}

#[cfg(feature = "pointer")]
impl ScreenPos {
    /// What the camera last drew here, in the plane z = 0. `None` until the camera knows its size.
    ///
    /// For the mouse or a finger, [`WorldPointer`](crate::WorldPointer) is a frame fresher.
    pub fn to_world(self, camera: &Camera, transform: &GlobalTransform) -> Option<WorldPos> {
        self.unproject(camera.logical_viewport_rect()?, camera.clip_from_view(), transform)
    }

    /// Where the line of sight through this pixel meets the plane z = 0.
    pub(crate) fn unproject(
        self,
        viewport: Rect,
        clip_from_view: Mat4,
        camera: &GlobalTransform,
    ) -> Option<WorldPos> {
        let clip = (self.0 - viewport.center()) / viewport.half_size() * Vec2::new(1.0, -1.0);
        let view_from_clip = clip_from_view.inverse();
        let [near, beyond] = [1.0, 0.5].map(|depth| view_from_clip.project_point3(clip.extend(depth)));
        let origin = camera.transform_point(near);
        let sight = camera.affine().transform_vector3(beyond - near);
        if sight.xy() == Vec2::ZERO {
            return origin.is_finite().then_some(WorldPos(origin.xy()));
        }
        let reach = -origin.z / sight.z;
        let point = origin.xy() + sight.xy() * reach;
        (reach >= 0.0 && point.is_finite()).then_some(WorldPos(point))
    }
}

fn in_plane(transform: &GlobalTransform) -> Affine2 {
    let affine = transform.affine();
    Affine2::from_cols(affine.x_axis.xy(), affine.y_axis.xy(), affine.translation.xy())
}

/// Gives a position its arithmetic. `$offset` is the type of a difference, and the closures wrap and unwrap it.
macro_rules! position {
    ($position:ident, $offset:ty, $wrap:expr, $unwrap:expr) => {
        impl $position {
            /// The position with these coordinates.
            pub const fn new(x: f32, y: f32) -> Self {
                Self(Vec2::new(x, y))
            }

            /// The straight distance to `other`.
            pub fn distance(self, other: Self) -> f32 {
                self.0.distance(other.0)
            }

            /// The position that is `fraction` of the way to `other`.
            pub fn lerp(self, other: Self, fraction: f32) -> Self {
                Self(self.0.lerp(other.0, fraction))
            }
        }

        impl Sub for $position {
            type Output = $offset;

            fn sub(self, other: Self) -> $offset {
                $wrap(self.0 - other.0)
            }
        }

        shifted_by!($position, $offset, $unwrap);
    };
}

macro_rules! shifted_by {
    ($base:ident, $offset:ty, $unwrap:expr) => {
        impl Add<$offset> for $base {
            type Output = Self;

            fn add(self, offset: $offset) -> Self {
                Self(self.0 + $unwrap(offset))
            }
        }

        impl Sub<$offset> for $base {
            type Output = Self;

            fn sub(self, offset: $offset) -> Self {
                Self(self.0 - $unwrap(offset))
            }
        }

        impl AddAssign<$offset> for $base {
            fn add_assign(&mut self, offset: $offset) {
                *self = *self + offset;
            }
        }

        impl SubAssign<$offset> for $base {
            fn sub_assign(&mut self, offset: $offset) {
                *self = *self - offset;
            }
        }
    };
}

position!(WorldPos, Vec2, Vec2::from, Vec2::from);
position!(LocalPos, Vec2, Vec2::from, Vec2::from);
position!(ScreenPos, ScreenOffset, ScreenOffset, |offset: ScreenOffset| offset.0);
shifted_by!(ScreenOffset, ScreenOffset, |offset: ScreenOffset| offset.0);

impl Neg for ScreenOffset {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl Mul<f32> for ScreenOffset {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self(self.0 * factor)
    }
}

impl Div<f32> for ScreenOffset {
    type Output = Self;

    fn div(self, divisor: f32) -> Self {
        Self(self.0 / divisor)
    }
}
