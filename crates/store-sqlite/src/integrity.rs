//! Notices damage, and gets back what it can.

pub mod checksum;
pub mod damage;
pub mod redo_log;
pub mod salvage;
