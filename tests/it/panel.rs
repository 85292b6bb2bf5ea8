//! The panel, used as a person would: by pointer and keyboard, with controls found by what they say.

mod driver;
mod editing;
mod guests;
mod hits;
mod input;
mod saving;
mod shapes;
mod watching;
