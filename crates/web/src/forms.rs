//! Forms, and what is said when one is refused.

pub mod complaint;
pub mod domain_form;
pub mod form;
pub mod link_form;
pub mod merge;
pub mod pasted;

pub use form::Form;
