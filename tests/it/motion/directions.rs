//! Sets of directions, and snapping to them.

use bevy::prelude::*;
use bevy_topdown::{
    geometry::{DirectionsError, DirectionsKind},
    prelude::*,
};
use proptest::prelude::*;

use super::rig::*;

/// Bearings a hundredth of a degree apart, none of them on a border.
fn all_round() -> impl Iterator<Item = Vec2> {
    (0..36_000).map(|step| toward((step as f32 + 0.37) / 100.0))
}

fn degrees_between(a: Vec2, b: Vec2) -> f32 {
    ops::atan2(a.perp_dot(b), a.dot(b)).abs().to_degrees()
}

fn by_formula(k: f32, vector: Vec2) -> Option<Vec2> {
    (k * vector.normalize() + 0.5).floor().try_normalize()
}

#[test]
fn indices_run_counter_clockwise_from_the_first_direction() {
    let hexagon = Directions::even_from(6, 30f32.to_radians()).unwrap();
    for (set, first, apart) in
        [(Directions::four(), 0.0, 90.0), (Directions::eight(), 0.0, 45.0), (hexagon, 30.0, 60.0)]
    {
        for (index, &direction) in set.as_slice().iter().enumerate() {
            let degrees = first + apart * index as f32;
            assert_near(*direction, toward(degrees), 1e-6);
            assert_eq!(set.snap_index(toward(degrees + 20.0) * 50.0), Some(index));
        }
    }
}

#[test]
fn axes_are_exact() {
    for set in [
        Directions::four(),
        Directions::isometric(),
        Directions::even(1024).unwrap(),
        Directions::rounded(3.0).unwrap(),
    ] {
        for axis in [Dir2::X, Dir2::Y, Dir2::NEG_X, Dir2::NEG_Y] {
            assert_eq!(set.snap(*axis), Some(axis));
        }
    }
    assert_eq!(Directions::even_from(6, 30f32.to_radians()).unwrap().snap(Vec2::NEG_Y), Some(Dir2::NEG_Y));
}

#[test]
fn keyboard_diagonals_on_four_directions_mirror_each_other() {
    for (x, y) in [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)] {
        assert_eq!(Directions::four().snap(Vec2::new(x, y)).map(Vec2::from), Some(Vec2::new(x, 0.0)));
    }
}

#[test]
fn custom_set_keeps_its_order_and_its_repeats() {
    let set = Directions::custom([Dir2::NEG_Y, Dir2::X, Dir2::NEG_Y, Dir2::Y]).unwrap();
    assert_eq!(
        [Vec2::NEG_Y, Vec2::X, Vec2::Y].map(|vector| set.snap_index(vector)),
        [Some(0), Some(1), Some(3)]
    );
    assert_eq!((set.kind(), set.as_slice().len(), set.sectors().count()), (DirectionsKind::Custom, 4, 3));
}

#[test]
fn only_zero_and_non_finite_vectors_have_no_snap() {
    for set in [Directions::eight(), Directions::any(), Directions::rounded(1.0).unwrap()] {
        for bad in [Vec2::ZERO, Vec2::NAN, Vec2::new(1.0, f32::NAN), Vec2::new(f32::INFINITY, 0.0)] {
            assert_eq!(set.snap(bad), None);
        }
        for length in [1e-45, 1e-30, 1e-19, 1e19, 1e30, f32::MAX] {
            assert_near(*set.snap(Vec2::new(-length, length)).unwrap(), toward(135.0), 1e-6);
        }
    }
}

#[test]
fn bad_sets_are_errors_that_name_the_cause() {
    use DirectionsError::*;
    assert_eq!(Directions::even(0), Err(Empty));
    assert_eq!(Directions::custom([]), Err(Empty));
    for too_many in [
        Directions::even(1025),
        Directions::even(usize::MAX),
        Directions::custom(std::iter::repeat(Dir2::X)),
        Directions::rounded(129.0),
        Directions::rounded(1e30),
    ] {
        assert_eq!(too_many, Err(TooMany));
    }
    assert_eq!(TooMany.to_string(), "a set holds at most 1024 directions");
    assert_eq!(Directions::even_from(4, f32::INFINITY), Err(Offset(f32::INFINITY)));
    for k in [0.5, 0.0, -2.0, f32::NAN, f32::INFINITY] {
        assert!(matches!(Directions::rounded(k), Err(Rounding(_))), "{k}");
    }
}

#[test]
fn rounded_sets_have_the_counts_and_errors_of_the_manual() {
    let table = [
        (2.0 / 3.0, 4, 45.0),
        (1.0, 8, 30.0),
        (2.0, 16, 14.84),
        (3.0, 24, 11.57),
        (4.0, 32, 7.99),
        (5.0, 40, 7.56),
        (8.0, 64, 4.48),
    ];
    let found = table.map(|(k, ..)| {
        let set = Directions::rounded(k).unwrap();
        let errors = all_round().map(|vector| degrees_between(vector, *set.snap(vector).unwrap()));
        (set.as_slice().len(), errors.fold(0.0, f32::max))
    });
    assert!(
        table.iter().zip(found).all(|(row, found)| row.1 == found.0 && (row.2 - found.1).abs() < 0.02),
        "{found:?}"
    );
}

#[test]
fn rounded_falls_back_to_the_nearest_where_it_would_be_zero() {
    let set = Directions::rounded(2.0 / 3.0).unwrap();
    let band: Vec<_> = all_round().filter(|&vector| by_formula(2.0 / 3.0, vector).is_none()).collect();
    assert!(band.len().abs_diff(4 * 718) <= 4, "{}", band.len());
    assert!(band.iter().all(|&vector| set.snap(vector) == Directions::four().snap(vector)));
}

#[test]
fn rounded_follows_its_formula_and_lists_exactly_what_that_gives() {
    for k in [0.75, 1.0, 1.5, 1.55, 1.6, 2.0, 2.5, 3.0, 6.0, 7.3, 20.0] {
        let set = Directions::rounded(k).unwrap();
        let mut is_used = vec![false; set.as_slice().len()];
        for vector in all_round().chain([Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y]) {
            assert_near(*set.snap(vector).unwrap(), by_formula(k, vector).unwrap(), 1e-6);
            is_used[set.snap_index(vector).unwrap()] = true;
        }
        assert!(!is_used.contains(&false), "k = {k}");
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn snap_is_the_nearest(set in any_set(), bearings in prop::array::uniform32(0.0..360.0f32), length in 1e-3..1e5f32) {
        prop_assume!(!matches!(set.kind(), DirectionsKind::Rounded(_)));
        for vector in bearings.map(|degrees| toward(degrees) * length) {
            let least = set.as_slice().iter().map(|other| degrees_between(vector, **other)).fold(180.0, f32::min);
            prop_assert!(degrees_between(vector, *set.snap(vector).unwrap()) <= least + 2e-3);
        }
    }

    #[test]
    fn sectors_tile_the_circle_and_hold_what_snaps_to_them(set in any_set(), fraction in 0.05..0.95f32) {
        let mut total = 0.0;
        for sector in set.sectors() {
            let (start, end) = (*sector.start, *sector.end);
            let width = if start == end { 360.0 } else { (end.to_angle() - start.to_angle()).to_degrees().rem_euclid(360.0) };
            total += width;
            if width > 0.1 {
                prop_assert_eq!(set.snap_index(start.rotate(toward(width * fraction))), Some(sector.index));
            }
        }
        prop_assert!((total - 360.0).abs() < 0.05, "{}", total);
    }
}
