//! How far a walker gets in a step, in closed form, so that the frame rate does not matter.

/// What bounds a walker's speed. The rates are positive; `None` is at once.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub top: f32,
    pub acceleration: Option<f32>,
    pub braking: Option<f32>,
}

impl Limits {
    /// Updates `pace` and returns the distance covered, braking so as to stop after `room`.
    #[inline]
    pub(super) fn travel(self, pace: &mut f32, room: f32, seconds: f32) -> f32 {
        if self.acceleration.is_none() && self.braking.is_none() {
            *pace = self.top;
            return self.top * seconds;
        }
        let (distance, reached) = self.ease(f64::from(*pace), f64::from(room), f64::from(seconds));
        *pace = reached as f32;
        distance as f32
    }

    /// The distance within which it may have to brake during a step.
    pub(super) fn horizon(self, pace: f32, seconds: f32) -> f32 {
        let fastest = self.top.max(pace);
        self.braking.map_or(0.0, |braking| fastest * (seconds + fastest / (2.0 * braking)))
    }

    /// A ramp to the highest speed that it can still stop from, a cruise, and a ramp down.
    fn ease(self, mut speed: f64, room: f64, mut seconds: f64) -> (f64, f64) {
        // Seconds for each unit of speed gained and lost.
        let [gain, loss] =
            [self.acceleration, self.braking].map(|rate| rate.map_or(0.0, |rate| 1.0 / f64::from(rate)));
        let stopping_distance = |speed: f64| speed * speed * loss / 2.0;
        let mut covered = 0.0;

        if stopping_distance(speed) < room {
            let peak = f64::from(self.top).min(((2.0 * room + speed * speed * gain) / (gain + loss)).sqrt());
            let ramp = (peak - speed).abs() * if peak > speed { gain } else { loss };
            if seconds < ramp {
                let reached = speed + (peak - speed) * seconds / ramp;
                return ((speed + reached) / 2.0 * seconds, reached);
            }
            covered = (speed + peak) / 2.0 * ramp;
            (speed, seconds) = (peak, seconds - ramp);

            let cruise = ((room - covered - stopping_distance(speed)) / speed).max(0.0);
            if seconds <= cruise {
                return (covered + speed * seconds, speed);
            }
            covered += speed * cruise;
            seconds -= cruise;
        }

        // Harder than the set rate if the goal has come too near for that.
        let ramp = 2.0 * (room - covered) / speed;
        if seconds < ramp {
            let reached = speed * (1.0 - seconds / ramp);
            return (covered + (speed + reached) / 2.0 * seconds, reached);
        }
        (room, 0.0)
    }
}
