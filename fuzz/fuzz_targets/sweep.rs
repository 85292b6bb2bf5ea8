//! Any two shapes in any motion give no impact, or a well-formed one, in bounded time.

#![no_main]

use bevy::math::{Rot2, Vec2};
use bevy_topdown::geometry::{Motion, Shape, sweep};
use libfuzzer_sys::{
    arbitrary::{Result, Unstructured},
    fuzz_target,
};

/// Mostly small whole numbers, which make exact touches likely, and sometimes any bits at all.
fn number(input: &mut Unstructured) -> Result<f32> {
    Ok(match input.arbitrary::<i8>()? {
        i8::MIN => input.arbitrary()?,
        small => f32::from(small / 4),
    })
}

fn vector(input: &mut Unstructured) -> Result<Vec2> {
    Ok(Vec2::new(number(input)?, number(input)?))
}

fn shape(input: &mut Unstructured) -> Result<Shape> {
    Ok(match input.int_in_range(0..=6)? {
        0 => Shape::point(),
        1 => Shape::segment(vector(input)?, vector(input)?),
        2 => Shape::circle(number(input)?),
        3 => Shape::capsule(vector(input)?, vector(input)?, number(input)?),
        4 => Shape::rectangle(number(input)?, number(input)?),
        kind => {
            let points =
                (0..input.int_in_range(2..=12)?).map(|_| vector(input)).collect::<Result<Vec<_>>>()?;
            let built = if kind == 5 { Shape::polygon(points) } else { Shape::polyline(points) };
            built.unwrap_or_else(|_| Shape::point())
        }
    })
}

fn motion(input: &mut Unstructured) -> Result<Motion> {
    let motion = Motion::new(vector(input)?, vector(input)?);
    let rotation = Rot2::radians(f32::from(input.arbitrary::<i8>()?) / 40.0);
    Ok(motion.rotated(rotation).turning(number(input)? / 4.0))
}

fn check(input: &mut Unstructured) -> Result<()> {
    let (a, motion_a, b, motion_b) = (shape(input)?, motion(input)?, shape(input)?, motion(input)?);
    if let Some(impact) = sweep(&a, motion_a, &b, motion_b) {
        let is_sound =
            (0.0..=1.0).contains(&impact.time) && impact.point.is_finite() && impact.normal.is_normalized();
        assert!(is_sound, "{impact:?} for {a:?} in {motion_a:?} and {b:?} in {motion_b:?}");
    }
    Ok(())
}

fuzz_target!(|bytes: &[u8]| {
    _ = check(&mut Unstructured::new(bytes));
});
