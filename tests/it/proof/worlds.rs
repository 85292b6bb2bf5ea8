//! Random worlds, and the single steps in which they once found a fault.

use super::{arena::Arena, invariants::Inspector, moment::Moment};
use crate::dice::for_seeds;

/// Each world is 3,000 body-steps. With `TOPDOWN_SEED` set, a fault is cut down to a finding.
#[test]
fn random_worlds_keep_every_promise() {
    for_seeds(40, |dice| {
        let mut inspector = Inspector::new(Arena::random(dice));
        (0..100).try_for_each(|step| {
            let mut moment = None;
            inspector.arena.disturb(dice);
            let checked =
                inspector.step(|arena| moment = Some(Moment::record(arena, |arena| arena.stir(dice))));
            checked.map_err(|fault| {
                let finding =
                    moment.filter(|_| std::env::var("TOPDOWN_SEED").is_ok()).map(|m| m.reduced(&fault));
                let finding = finding.map_or(String::new(), |finding| finding.to_ron());
                format!("{fault}\n    in step {step} of {:?}\n{finding}", inspector.arena.rules)
            })
        })
    });
}

/// A test for each file of that name in `tests/cases/findings`.
macro_rules! findings {
    ($($name:ident,)*) => {$(
        #[test]
        fn $name() {
            let text = include_str!(concat!("../../cases/findings/", stringify!($name), ".ron"));
            ron::from_str::<Moment>(text).unwrap().play().unwrap_or_else(|fault| panic!("{fault}"));
        }
    )*};
}

findings! {
    point_beside_the_corner_of_one_mover_enters_no_other,
    two_colliders_of_a_body_that_are_level_in_a_mover_make_no_surface,
    point_is_held_at_the_mouth_of_a_seam_that_turns,
    circles_that_are_rounded_apart_far_out_have_parted,
    turn_takes_no_overlap_past_the_tolerance,
    body_that_pushes_and_bounces_does_not_speed_itself_up,
    point_that_is_just_inside_a_concave_mover_goes_no_deeper,
    bouncer_squeezed_by_a_turning_box_does_not_sink_by_degrees,
    two_turning_sliders_do_not_sink_into_each_other,
    slider_that_turns_between_two_movers_sinks_into_neither,
    turning_pusher_does_not_sink_into_what_it_shoves,
    fast_turning_bouncer_in_a_scrum_does_not_sink,
    turning_pusher_goes_no_deeper_into_an_overlap,
    turn_goes_no_deeper_into_a_wall,
    turn_does_not_deepen_a_shallow_overlap,
    easing_from_two_movers_deepens_neither_overlap,
    bullet_spent_on_one_mover_eases_no_other,
    slider_does_not_sink_into_a_mover_that_turns,
    turning_slider_does_not_sink_into_a_passing_mover,
    shoved_child_goes_no_deeper_into_the_end_of_a_wall,
    buried_corner_is_held_before_a_later_wall_is_met,
    slow_polygon_creeps_into_no_wedge_far_out,
    slow_circle_creeps_into_no_wedge_far_out,
    end_of_a_wall_slips_down_no_seam_of_a_concave_mover,
    turn_on_two_hinges_that_is_cut_short_ends_in_nothing,
    corners_part_at_their_true_distance,
    point_parts_from_the_tip_of_a_turning_triangle,
    point_parts_from_a_sharp_corner,
    wedged_segment_is_rounded_out_of_what_it_has_sunk_into,
    polyline_that_has_left_a_concave_mover_meets_it_again,
    point_that_has_left_a_concave_mover_meets_it_again,
    body_that_is_eased_along_a_wall_is_rounded_no_deeper,
}
