//! Any mask with a solid pixel has an outline, within the budget and within the mask.

#![no_main]

use bevy::math::UVec2;
use bevy_topdown::geometry::{TraceError, trace_outline};
use libfuzzer_sys::fuzz_target;

fuzz_target!(|input: (u8, u8, &[u8])| {
    let (width, budget, bits) = (u32::from(input.0 % 32) + 1, usize::from(input.1) + 3, input.2);
    let size = UVec2::new(width, (8 * bits.len() as u32).div_ceil(width).min(64));
    let bit = |index: u32| bits.get(index as usize / 8).is_some_and(|byte| byte >> (index % 8) & 1 == 1);
    match trace_outline(size, |pixel| bit(pixel.y * width + pixel.x), budget) {
        Ok(shape) => {
            assert!((3..=budget).contains(&shape.vertices().len()));
            assert!(
                shape.vertices().iter().all(|vertex| vertex.abs().cmple(size.as_vec2() / 2.0 + 0.5).all())
            );
        }
        Err(error) => assert!(error == TraceError::Empty && !(0..size.element_product()).any(bit), "{error}"),
    }
});
