//! Tracing the outline of a mask or an image.

use bevy::{
    asset::RenderAssetUsages,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use bevy_topdown::{
    geometry::{Shape, TraceError, trace_outline},
    trace_image,
};

fn trace(rows: &[&str], budget: usize) -> Result<Shape, TraceError> {
    let size = UVec2::new(rows[0].len() as u32, rows.len() as u32);
    trace_outline(size, |pixel| rows[pixel.y as usize].as_bytes()[pixel.x as usize] == b'#', budget)
}

/// Positive for a counter-clockwise outline.
fn area(shape: &Shape) -> f32 {
    let vertices = shape.vertices();
    vertices.iter().zip(vertices.iter().cycle().skip(1)).map(|(a, b)| a.perp_dot(*b)).sum::<f32>() / 2.0
}

fn corners(shape: &Shape) -> Vec<(f32, f32)> {
    let mut corners: Vec<_> = shape.vertices().iter().map(|&vertex| vertex.into()).collect();
    corners.sort_by(|a: &(f32, f32), b| a.partial_cmp(b).unwrap());
    corners
}

/// An image whose pixels are opaque where `is_opaque` says, and faint elsewhere.
pub fn image(size: UVec2, is_opaque: impl Fn(u32, u32) -> bool) -> Image {
    let pixels = (0..size.y).flat_map(|y| (0..size.x).map(move |x| (x, y)));
    let data = pixels.flat_map(|(x, y)| [255, 255, 255, if is_opaque(x, y) { 128 } else { 127 }]).collect();
    let extent = Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
    Image::new(extent, TextureDimension::D2, data, TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::all())
}

#[test]
fn outline_within_the_budget_is_exact_centred_and_y_up() {
    let shape = trace(&["#...", "###."], 8).unwrap();
    assert_eq!(
        corners(&shape),
        [(-2.0, -1.0), (-2.0, 1.0), (-1.0, 0.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 0.0)]
    );
    assert_eq!(area(&shape), 4.0);
}

#[test]
fn largest_island_is_traced_and_its_holes_are_filled() {
    let shape = trace(&["#.....", "..###.", "..#.#.", "..###."], 99).unwrap();
    assert_eq!(corners(&shape), [(-1.0, -2.0), (-1.0, 1.0), (2.0, -2.0), (2.0, 1.0)]);
}

#[test]
fn pixels_that_share_a_corner_are_joined() {
    let shape = trace(&["#..", ".#.", "..#"], 99).unwrap();
    assert!(shape.vertices().contains(&vec2(-1.5, 1.5)) && shape.vertices().contains(&vec2(1.5, -1.5)));
}

#[test]
fn disc_keeps_its_size_on_a_small_budget() {
    let disc = |pixel: UVec2| (pixel.as_vec2() - 63.5).length() < 60.0;
    let shape = trace_outline(UVec2::splat(128), disc, 16).unwrap();
    assert_eq!(shape.vertices().len(), 16);
    assert!(shape.vertices().iter().all(|vertex| (vertex.length() - 60.0).abs() < 1.0));
    // A regular 16-gon has 97.4% of its circle.
    assert!(area(&shape) > 0.96 * std::f32::consts::PI * 3600.0, "{}", area(&shape));
}

#[test]
fn any_mask_gives_a_valid_polygon_within_any_budget() {
    let mut random = fastrand::Rng::with_seed(6);
    for case in 0..600 {
        let size = UVec2::new(random.u32(1..32), random.u32(1..32));
        let density = random.f32();
        let solid: Vec<_> =
            (0..size.element_product()).map(|index| index == 0 || random.f32() < density).collect();
        let budget = [3, 4, 7, 20, 100, usize::MAX][case % 6];
        let traced = trace_outline(size, |pixel| solid[(pixel.y * size.x + pixel.x) as usize], budget);
        let shape = traced.unwrap_or_else(|error| panic!("case {case}: {error}"));
        assert!(shape.vertices().len() <= budget && area(&shape) > 0.0, "case {case}");
    }
}

#[test]
fn outline_with_more_corners_than_a_polygon_may_have_is_cut_to_the_limit() {
    let comb = |pixel: UVec2| pixel.y == 2 || pixel.x.is_multiple_of(2);
    let shape = trace_outline(UVec2::new(4096, 5), comb, usize::MAX).unwrap();
    assert!((4000..=Shape::MAX_POLYGON_VERTICES).contains(&shape.vertices().len()));
}

#[test]
fn bad_input_names_its_cause() {
    assert_eq!(trace(&["..", ".."], 8), Err(TraceError::Empty));
    assert_eq!(trace_outline(UVec2::new(0, 5), |_| true, 8), Err(TraceError::Empty));
    assert_eq!(trace(&["#"], 2), Err(TraceError::BudgetTooSmall(2)));
    assert_eq!(trace_outline(UVec2::MAX, |_| unreachable!(), 8), Err(TraceError::TooLarge(UVec2::MAX)));
}

#[test]
fn frame_of_an_image_is_traced_about_its_own_centre() {
    let mut sheet = image(UVec2::new(16, 8), |x, y| x < 8 || ((10..14).contains(&x) && y < 2));
    let shape = trace_image(&sheet, Some(URect::new(8, 0, 16, 8)), 8).unwrap();
    assert_eq!(corners(&shape), [(-2.0, 2.0), (-2.0, 4.0), (2.0, 2.0), (2.0, 4.0)]);
    assert_eq!(area(&trace_image(&sheet, None, 8).unwrap()), 64.0);

    assert!(matches!(trace_image(&sheet, Some(URect::new(8, 0, 17, 8)), 8), Err(TraceError::Unreadable(_))));
    sheet.data = None;
    assert!(matches!(trace_image(&sheet, None, 8), Err(TraceError::Unreadable(_))));
}
