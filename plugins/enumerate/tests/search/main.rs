//! The search, Algorithm 1 and the samplers, against brute force and on planted programs.

mod helper;
mod optimality;
mod planted;
mod random;
mod theorems;
