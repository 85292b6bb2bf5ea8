//! Shapes, sweeps, directions and polar form: plain maths, with no ECS in it.
