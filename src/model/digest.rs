//! Short, stable names for texts.

use std::hash::Hasher;

/// Returns a short name for some texts. It is stored, so the function must never change.
pub fn digest(parts: &[&str]) -> String {
    let mut hasher = fnv::FnvHasher::default();
    for part in parts {
        hasher.write(part.as_bytes());
        hasher.write(&[0]);
    }
    format!("{:016x}", hasher.finish())
}
