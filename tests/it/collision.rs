//! The rules of collision, one small scene each.

mod bad_input;
mod bends;
mod bouncing;
mod burial;
mod changes;
mod compounds;
mod contacts;
mod crowds;
mod floors;
mod heaps;
mod hierarchy;
mod leaning;
mod ledges;
mod overlap;
mod piles;
mod pushing;
mod queries;
mod responses;
mod rooms;
mod seams;
mod sensors;
mod stepping;
mod ties;
mod time_order;
mod turning;
mod warping;
