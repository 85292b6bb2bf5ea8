//! A shape as the sweep sees it: convex pieces, and a tree to find them by.

use core::f32::consts::{FRAC_PI_2, PI};
use std::sync::OnceLock;

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{bounds::Bounds, convex::Convex, hull::hull, path::Path, plugs::plugs, tree::Tree};

#[derive(Clone, Debug)]
#[repr(C)]
pub(crate) struct Form {
    /// `None` if there is only one piece.
    compound: Option<Box<Compound>>,
    has_inside: bool,
    is_finite: bool,
    is_round: bool,
    /// Half the least width of its thickest piece, or somewhat less.
    girth: f32,
    first: Convex,
}

#[derive(Clone, Debug)]
struct Compound {
    pieces: Box<[Convex]>,
    tree: Tree,
    bounds: Bounds,
    sealed: OnceLock<Form>,
}

/// A form on its way through a step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moving<'a> {
    pub form: &'a Form,
    pub path: Path,
}

impl Moving<'_> {
    /// Held still where it starts.
    #[inline]
    pub fn at_start(&self) -> Self {
        Self { form: self.form, path: self.path.lasting(0.0) }
    }

    /// Bounds in the world and a straight motion that together cover the form on its way.
    #[inline]
    pub fn bounds(&self) -> (Bounds, Vec2) {
        self.path.carry(self.form.bounds())
    }
}

impl Form {
    pub(super) fn new(pieces: impl IntoIterator<Item = Convex>) -> Self {
        let pieces: SmallVec<[Convex; 1]> = pieces.into_iter().collect();
        let is_finite = pieces.iter().all(|piece| {
            piece.radius.is_finite() && piece.vertices().all(|vertex| (piece.centre + vertex).is_finite())
        });
        let first = pieces[0].clone();
        Self {
            has_inside: pieces.iter().any(|piece| piece.vertex_count() > 2 || piece.radius > 0.0),
            is_finite,
            girth: pieces.iter().map(|piece| piece.girth).fold(0.0, f32::max),
            is_round: is_finite && pieces.len() == 1 && first.sides() == 0 && first.centre == Vec2::ZERO,
            first,
            compound: (is_finite && pieces.len() > 1).then(|| {
                let bounds = || pieces.iter().map(Convex::bounds);
                let (tree, bounds) = (Tree::new(bounds()), bounds().fold(Bounds::EMPTY, Bounds::union));
                Box::new(Compound {
                    pieces: pieces.into_boxed_slice(),
                    tree,
                    bounds,
                    sealed: OnceLock::new(),
                })
            }),
        }
    }

    /// The form after scaling, mirroring or shearing. A circle or a capsule that is scaled unevenly
    /// becomes a polygon that strays from the true curve by at most `error`, if 256 vertices can do that.
    pub fn mapped(&self, map: Mat2, error: f32) -> Self {
        let (x_scale, y_scale) = (map.x_axis.length(), map.y_axis.length());
        let is_even = is_even(map);
        Self::new(self.pieces().iter().map(|piece| {
            if is_even || piece.radius == 0.0 {
                piece.mapped(map, piece.radius * x_scale)
            } else {
                faceted(piece, error / x_scale.max(y_scale)).mapped(map, 0.0)
            }
        }))
    }

    /// A form that holds this one under either of two maps, and under any between them.
    pub fn spanning(&self, maps: [Mat2; 2], error: f32) -> Self {
        let pieces = self.pieces().iter().map(|piece| {
            let facets = piece.is_rounded().then(|| faceted(piece, error));
            let piece = facets.as_ref().unwrap_or(piece);
            hull(piece.vertices().flat_map(|vertex| maps.map(|map| map * (piece.centre + vertex))))
        });
        Self { has_inside: self.has_inside, ..Self::new(pieces) }
    }

    /// How many vertices it takes to outline its pieces. A curve counts as many.
    pub fn vertex_count(&self) -> usize {
        self.pieces().iter().map(|piece| if piece.is_rounded() { 128 } else { piece.vertex_count() }).sum()
    }

    #[inline]
    pub fn pieces(&self) -> &[Convex] {
        self.compound.as_ref().map_or(core::slice::from_ref(&self.first), |compound| &compound.pieces)
    }

    /// Where one of its own pieces is among them. No shape has more than a `u16` counts.
    #[inline]
    pub fn index_of(&self, piece: &Convex) -> u16 {
        self.compound.as_ref().and_then(|compound| compound.pieces.element_offset(piece)).unwrap_or(0) as u16
    }

    /// The piece, if there is just one.
    #[inline]
    pub fn convex(&self) -> Option<&Convex> {
        self.compound.is_none().then_some(&self.first)
    }

    #[inline]
    pub fn bounds(&self) -> Bounds {
        self.compound.as_ref().map_or(self.first.bounds(), |compound| compound.bounds)
    }

    /// A number from each cache line that a sweep of a small piece will read. Reading those of many forms in
    /// a row lets their waits for memory overlap.
    #[inline]
    pub fn warm(&self) -> f32 {
        let lanes = &self.first.lanes()[0];
        f32::from(u8::from(self.is_round)) + lanes.x.x + lanes.offset.x
    }

    #[inline]
    pub fn has_inside(&self) -> bool {
        self.has_inside
    }

    /// Whether no piece reaches further than this from its middle line.
    #[inline]
    pub fn is_thinner_than(&self, girth: f32) -> bool {
        self.girth < girth
    }

    /// Whether its inside is cut into pieces.
    #[inline]
    pub fn has_seams(&self) -> bool {
        self.has_inside && self.compound.is_some()
    }

    /// The form as `other` must meet it if a slight overlap does not count. Something with no inside is never deep
    /// in either side of a seam, so for that the seams are covered by more pieces.
    #[inline]
    pub fn sealed_against(&self, other: &Self) -> &Self {
        if other.has_inside { self } else { self.sealed() }
    }

    /// The form with its seams covered. That is worked out when it is first asked for.
    #[inline]
    pub fn sealed(&self) -> &Self {
        match self.compound.as_deref() {
            Some(Compound { pieces, tree, sealed, .. }) if self.has_inside => {
                sealed.get_or_init(|| Self::new(pieces.iter().cloned().chain(plugs(pieces, tree))))
            }
            _ => self,
        }
    }

    #[inline]
    pub fn is_finite(&self) -> bool {
        self.is_finite
    }

    /// Whether turning it about its origin changes nothing.
    #[inline]
    pub fn is_round(&self) -> bool {
        self.is_round
    }

    /// Its radius, if it is round.
    #[inline]
    pub fn round_radius(&self) -> Option<f32> {
        self.is_round.then_some(self.first.radius)
    }

    /// Visits the pieces that may be no farther than `within` from a point in its own space. A visit may lower that.
    #[inline]
    pub fn pieces_around(&self, point: Vec2, within: &mut f32, mut visit: impl FnMut(&Convex, &mut f32)) {
        match self.compound.as_deref() {
            None => visit(&self.first, within),
            Some(Compound { pieces, tree, .. }) => {
                tree.near(point, within, &mut |id, within| visit(&pieces[id as usize], within));
            }
        }
    }

    /// Visits the pieces that may come within `margin` of some bounds in `other`'s space.
    fn pieces_near<'a>(
        &'a self,
        path: &Path,
        (bounds, other): (Bounds, &Path),
        margin: f32,
        until: &mut f32,
        visit: &mut impl FnMut(&'a Convex, &mut f32),
    ) {
        match self.compound.as_deref() {
            None => visit(&self.first, until),
            Some(Compound { pieces, tree, .. }) => {
                let (start, by) = other.carry_into(path, bounds);
                let visit = &mut |id, until: &mut f32| visit(&pieces[id as usize], until);
                tree.along(start.grown(margin), by, until, visit);
            }
        }
    }
}

/// Visits the pairs of pieces, `a`'s first, that may come within `margin` of each other. A visit may
/// lower the time up to which pairs are wanted.
#[inline]
pub(crate) fn piece_pairs<'a>(
    a: &Moving<'a>,
    b: &Moving<'a>,
    margin: f32,
    mut visit: impl FnMut(&'a Convex, &'a Convex, &mut f32),
) {
    let until = &mut 1.0;
    if let (Some(of_a), Some(of_b)) = (a.form.convex(), b.form.convex()) {
        return visit(of_a, of_b, until);
    }
    let a_leads = a.form.pieces().len() <= b.form.pieces().len();
    let (few, many) = if a_leads { (a, b) } else { (b, a) };
    few.form.pieces_near(&few.path, (many.form.bounds(), &many.path), margin, until, &mut |first, until| {
        many.form.pieces_near(
            &many.path,
            (first.bounds(), &few.path),
            margin,
            until,
            &mut |second, until| {
                let (of_a, of_b) = if a_leads { (first, second) } else { (second, first) };
                visit(of_a, of_b, until);
            },
        );
    });
}

/// Whether a map keeps circles round.
pub(crate) fn is_even(map: Mat2) -> bool {
    let (x_scale, y_scale) = (map.x_axis.length(), map.y_axis.length());
    (x_scale - y_scale).abs() + map.x_axis.dot(map.y_axis).abs() / x_scale <= 1e-5 * x_scale
}

/// A polygon whose vertices lie on a rounded piece's edge, and whose sides stay within `error` of it.
fn faceted(piece: &Convex, error: f32) -> Convex {
    let per_quarter = (FRAC_PI_2 / (8.0 * error / piece.radius).sqrt()).ceil().clamp(4.0, 63.0) as usize;
    let mut points = Vec::new();
    for end in 0..2 {
        let (normal, centre) =
            (piece.plane(if piece.sides() == 0 { 2 * end } else { end }).0, piece.ends(end)[1]);
        let steps = 2 * per_quarter;
        let arc = (0..steps + usize::from(piece.sides() > 0)).map(|step| PI * step as f32 / steps as f32);
        points
            .extend(arc.map(|angle| piece.centre + centre + piece.radius * (Rot2::radians(angle) * normal)));
    }
    Convex::new(&points, 0.0)
}
